//! Has SwiftBar redraw the menu when a session changes state. Smaller changes wait for its own interval,
//! because each refresh dims the icon.

use super::{Duty, Pass};
use crate::session::Millis;
use crate::store::log;
use crate::system::{digest, swiftbar};

/// Changes come in bursts.
const SETTLES_IN: Millis = 150;
const LEAST_GAP: Millis = 1000;

#[derive(Default)]
pub struct Refresh {
    shown: Option<u64>,
    due: Option<Millis>,
    sent_at: Millis,
}

impl Duty for Refresh {
    fn run(&mut self, pass: &Pass) -> Option<Millis> {
        let home = &pass.fleet.home;
        let rows =
            pass.view.sessions.iter().map(|row| (&row.id, row.state, row.request.as_ref().map(|r| &r.id)));
        let states = Some(digest(&(rows.collect::<Vec<_>>(), pass.view.problems.len())));
        let differs = std::mem::replace(&mut self.shown, states) != states;
        if (differs || pass.restyled) && swiftbar::may_exist(home) {
            self.due.get_or_insert((pass.now + SETTLES_IN).max(self.sent_at + LEAST_GAP));
        }
        // The upper bound covers a clock that was set back.
        if self.due.take_if(|due| !(pass.now + 1..=pass.now + LEAST_GAP).contains(due)).is_some() {
            self.sent_at = pass.now;
            let home = home.clone();
            std::thread::spawn(move || {
                let url = format!("swiftbar://refreshplugin?name={}", swiftbar::PLUGIN);
                if swiftbar::is_running(&home)
                    && let Err(error) = swiftbar::open_url(&home, &url)
                {
                    log::note(&home, error.context("cannot refresh SwiftBar"));
                }
            });
        }
        self.due
    }
}
