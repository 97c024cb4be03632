//! Notices that a dialog has been answered, by the title of the session's tmux pane. Without this a long
//! command would seem to wait for permission until it ended.

use std::time::{Duration, Instant};

use super::NAME;
use crate::agents::listener::{Listener, poll_pause};
use crate::session::{Board, Event, Key, Millis, Pane, Signal, Via};
use crate::tools::tmux::titles;

const ASKING: char = '✋';
const WORKING: char = '✦';
const QUIETLY_WORKING: char = '⏲';
const READY: char = '◇';
/// Titles can be turned off. One that has not shown the dialog by now never will.
const SHOWN_WITHIN: Duration = Duration::from_secs(30);

/// A session, when it asked, and where.
type Dialog = (Key, Millis, Pane);

/// The dialogs that are up.
pub fn dialogs(board: &Board) -> Vec<Dialog> {
    let sessions = board.live().filter(|session| session.key.agent == NAME);
    sessions.filter_map(|it| Some((it.key.clone(), it.asks.last()?.at, it.facts.pane.clone()?))).collect()
}

pub async fn await_answer((key, asked_at, pane): Dialog, listener: Listener) {
    let began = Instant::now();
    // The hook fires before the dialog is drawn, while the title still says that it is working.
    let mut shown = false;
    let mut just_went = false;
    while shown || began.elapsed() < SHOWN_WITHIN {
        let panes = titles::list(&listener.home, &pane.socket).await;
        match panes
            .iter()
            .find(|titled| titled.address == pane)
            .and_then(|titled| titled.title.chars().next())
        {
            Some(ASKING) => (shown, just_went) = (true, false),
            // The title flickers between two dialogs, so it must say the same twice.
            Some(WORKING | QUIETLY_WORKING | READY) if shown && !just_went => just_went = true,
            Some(WORKING | QUIETLY_WORKING | READY) if shown => {
                // It carries the dialog's timestamp, so that it cannot answer a later one.
                let answered = vec![Signal::Answered { actor: None }];
                return listener.report(Event::new(key, asked_at, Via::Other, answered));
            }
            _ => {}
        }
        poll_pause(if just_went { Instant::now() } else { began }).await;
    }
}
