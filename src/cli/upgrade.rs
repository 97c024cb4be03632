//! What a user of an earlier release is told, and when their templates and tmux hooks are migrated.

use std::io::Write;

use super::sessions::session;
use crate::install::{migrate, tmux};
use crate::system::Home;

pub fn templates(home: &Home) {
    migrate::templates(home).iter().for_each(|line| _ = writeln!(std::io::stderr(), "burgee: {line}"));
}

/// The message for a command that has another name now.
pub fn old_command(home: &Home) -> Option<String> {
    let old = std::env::args_os().nth(1)?.into_string().ok()?;
    let (group, verb) = migrate::spelling(&old)?;
    // An old hook can fire before any new watcher has replaced it. Its look still counts.
    if std::env::args_os().skip(1).eq(["seen", "--in-view"]) && tmux::migrate_running(home) {
        _ = session::run(home, session::Command::Seen { id: None, all: false, in_view: true });
    }
    let new = group.map_or(verb.into(), |group| format!("{group} {verb}"));
    let lines = migrate::templates(home).into_iter().filter(|line| line.contains(&format!("\"{old}\"")));
    Some(
        lines.fold(format!("`burgee {old}` is now `burgee {new}`"), |message, line| {
            format!("{message}\n{line}")
        }),
    )
}
