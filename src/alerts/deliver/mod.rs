//! Getting alerts to the user. Each way has a thread of its own, so a slow one holds up neither the
//! watcher nor the others.

mod click;
mod desktop;
mod queue;
mod tmux;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use queue::Queue;

use super::{Debounce, Notice};
use crate::config::alerts::{Alerts, Sounds};
use crate::session::Pane;
use crate::snapshot::Snapshot;
use crate::store::{Home, log};
use crate::system::clock;
use crate::tools::tmux::{focus, servers};
use crate::tools::{program, sound};

const COMMAND_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Sound,
    Desktop,
    Tmux,
    Command,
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
    /// Only the watcher stays around for one.
    hears_clicks: bool,
}

impl Route {
    pub fn of(Snapshot { home, config, board, .. }: &Snapshot) -> Self {
        let in_use = board.live().filter_map(|session| Some(session.facts.pane.as_ref()?.socket.clone()));
        let tmux_sockets = in_use.chain(servers::registered(home)).collect();
        Self { home: home.clone(), config: config.alerts.clone(), tmux_sockets, hears_clicks: false }
    }
}

impl Channel {
    pub const ALL: [Self; 4] = [Self::Sound, Self::Desktop, Self::Tmux, Self::Command];

    /// Also its key in `[alerts]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sound => "sound",
            Self::Desktop => "desktop",
            Self::Tmux => "tmux",
            Self::Command => "command",
        }
    }

    pub fn is_on(self, config: &Alerts) -> bool {
        match self {
            Self::Sound => config.sound,
            Self::Desktop => config.desktop,
            Self::Tmux => config.tmux,
            Self::Command => !config.command.is_empty(),
        }
    }

    /// Delivers one alert, and says how; `None` if it had nothing to do.
    pub fn send(self, notice: &Notice, route: &Route) -> Result<Option<String>> {
        match self {
            Self::Sound => play(notice, &route.home),
            Self::Desktop => {
                desktop::show(notice, &route.home, route.hears_clicks).map(|how| Some(how.into()))
            }
            Self::Tmux => Ok(tmux::show(notice, route)),
            Self::Command => run_command(notice, route).map(Some),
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
pub struct Dispatcher(Option<Queue<Batch>>);

impl Dispatcher {
    pub fn dispatch(&mut self, batch: Batch) {
        let home = batch.route.home.clone();
        let sorting = self.0.get_or_insert_with(|| {
            let mut debounce = Debounce::default();
            let queues = Channel::ALL.map(|channel| (channel, queue_for(channel)));
            Queue::start(move |batch| distribute(batch, &mut debounce, &queues))
        });
        sorting.push(&home, "all", batch);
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

fn distribute(
    Batch { notices, route }: Batch,
    debounce: &mut Debounce,
    queues: &[(Channel, Queue<Message>)],
) {
    let route = Arc::new(Route { hears_clicks: true, ..route });
    for (mut notice, pane) in notices {
        if pane.is_some_and(|pane| focus::is_in_view(&route.home, &pane)) {
            continue;
        }
        notice.sound.take_if(|_| !debounce.allows(clock::now()));
        let notice = Arc::new(notice);
        for (channel, queue) in queues.iter().filter(|(channel, _)| channel.is_on(&route.config)) {
            queue.push(&route.home, channel.name(), (notice.clone(), route.clone()));
        }
    }
}
