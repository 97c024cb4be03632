//! A project's own settings, which win over the user's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::status_line;
use crate::agents::setup::Setup;
use crate::engine::sources::unreadable_dirs;
use crate::install::Machine;
use crate::install::report::Report;
use crate::install::user_file::{read, split_bom};
use crate::session::Board;
use crate::system::background::Background;
use crate::system::file;

const ANSWERS_WITHIN: Duration = Duration::from_secs(1);

/// Looks in the current folder and in those of the agent's open sessions.
pub fn examine(machine: &Machine, board: &Board, agent: &str, setup: &Setup, report: &mut Report) {
    let sessions = board.live().filter(|session| session.key.agent == agent);
    let open = sessions.filter_map(|session| session.facts.launch_dir.clone().or(session.facts.cwd.clone()));
    let silent: Vec<_> = unreadable_dirs(&machine.home).into_iter().map(|(dir, _)| dir).collect();
    let mut background = Background::default();
    let open = open.collect::<BTreeSet<_>>().into_iter().filter(|dir| {
        // It may be on a dead mount.
        if silent.contains(dir) {
            return false;
        }
        let own = dir.clone();
        background.start(dir, move || own.read_dir().is_ok());
        background.collect(dir, ANSWERS_WITHIN) == Some(true)
    });
    let with_root = |dir: PathBuf| {
        let root = dir.ancestors().find(|above| above.join(".git").exists()).map(PathBuf::from);
        root.into_iter().chain([dir])
    };
    let folders = open.chain(std::env::current_dir()).flat_map(with_root).map(|dir| file::resolve(&dir));
    let home = file::resolve(&machine.home.user);
    for folder in folders.filter(|folder| *folder != home).collect::<BTreeSet<_>>() {
        let paths = setup.project_files.iter().map(|name| folder.join(name));
        let files: Vec<_> =
            paths.filter_map(|path| Some((machine.show(&path), load(&path, setup)?))).collect();
        if let Some((path, true)) =
            files.iter().find_map(|(path, settings)| Some((path, (setup.turns_hooks_off)(settings)?)))
        {
            let fix = "turn them on in that file, or burgee cannot tell why a session there waits";
            report.fault(format!("{path} turns the hooks off in that project"), fix);
        }
        let line = files.iter().find_map(|(path, settings)| Some((path, status_line::command_in(settings)?)));
        if let Some((path, _)) =
            line.filter(|(_, command)| setup.status_line && !status_line::leads_to_burgee(command, machine))
        {
            report.advise(
                format!("{path} replaces the status line in that project, so cost and plan limits are unknown"),
                "to have both, set it to `burgee statusline --wrap 'ITS COMMAND'` in the project's local settings",
            );
        }
    }
}

/// A file that does not parse overrides nothing.
fn load(path: &Path, setup: &Setup) -> Option<Value> {
    let text = read(path).ok()??;
    let (_, text) = split_bom(&text);
    match path.extension()? == "toml" {
        true => toml::from_str(text).ok(),
        false => setup.dialect.read(text).ok().map(Value::from),
    }
}
