//! Checks each link from an agent's hook to the outputs, and says how to fix a broken one.

mod alerts;
mod files;
mod machines;
mod running;

use super::machine::Machine;
use super::report::{Finding, Report};
use crate::engine::client;

pub fn examine(machine: &Machine) -> Vec<Finding> {
    let report = &mut Report::default();
    files::binary(machine, report.about("burgee"));
    running::sharing(machine, report);
    files::targets(machine, report);
    let snapshot = client::refresh(&machine.home);
    files::projects(machine, &snapshot.board, report.about("Projects"));
    running::events(&snapshot, report.about("Events"));
    running::watcher(&snapshot, report.about("Watcher"));
    running::directories(&snapshot, report.about("Directories"));
    running::log(&snapshot.home, report.about("Log"));
    files::templates(machine, report.about("Config, templates and sources"));
    running::outputs(&snapshot, report);
    machines::examine(&snapshot, report.about("Machines"));
    alerts::desktop(&snapshot, report.about("Desktop"));
    alerts::push(&snapshot, report.about("Push"));
    running::usage(&snapshot, report.about("Plan usage"));
    std::mem::take(&mut report.findings)
}
