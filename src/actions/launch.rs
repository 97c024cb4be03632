//! Starting a program in a new terminal, once.
//!
//! The terminal only ever runs `burgee launch ID`. That looks the command up, notes its own process and
//! terminal, and becomes the program. So no directory or account passes through a shell, and a second click
//! can tell whether the first is still there, and where.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::caller::{Caller, Outcome, own_command};
use super::routes::{self, Os};
use crate::session::{Facts, Millis};
use crate::system::{Document, Home, clock, file, process};
use crate::tools::{program, swiftbar, terminal};

/// What the launch id of a resume starts with.
pub(super) const RESUME: &str = "resume-";
/// A terminal that has not run its launch id by now is not going to, and a click may try again.
const OPENS_WITHIN: Millis = 20_000;
/// A launch outlasts that, since its terminal may be waiting for the user's consent.
const LAUNCH_LASTS: Millis = 600_000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub(super) program: PathBuf,
    args: Vec<String>,
    pub(super) dir: PathBuf,
    /// `None` removes the variable.
    pub variables: BTreeMap<String, Option<String>>,
    at: Millis,
    /// The process that took the launch, and its terminal.
    pub(super) runner: Option<Facts>,
    /// It must not take over the terminal that asks for it.
    #[serde(skip)]
    pub needs_own_terminal: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Launches(BTreeMap<String, Launch>);

impl Document for Launches {
    const FILE: &str = "launches.json";
    const VERSION: u32 = 1;
}

impl Launch {
    /// Fails now, where the user can read why, rather than in a window that closes at once.
    pub fn new(home: &Home, name: &str, args: &[&str], dir: &Path) -> Result<Self> {
        let program =
            program::find(home, name).with_context(|| format!("cannot find {name}; put it on PATH"))?;
        ensure!(dir.is_dir(), "the directory {} is gone; restore it first", dir.display());
        let args = args.iter().map(|arg| arg.to_string()).collect();
        Ok(Self {
            program,
            args,
            dir: dir.into(),
            variables: BTreeMap::new(),
            at: clock::now(),
            runner: None,
            needs_own_terminal: false,
        })
    }

    fn is_running(&self) -> bool {
        self.runner.as_ref().and_then(|runner| runner.process).is_some_and(process::is_alive)
    }

    fn is_waiting(&self, patience: Millis) -> bool {
        self.runner.is_none() && (clock::now() - self.at).abs() < patience
    }

    pub fn command(&self) -> Result<Command> {
        let on_path = program::on_path(file::name(&self.program));
        let mut command = Command::new(on_path.as_ref().unwrap_or(&self.program));
        command.args(&self.args).current_dir(&self.dir).env("PWD", &self.dir);
        swiftbar::forget(&mut command);
        // An npm package's launcher needs the `node` that lies beside it.
        if let (None, Some(folder)) = (on_path, self.program.parent()) {
            let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
            command.env(
                "PATH",
                std::env::join_paths([folder.into()].into_iter().chain(std::env::split_paths(&path)))?,
            );
        }
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(command)
    }
}

/// Where a launch id's program is, while it runs.
pub fn running(home: &Home, launch_id: &str) -> Option<Facts> {
    Launches::load(home).ok()?.0.remove(launch_id).filter(Launch::is_running)?.runner
}

/// Each launch id whose program runs, and where.
pub fn all_running(home: &Home) -> impl Iterator<Item = (String, Facts)> {
    let launches = Launches::load(home).unwrap_or_default().0;
    let running = launches.into_iter().filter(|(_, launch)| launch.is_running());
    running.filter_map(|(id, launch)| Some((id, launch.runner?)))
}

/// Leaves a command for a terminal that another machine will open.
pub fn leave(home: &Home, launch_id: &str, command: &Command) -> Result<()> {
    let args: Vec<_> = command.get_args().map(|arg| arg.to_string_lossy()).collect();
    let args: Vec<_> = args.iter().map(AsRef::as_ref).collect();
    let dir = command.get_current_dir().unwrap_or(&home.user);
    let mut launch = Launch::new(home, &command.get_program().to_string_lossy(), &args, dir)?;
    let text = |text: &std::ffi::OsStr| text.to_string_lossy().into_owned();
    launch.variables.extend(command.get_envs().map(|(name, value)| (text(name), value.map(text))));
    issue(home, launch_id, launch, Millis::MAX).map(drop)
}

/// Claims a launch id for this process, which is to become the command.
pub fn take(home: &Home, launch_id: &str) -> Result<Outcome> {
    Launches::update(home, |Launches(launches)| {
        let launch = launches.get_mut(launch_id).filter(|launch| launch.is_waiting(LAUNCH_LASTS));
        let launch =
            launch.context("this launch has been used already; run `burgee resume` or `new` again")?;
        let process = Some(process::identify(std::process::id()));
        launch.runner = Some(Facts { process, ..terminal::facts(&|name| std::env::var(name).ok()) });
        Ok(Outcome::Become(launch.command()?.into()))
    })
    // The watcher marks a pane that leads to another machine.
    .inspect(|_| crate::store::spool::poke(home))
}

/// Has `start` run the launch somewhere. Returns false if it is open already.
pub fn once(
    caller: &Caller,
    launch_id: &str,
    launch: Launch,
    since: Millis,
    start: impl FnOnce(&[String]) -> Result<()>,
) -> Result<bool> {
    let home = caller.home();
    let command =
        routes::in_login_shell(Os::THIS, &users_shell(), &own_command(home, &["launch", launch_id])?);
    if issue(home, launch_id, launch, since)?.is_some() {
        return Ok(false);
    }
    start(&command).map(|()| true).inspect_err(|_| withdraw(home, launch_id))
}

/// Returns the earlier launch instead, if that still holds.
pub(super) fn issue(home: &Home, launch_id: &str, launch: Launch, since: Millis) -> Result<Option<Launch>> {
    Launches::update(home, |Launches(launches)| {
        launches.retain(|_, known| known.is_running() || known.is_waiting(LAUNCH_LASTS));
        let holds =
            |known: &&Launch| known.at >= since && (known.is_running() || known.is_waiting(OPENS_WITHIN));
        let earlier = launches.get(launch_id).filter(holds).cloned();
        if earlier.is_none() {
            launches.insert(launch_id.into(), launch);
        }
        Ok(earlier)
    })
}

pub(super) fn withdraw(home: &Home, launch_id: &str) {
    _ = Launches::update(home, |Launches(launches)| Ok(launches.remove(launch_id).is_some()));
}

pub(super) fn users_shell() -> String {
    let named = std::env::var("SHELL").ok().into_iter().chain(["/bin/zsh".into()]);
    named.into_iter().find(|shell| program::is_program(shell.as_ref())).unwrap_or("/bin/sh".into())
}

pub fn at_a_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}
