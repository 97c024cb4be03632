//! What install wrote.

use crate::install::report::Report;
use crate::install::{self, Machine, Target, migrate, tmux, user_file};
use crate::session::Board;
use crate::tools::program;

pub fn binary(machine: &Machine, report: &mut Report) {
    let running = machine.binary.source.as_ref().map(|folder| folder.join("burgee"));
    let ours = machine.show(running.as_ref().unwrap_or(&machine.binary.path));
    report.ok(format!("version {} at {ours}", env!("CARGO_PKG_VERSION")));
    match program::installed(&machine.home) {
        Some(path) if !program::is_program(&path) => {
            report.needs_install(format!("it was installed as {}, which is gone", machine.show(&path)));
        }
        Some(path) if path != machine.binary.path => {
            report.could_install(format!("another copy is the one installed: {}", machine.show(&path)));
        }
        Some(path) if machine.binary.outdated_copy().is_some() => {
            report.could_install(format!("the hooks run a copy of another build: {}", machine.show(&path)));
        }
        _ => {}
    }
}

pub fn targets(machine: &Machine, report: &mut Report) {
    let mut connected = false;
    for target in install::targets(machine) {
        report.about(format!("{}: {}", target.title(), machine.show(&target.path)));
        let was_installed = machine.receipt.files.contains_key(&target.path);
        match examine(machine, &target, report) {
            Ok(true) => connected = true,
            Ok(false) if was_installed => report.needs_install("burgee was taken out since it was installed"),
            Ok(false) => report.could_install("burgee is not in it"),
            Err(error) => report.fault(format!("{error:#}"), "fix the file, then run `burgee install`"),
        }
    }
    for (title, why) in install::misfits(machine) {
        report.about(title).advise(why, "use a version that burgee knows, or look for a newer burgee");
    }
    for socket in tmux::sockets(&machine.home) {
        tmux::examine(machine, &socket, report.about(format!("tmux server: {}", machine.show(&socket))));
    }
    if !connected {
        report.about("Set-up").needs_install("nothing is connected to burgee");
    }
}

pub fn templates(machine: &Machine, report: &mut Report) {
    migrate::templates(&machine.home).into_iter().for_each(|line| report.fault(line, "change that line"));
}

pub fn projects(machine: &Machine, board: &Board, report: &mut Report) {
    let mut targets = install::targets(machine);
    targets.dedup_by(|a, b| a.part.name() == b.part.name());
    targets.iter().for_each(|target| target.part.examine_projects(machine, board, report));
}

fn examine(machine: &Machine, target: &Target, report: &mut Report) -> anyhow::Result<bool> {
    let text = user_file::read(&target.path)?.unwrap_or_default();
    target.part.examine(machine, &target.path, user_file::split_bom(&text).1, report)
}
