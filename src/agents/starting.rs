//! Finds the agents that have started in a tmux pane and told of no session yet, as at a dialog about trust.
//! Each gets a row, which is listed only while its screen shows one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::{ALL, Agent, Program, WatchList};
use crate::session::{Board, Event, Facts, Key, Millis, Process, Signal, Via};
use crate::system::{file, process};
use crate::tools::terminal;

/// From version 24, Node names its process after its main thread.
const RUNTIMES: [&str; 3] = ["node", "MainThread", "bun"];

#[derive(Default)]
pub struct Starts {
    pub watch_list: WatchList,
    /// When each of the agents' `start_signs` last changed.
    signs: BTreeMap<PathBuf, Option<Millis>>,
    /// The processes that have been looked at.
    met: BTreeSet<(u32, u64)>,
}

impl Starts {
    /// Looks through the processes only when a sign has changed.
    pub fn find(&mut self, board: &Board, arriving: &[Event], now: Millis) -> Vec<Event> {
        let paths = ALL.iter().flat_map(|agent| {
            let dirs = board.accounts.get(agent.name()).into_iter().flat_map(BTreeMap::keys);
            dirs.flat_map(|dir| {
                agent.screens().start_signs.iter().map(move |sign| dir.join(sign).components().collect())
            })
        });
        let changed_at =
            |path: PathBuf| (path.clone(), path.metadata().ok().map(|found| file::modified(&found)));
        let signs = paths.map(changed_at).collect();
        if self.signs == signs {
            return Vec::new();
        }
        self.signs = signs;
        self.watch_list.paths = self.signs.keys().cloned().collect();

        let mut running: Vec<_> =
            process::all().into_iter().filter_map(|pid| Some((pid, process::info(pid)?))).collect();
        running.retain(|(_, info)| may_be_agent(&info.name) && !info.foreign && !info.zombie);
        // A launcher comes before the agent that it starts, and outlasts a restart of that.
        running.sort_by_key(|(_, info)| info.started);
        let met =
            std::mem::replace(&mut self.met, running.iter().map(|(pid, it)| (*pid, it.started)).collect());
        let told = arriving.iter().flat_map(|event| event.facts().map(|facts| (&event.key, facts)));
        let known = board.live().map(|session| (&session.key, &session.facts)).chain(told);
        let mut taken: BTreeSet<_> =
            known.filter_map(|(key, facts)| Some((key.agent.clone(), facts.pane.clone()?))).collect();
        running.retain(|(pid, info)| !met.contains(&(*pid, info.started)));
        let row = |(pid, info): (u32, process::Info)| {
            let (key, facts) = describe(Process { pid, started: Some(info.started) }, board)?;
            taken
                .insert((key.agent.clone(), facts.pane.clone()?))
                .then(|| Event::new(key, now, Via::Other, vec![Signal::facts(facts)]))
        };
        running.into_iter().filter_map(row).collect()
    }
}

/// On macOS a program that is run through a link has the name of its file, which can be a version.
fn may_be_agent(name: &str) -> bool {
    RUNTIMES.contains(&name)
        || name.starts_with(|c: char| c.is_ascii_digit())
        || super::commands().any(|command| name.starts_with(command))
}

fn describe(process: Process, board: &Board) -> Option<(Key, Facts)> {
    process::tty(process.pid)?;
    let launch = process::launch(process.pid);
    let mut words =
        launch.args.iter().filter(|word| !word.starts_with('-')).map(|word| file::name(Path::new(word)));
    let command = words.next().filter(|first| !RUNTIMES.contains(first)).or_else(|| words.next())?;
    let runs = |agent: &&'static dyn Agent| {
        Some((agent.name(), agent.program().filter(|it| it.command == command)?))
    };
    let (agent, program) =
        ALL.iter().filter(|agent| !agent.screens().start_signs.is_empty()).find_map(runs)?;
    let config_dir = config_dir(program, &launch)
        .filter(|dir| board.accounts.get(agent).is_some_and(|known| known.contains_key(dir)))?;
    let given_id =
        launch.args.windows(2).find(|pair| Some(&*pair[0]) == program.id_flag).map(|pair| &pair[1]);
    let given = given_id.and_then(|id| Key::parse(agent, id)).filter(|key| board.get(key).is_none());
    let facts = Facts {
        starting: Some(true),
        standby: Some(true),
        beside_others: Some(true),
        process: Some(process),
        config_dir: Some(config_dir),
        cwd: launch.variable("PWD").map(PathBuf::from).filter(|dir| dir.is_absolute()),
        ..terminal::facts(&|name| launch.variable(name))
    };
    Some((given.or_else(|| Key::parse(agent, &format!("starting-{}", process.pid)))?, facts))
}

/// An agent that runs under another home is not this burgee's.
fn config_dir(program: &Program, launch: &process::Launch) -> Option<PathBuf> {
    let chosen = program.config_dir_variable.and_then(|name| launch.variable(name)).map(PathBuf::from);
    chosen.or_else(|| Some(Path::new(&launch.variable("HOME")?).join(program.config_dir)))
}
