//! Has SwiftBar redraw the menu when a session changes state. Smaller changes wait for its own interval,
//! because each refresh dims the icon.

use super::{Task, Tick};
use crate::session::Millis;
use crate::store::log;
use crate::system::digest;
use crate::tools::swiftbar;

/// Changes come in bursts.
const SETTLES_IN: Millis = 150;
const MIN_GAP: Millis = 1000;

#[derive(Default)]
pub struct Refresh {
    shown: Option<u64>,
    due: Option<Millis>,
    sent_at: Millis,
}

impl Task for Refresh {
    fn run(&mut self, tick: &Tick) -> Option<Millis> {
        let home = &tick.snapshot.home;
        let rows =
            tick.view.sessions.iter().map(|row| (&row.r#ref, row.state, row.request.as_ref().map(|r| &r.id)));
        let links: Vec<_> = tick.view.machines.iter().map(|it| (it.online, it.error.is_some())).collect();
        let states = Some(digest(&(rows.collect::<Vec<_>>(), links, tick.view.problems.len())));
        let differs = std::mem::replace(&mut self.shown, states) != states;
        if (differs || tick.restyled) && swiftbar::may_exist(home) {
            self.due.get_or_insert((tick.now + SETTLES_IN).max(self.sent_at + MIN_GAP));
        }
        // The upper bound covers a clock that was set back.
        if self.due.take_if(|due| !(tick.now + 1..=tick.now + MIN_GAP).contains(due)).is_some() {
            self.sent_at = tick.now;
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
