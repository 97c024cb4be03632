//! koryph, which dispatches headless agents. Its rows come from its files, not from its program.

mod commands;
mod ledger;
mod look;
mod project;
mod quota;
mod rows;
mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;

use rows::NAME;
use serde::{Deserialize, Serialize};

use super::dispatcher::Dispatcher;
use super::{Agent, Poll};
use crate::session::{Event, Signal, Via};
use crate::system::{file, simulation};

pub struct Koryph;

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Notes {
    /// The last `KORYPH_HOME` seen: SwiftBar and the widget do not have the shell's variables.
    home: Option<PathBuf>,
    /// By the name of the project's file in the registry.
    projects: BTreeMap<String, project::Memory>,
}

impl Agent for Koryph {
    fn name(&self) -> &'static str {
        NAME
    }

    fn dispatcher(&self) -> Option<&dyn Dispatcher> {
        Some(self)
    }

    fn variables_read(&self) -> &'static [&'static str] {
        &["KORYPH_HOME"]
    }

    fn poll(&self, poll: &mut Poll) {
        poll.with_notes(read);
    }
}

fn read(poll: &mut Poll, notes: &mut Notes) {
    let from_variable =
        simulation::variable("KORYPH_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    notes.home = from_variable.or(notes.home.take()).filter(|dir| dir.is_dir());
    let configured = poll.config.koryph.home.as_deref().map(|dir| poll.home.expand(dir));
    if let Some(dir) = configured.as_ref().filter(|dir| !dir.is_dir()) {
        poll.problems
            .push(anyhow::anyhow!("{} is not a folder; correct koryph.home in the config", dir.display()));
    }
    let home = configured.or_else(|| notes.home.clone()).unwrap_or_else(|| poll.home.user.join(".koryph"));

    let mut before = std::mem::take(&mut notes.projects);
    if home.is_dir() {
        let registry = home.join("registry.d");
        let listed = file::try_list(&registry);
        poll.watch_list.paths.insert(registry);
        let entries = match listed {
            Ok(entries) => entries,
            Err(error) => {
                notes.projects = before;
                return poll.problems.push(error);
            }
        };
        for entry in &entries {
            let name = file::name(entry);
            if name.ends_with(".json") && !name.starts_with('.') {
                match project::read(poll, entry, before.remove(name).unwrap_or_default()) {
                    Ok(memory) => _ = notes.projects.insert(name.into(), memory),
                    Err(error) => poll.problems.push(error),
                }
            }
        }
    }

    // A project that cannot be read loses its rows.
    let current: std::collections::BTreeSet<_> =
        notes.projects.values().flat_map(project::Memory::ids).collect();
    let gone = poll.board.live().filter(|row| row.key.agent == NAME && !current.contains(&row.key.id));
    poll.events.extend(
        gone.map(|row| Event::new(row.key.clone(), poll.now, Via::Registry, vec![Signal::Withdrawn])),
    );
}
