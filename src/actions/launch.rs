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

use super::routes::{self, Os, Step};
use super::{Caller, Outcome, jump, own_command, own_pane, own_socket, pane, steps, visitor};
use crate::session::{Facts, Millis, Pane};
use crate::store::{Document, Home};
use crate::system::{clock, file, process};
use crate::tools::tmux::{self, servers};
use crate::tools::{program, swiftbar, terminal};

/// A terminal that has not run its launch id by now is not going to, and a click may try again.
const OPENS_WITHIN: Millis = 20_000;
/// A launch outlasts that, since its terminal may be waiting for the user's consent.
const LAUNCH_LASTS: Millis = 600_000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    program: PathBuf,
    args: Vec<String>,
    dir: PathBuf,
    /// `None` removes the variable.
    pub variables: BTreeMap<String, Option<String>>,
    at: Millis,
    /// The process that took the launch, and its terminal.
    runner: Option<Facts>,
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

/// Where the programs are whose launch ids start so, while they run.
pub fn all_running(home: &Home, prefix: &str) -> Vec<Facts> {
    let launches = Launches::load(home).unwrap_or_default().0;
    let running = launches.into_iter().filter(|(id, launch)| id.starts_with(prefix) && launch.is_running());
    running.filter_map(|(_, launch)| launch.runner).collect()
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
}

/// Runs `launch` in a terminal like `origin`'s. If the same launch id was issued after `since` and is still
/// opening or running, goes there instead.
pub fn open(
    caller: &Caller,
    launch_id: &str,
    launch: Launch,
    origin: Option<&Facts>,
    since: Millis,
) -> Result<Outcome> {
    let home = caller.home();
    let keep_path = program::on_path(file::name(&launch.program)).is_some();
    let may_take_over = !launch.needs_own_terminal;
    if let Some(Launch { runner, dir, .. }) = issue(home, launch_id, launch, since)? {
        let gone_there = runner.and_then(|runner| jump::place(caller, &runner, Some(&dir)).ok());
        return Ok(gone_there.unwrap_or(Outcome::Say("It is open already.".into())));
    }
    in_some_terminal(caller, launch_id, origin, keep_path, may_take_over)
        .inspect_err(|_| withdraw(home, launch_id))
}

/// As [`open`], with `start` to run the command somewhere. Returns false if it is open already.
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
fn issue(home: &Home, launch_id: &str, launch: Launch, since: Millis) -> Result<Option<Launch>> {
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

fn withdraw(home: &Home, launch_id: &str) {
    _ = Launches::update(home, |Launches(launches)| Ok(launches.remove(launch_id).is_some()));
}

pub(super) fn users_shell() -> String {
    let named = std::env::var("SHELL").ok().into_iter().chain(["/bin/zsh".into()]);
    named.into_iter().find(|shell| program::is_program(shell.as_ref())).unwrap_or("/bin/sh".into())
}

pub fn at_a_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// In order: where it came from, the configured terminal, the caller's tmux or terminal, any tmux in use,
/// the system's terminal.
fn in_some_terminal(
    caller: &Caller,
    launch_id: &str,
    origin: Option<&Facts>,
    keep_path: bool,
    may_take_over: bool,
) -> Result<Outcome> {
    let home = caller.home();
    let name = origin.filter(|_| launch_id.starts_with(super::start::RESUME)).and_then(pane::old_name);
    if caller.visitor.is_some() {
        return visitor::open(caller, launch_id, origin, name);
    }
    if caller.here {
        return take(home, launch_id);
    }
    let command = own_command(home, &["launch", launch_id])?;
    let shell = users_shell();
    let in_shell = routes::in_login_shell(Os::THIS, &shell, &command);
    let in_tmux = |socket: &Path, beside: Option<&Pane>| {
        let pane = pane::new_window(
            &tmux::Server::at(home, socket).ok()?,
            socket,
            beside,
            name,
            keep_path,
            &in_shell,
        )
        .ok()?;
        let window = Facts {
            pane: Some(pane),
            terminal: origin.and_then(|facts| facts.terminal.clone()),
            ..Facts::default()
        };
        // The window exists now, so failing to reach it must not open another.
        Some(
            jump::place(caller, &window, None)
                .unwrap_or_else(|error| Outcome::Say(format!("Opened, but {error:#}."))),
        )
    };
    let from_pane = origin.and_then(|facts| {
        facts.pane.as_ref().or(facts.former_pane.as_ref().filter(|_| facts.terminal.is_none()))
    });
    if let Some(outcome) = from_pane.and_then(|pane| in_tmux(&pane.socket, Some(pane))) {
        return Ok(outcome);
    }
    let like_origin = || {
        let terminal = origin?.terminal.as_ref()?;
        steps::first_that_works(home, &routes::open(Os::THIS, terminal, &shell, &command)).ok()?;
        _ = steps::first_that_works(home, &routes::focus(Os::THIS, terminal, None, None).raise);
        Some(Outcome::Done)
    };
    // Under tmux, the variables name whichever terminal started the server: a weaker clue.
    let was_in_tmux = origin.is_some_and(|facts| facts.host.as_deref() == Some("tmux"));
    if !was_in_tmux && let Some(outcome) = like_origin() {
        return Ok(outcome);
    }
    if let [program, args @ ..] = &caller.snapshot.config.sessions.terminal[..] {
        let opened = steps::first_that_works(home, &[Step::new(program, args).args(&in_shell).lasting()]);
        return opened.map(|()| Outcome::Done).context("cannot open `[sessions] terminal`");
    }
    if let Some(outcome) = own_socket().and_then(|socket| in_tmux(&socket, own_pane().as_ref())) {
        return Ok(outcome);
    }
    if may_take_over && at_a_terminal() {
        return take(home, launch_id);
    }
    if was_in_tmux && let Some(outcome) = like_origin() {
        return Ok(outcome);
    }
    let is_attached = |socket: &PathBuf| {
        let clients = tmux::Server::at(home, socket).and_then(|server| server.run(["list-clients"]));
        clients.is_ok_and(|clients| !clients.is_empty())
    };
    let attached = servers::registered(home).into_iter().find(is_attached);
    if let Some(outcome) = attached.and_then(|socket| in_tmux(&socket, None)) {
        return Ok(outcome);
    }
    let opened = steps::first_that_works(home, &routes::default_terminal(Os::THIS, &command));
    opened
        .map(|()| Outcome::Done)
        .context("no terminal would open (run this in one, or set `[sessions] terminal`)")
}
