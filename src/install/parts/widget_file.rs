//! The file that a widget shows. The watcher renders one only if it exists.

use crate::install::Machine;
use crate::install::report::Report;
use crate::store::spool;
use crate::system::atomic;
use crate::watcher;

/// Has the watcher keep the file from now on. Returns what went wrong.
pub fn keep(machine: &Machine, name: &str) -> Option<String> {
    let path = machine.home.widget_file(name);
    if !path.exists()
        && let Err(error) = atomic::replace(&path, b"")
    {
        return Some(format!("{error:#}"));
    }
    spool::poke(&machine.home);
    watcher::ensure_running(&machine.home);
    None
}

pub fn examine(machine: &Machine, name: &str, is_current: bool, report: &mut Report) {
    if !is_current {
        report.could_install("the widget is edited, or from another release");
    } else if machine.home.widget_file(name).exists() {
        report.ok("the widget");
    } else {
        report.needs_install(format!("the widget's {name} is gone"));
    }
}
