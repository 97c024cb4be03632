//! Getting alerts to the user. Each way has a thread of its own, so a slow one holds up neither the
//! watcher nor the others.

mod click;
mod desktop;
mod markup;
mod push;
mod queue;
mod sorter;
mod tmux;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use push::LastPush;
use queue::Queue;
use sorter::{Sorter, Standing};

use super::Notice;
use crate::config::alerts::{Alerts, Sounds};
use crate::session::Pane;
use crate::snapshot::Snapshot;
use crate::store::{Home, log};
use crate::tools::tmux::servers;
use crate::tools::{program, sound};
use crate::view::View;

const COMMAND_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Sound,
    Desktop,
    Tmux,
    Command,
    Push,
}

/// The alerts of one moment, each with its session's pane.
pub struct Batch {
    pub notices: Vec<(Notice, Option<Pane>)>,
    pub route: Route,
}

/// Where alerts go.
pub struct Route {
    home: Home,
    config: Alerts,
    tmux_sockets: BTreeSet<PathBuf>,
    /// Only the watcher stays around for a click, or to try again.
    is_watchers: bool,
}

impl Route {
    pub fn of(Snapshot { home, config, board, .. }: &Snapshot) -> Self {
        let in_use = board.live().filter_map(|session| Some(session.facts.pane.as_ref()?.socket.clone()));
        let tmux_sockets = in_use.chain(servers::registered(home)).collect();
        Self { home: home.clone(), config: config.alerts.clone(), tmux_sockets, is_watchers: false }
    }
}

impl Channel {
    pub const ALL: [Self; 5] = [Self::Sound, Self::Desktop, Self::Tmux, Self::Command, Self::Push];

    /// Also its key in `[alerts]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sound => "sound",
            Self::Desktop => "desktop",
            Self::Tmux => "tmux",
            Self::Command => "command",
            Self::Push => "push",
        }
    }

    pub fn is_on(self, config: &Alerts) -> bool {
        match self {
            Self::Sound => config.sound,
            Self::Desktop => config.desktop,
            Self::Tmux => config.tmux,
            Self::Command => !config.command.is_empty(),
            Self::Push => !config.push.url.trim().is_empty(),
        }
    }

    /// Delivers one alert, and says how; `None` if it had nothing to do.
    pub fn send(self, notice: &Notice, route: &Route) -> Result<Option<String>> {
        match self {
            Self::Sound => play(notice, &route.home),
            Self::Desktop => {
                desktop::show(notice, &route.home, route.is_watchers).map(|how| Some(how.into()))
            }
            Self::Tmux => Ok(tmux::show(notice, route)),
            Self::Command => run_command(notice, route).map(Some),
            Self::Push => push::send(notice, route).map(Some),
        }
    }
}

/// A sound whose file has gone is replaced by the shipped one rather than by silence.
fn play(notice: &Notice, home: &Home) -> Result<Option<String>> {
    let Some(choice) = &notice.sound else { return Ok(None) };
    match sound::locate(home, choice) {
        Ok(path) => Ok(Some(format!("{choice}, through {}", sound::play(home, &path)?))),
        Err(error) => {
            sound::play(home, &sound::locate(home, notice.alert.kind.cue().configured(&Sounds::default()))?)?;
            Err(error)
        }
    }
}

fn run_command(notice: &Notice, Route { home, config, .. }: &Route) -> Result<String> {
    let (name, args) = config.command.split_first().context("[alerts] command is empty")?;

    let input = serde_json::to_string(notice)? + "\n";
    let mut command = program::command(home, name).context("[alerts] command")?;
    let status =
        program::run(command.args(args).current_dir(&home.user), input.as_bytes(), COMMAND_DEADLINE)?.status;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(name.clone())
}

/// Takes batches without waiting. Its threads start with the first alert.
#[derive(Default)]
pub struct Dispatcher {
    batches: Option<Sender<Batch>>,
    standing: Arc<Mutex<Standing>>,
}

impl Dispatcher {
    /// Keeps what is held back from being told once it is over, or by settings that have since changed.
    pub fn follow(&mut self, view: &View, route: Option<Route>) {
        let is_audible = view.alerts.enabled && !view.alerts.muted && view.alerts.snoozed_until.is_none();
        let rows = view
            .sessions
            .iter()
            .filter(|row| is_audible && !row.muted && !row.snoozed && row.alert_kind().is_some());
        if let Ok(mut standing) = self.standing.lock() {
            standing.rows = rows.map(|row| (row.r#ref.clone(), (row.state, row.since))).collect();
            standing.route = route.or(standing.route.take());
        }
    }

    pub fn dispatch(&mut self, batch: Batch) {
        let batches = self.batches.get_or_insert_with(|| {
            let ((sender, batches), sorter) = (channel(), Sorter::new(Arc::clone(&self.standing)));
            std::thread::spawn(move || sorter.serve(batches));
            sender
        });
        if let Ok(mut standing) = self.standing.lock() {
            standing.route = None;
        }
        _ = batches.send(batch);
    }
}

type Message = (Arc<Notice>, Arc<Route>);

fn queue_for(channel: Channel) -> Queue<Message> {
    let mut last_failure = None;
    Queue::start(move |(notice, route): Message| {
        let failure = channel.send(&notice, &route).err().map(|error| format!("{error:#}"));
        // A machine with no desktop fails in the same way every time.
        if let Some(failure) = failure.as_ref().filter(|_| failure != last_failure) {
            log::note(&route.home, format!("alerts: {}: {failure}", channel.name()));
        }
        last_failure = failure;
    })
}
