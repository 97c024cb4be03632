//! Decides when a pane is read: while its session is starting, quiet in a turn, or at a dialog. Never at rest.

use std::time::Duration;

use super::Screens;
use crate::agents::{self, Listener};
use crate::session::{Board, Event, Key, Millis, Pane, Session, Sight, Signal, State, Via};
use crate::system::clock;
use crate::tools::tmux::Server;

/// For how long a dialog can still come by itself: after a start, and after a turn.
const STARTS_WITHIN: Millis = 60_000;
const SETTLES_WITHIN: Millis = 4000;
/// Titles can be turned off. One that has not shown a dialog by now never will.
const SHOWN_WITHIN: Millis = 30_000;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Purpose {
    /// A dialog may come, for so long.
    Settling(Millis),
    /// The turn may be held at a dialog, or have been halted.
    Quiet,
    /// The state rests on what the screen showed.
    Held,
    /// One of these requests is showing.
    Choosing(Vec<String>),
    /// An event has told of a dialog, and none will tell of its answer.
    Answering,
}

/// A change of any of this starts the reading again.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Watch {
    key: Key,
    pane: Pane,
    purpose: Purpose,
    /// For `Answering`, when the dialog opened.
    active_at: Millis,
    quiet_since: Millis,
}

pub async fn run(listener: Listener) {
    listener.for_each(|board: &Board| board.live().filter_map(Watch::of).collect(), follow).await;
}

impl Watch {
    fn of(session: &Session) -> Option<Self> {
        let screens = agents::named(&session.key.agent)?.screens();
        let pane =
            session.facts.pane.clone().filter(|_| !session.is_unattended() && !session.is_reported())?;
        let (mut active_at, mut quiet_since) = (session.active_at, session.active_at.max(session.since));
        let rivals = screens.rivals(session);
        let purpose = match (session.state, session.asks.last()) {
            _ if session.rests_on_screen() => Purpose::Held,
            _ if session.is_starting() => Purpose::Settling(STARTS_WITHIN),
            _ if !rivals.is_empty() => Purpose::Choosing(rivals),
            _ if !screens.in_session => return None,
            (_, Some(ask)) if ask.may_become_form() => Purpose::Quiet,
            (_, Some(ask)) => {
                (active_at, quiet_since) = (ask.at, ask.at);
                screens.title_answers.then_some(Purpose::Answering)?
            }
            (State::Working | State::Compacting, None) => Purpose::Quiet,
            (_, None) => Purpose::Settling(if session.used { SETTLES_WITHIN } else { STARTS_WITHIN }),
        };
        Some(Self { key: session.key.clone(), pane, purpose, active_at, quiet_since })
    }

    /// The pause grows with the quiet so far; `None` once there is no more to see.
    fn pause(&self) -> Option<Duration> {
        let quiet = (clock::now() - self.quiet_since).max(0);
        let pause = match self.purpose {
            Purpose::Settling(within) if quiet >= within => return None,
            Purpose::Settling(_) => (quiet / 8).max(800),
            Purpose::Quiet => (quiet / 5).clamp(1500, 30_000),
            Purpose::Held | Purpose::Choosing(_) | Purpose::Answering => (quiet / 20).clamp(250, 5000),
        };
        Some(Duration::from_millis(pause.unsigned_abs()))
    }

    async fn look(&self, listener: &Listener, screens: &Screens) -> Option<Sight> {
        let Pane { socket, server_pid, id } = &self.pane;
        let args = ["display", "-p", "-t", id, "#{pid} #{pane_title}", ";", "capture-pane", "-p", "-t", id];
        // The title alone says whether a dialog has been answered.
        let args = &args[..if self.purpose == Purpose::Answering { 5 } else { args.len() }];
        let printed = Server::at(&listener.home, socket).ok()?.run_async(args).await.ok()?;
        let (title, text) = printed.strip_prefix(&format!("{server_pid} "))?.split_once('\n')?;
        let rivals = if let Purpose::Choosing(rivals) = &self.purpose { &rivals[..] } else { &[] };
        Some(screens.read(title, text, rivals))
    }
}

async fn follow(watch: Watch, listener: Listener) {
    let Some(screens) = agents::named(&watch.key.agent).map(|agent| agent.screens()) else { return };
    let report = |at, signal| listener.report(Event::new(watch.key.clone(), at, Via::Other, vec![signal]));
    let (mut last, mut reported, mut has_asked) = (None, None, false);
    let began = clock::now();
    while let Some(pause) = watch.pause() {
        tokio::time::sleep(pause).await;
        let Some(shows) = watch.look(&listener, screens).await else { continue };
        // A title flickers, as between two dialogs, so it must say the same twice to end anything.
        let before = last.replace(shows.clone());
        let is_steady = before.as_ref() == Some(&shows);
        has_asked |= matches!(shows, Sight::Dialog(..));
        let counts = match (&watch.purpose, &shows) {
            // The event comes before its dialog is drawn. The answer has the dialog's time, so it fits no later one.
            (Purpose::Answering, Sight::Busy | Sight::Ready) if has_asked && is_steady => {
                return report(watch.active_at, Signal::Answered { actor: None });
            }
            (Purpose::Answering, _) if !has_asked && clock::now() - began > SHOWN_WITHIN => return,
            (Purpose::Held, _) | (Purpose::Choosing(_), Sight::Request(_)) => true,
            (Purpose::Settling(_) | Purpose::Quiet, Sight::Dialog(..)) => true,
            (Purpose::Quiet, Sight::Ready) => is_steady,
            // Just after a turn, that is a hook of the user's. Later it is a command of theirs.
            (Purpose::Settling(_), Sight::Busy) => before.is_none(),
            _ => false,
        };
        if counts && reported.replace(shows.clone()).as_ref() != Some(&shows) {
            report(clock::now(), Signal::Screen { shows, active_at: watch.active_at });
        }
    }
}
