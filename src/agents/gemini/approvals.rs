//! Notices that a dialog has been answered, by the title of the session's tmux pane. Without this a long
//! command would seem to wait for permission until it ended.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::NAME;
use crate::agents::Listener;
use crate::session::{Board, Event, Key, Millis, Pane, Signal, Via};
use crate::store::{Home, spool};
use crate::tools::tmux::titles;

const ASKING: char = '✋';
const WORKING: char = '✦';
const QUIETLY_WORKING: char = '⏲';
const READY: char = '◇';
/// The polling interval is a twentieth of the wait so far, within these bounds.
const SOONEST: Duration = Duration::from_millis(250);
const LATEST: Duration = Duration::from_secs(5);
/// Titles can be turned off. One that has not shown the dialog by now never will.
const SHOWN_WITHIN: Duration = Duration::from_secs(30);

/// A session, when it asked, and where.
type Dialog = (Key, Millis, Pane);

/// The dialogs that are up. A thread follows each for as long as it is in here.
#[derive(Clone, Default)]
pub struct Dialogs(Arc<Mutex<BTreeSet<Dialog>>>);

impl Listener for Dialogs {
    fn follow(&mut self, home: &Home, board: &Board) {
        let dialogs = board.live().filter(|session| session.key.agent == NAME).filter_map(|session| {
            Some((session.key.clone(), session.asks.last()?.at, session.facts.pane.clone()?))
        });
        let Ok(mut open) = self.0.lock() else { return };
        let before = std::mem::replace(&mut *open, dialogs.collect());
        for dialog in open.difference(&before) {
            let (home, dialog, dialogs) = (home.clone(), dialog.clone(), self.clone());
            std::thread::spawn(move || await_answer(&home, &dialog, &dialogs));
        }
    }
}

fn await_answer(home: &Home, dialog: &Dialog, dialogs: &Dialogs) {
    let (key, asked_at, pane) = dialog;
    let began = Instant::now();
    // The hook fires before the dialog is drawn, while the title still says that it is working.
    let mut shown = false;
    let mut just_went = false;
    while dialogs.0.lock().is_ok_and(|open| open.contains(dialog))
        && (shown || began.elapsed() < SHOWN_WITHIN)
    {
        let panes = titles::list(home, &pane.socket);
        match panes
            .iter()
            .find(|titled| titled.address == *pane)
            .and_then(|titled| titled.title.chars().next())
        {
            Some(ASKING) => (shown, just_went) = (true, false),
            // The title flickers between two dialogs, so it must say the same twice.
            Some(WORKING | QUIETLY_WORKING | READY) if shown && !just_went => just_went = true,
            Some(WORKING | QUIETLY_WORKING | READY) if shown => {
                // It carries the dialog's timestamp, so that it cannot answer a later one.
                let answered = vec![Signal::Answered { actor: None }];
                spool::push_or_log(home, Event::new(key.clone(), *asked_at, Via::Other, answered));
                return;
            }
            _ => {}
        }
        std::thread::sleep(if just_went { SOONEST } else { (began.elapsed() / 20).clamp(SOONEST, LATEST) });
    }
}
