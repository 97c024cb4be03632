//! Checks each link from an agent's hook to the outputs, and says how to fix a broken one.

mod files;
mod machines;
mod push;
mod running;

use super::Machine;
use crate::snapshot::Snapshot;

const INSTALL: &str = "run `burgee install`";

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Ok,
    /// Worth knowing, and perhaps what the user wants.
    Note,
    Fault,
}

pub struct Finding {
    pub subject: String,
    pub level: Level,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Default)]
pub struct Report {
    subject: String,
    findings: Vec<Finding>,
}

pub fn examine(machine: &Machine) -> Vec<Finding> {
    let report = &mut Report::default();
    files::binary(machine, report.about("burgee"));
    running::sharing(machine, report);
    files::targets(machine, report);
    let snapshot = Snapshot::refresh(&machine.home);
    files::projects(machine, &snapshot.board, report.about("Projects"));
    running::events(&snapshot, report.about("Events"));
    running::watcher(&snapshot, report.about("Watcher"));
    running::directories(&snapshot, report.about("Directories"));
    running::log(&snapshot.home, report.about("Log"));
    running::outputs(&snapshot, report.about("Config, templates and sources"));
    machines::examine(&snapshot, report.about("Machines"));
    push::examine(&snapshot, report.about("Push"));
    running::usage(&snapshot, report.about("Plan usage"));
    std::mem::take(&mut report.findings)
}

impl Report {
    fn about(&mut self, subject: impl Into<String>) -> &mut Self {
        self.subject = subject.into();
        self
    }

    fn add(&mut self, level: Level, message: impl Into<String>, fix: Option<&str>) {
        let (subject, fix) = (self.subject.clone(), fix.map(Into::into));
        self.findings.push(Finding { subject, level, message: message.into(), fix });
    }

    pub(super) fn ok(&mut self, message: impl Into<String>) {
        self.add(Level::Ok, message, None);
    }

    fn note(&mut self, message: impl Into<String>) {
        self.add(Level::Note, message, None);
    }

    pub(super) fn fault(&mut self, message: impl Into<String>, fix: &str) {
        self.add(Level::Fault, message, Some(fix));
    }

    pub(super) fn needs_install(&mut self, message: impl Into<String>) {
        self.fault(message, INSTALL);
    }

    pub(super) fn advise(&mut self, message: impl Into<String>, fix: &str) {
        self.add(Level::Note, message, Some(fix));
    }

    pub(super) fn could_install(&mut self, message: impl Into<String>) {
        self.advise(message, INSTALL);
    }
}
