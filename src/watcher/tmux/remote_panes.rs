//! The panes here that hold a connection to another machine, which are marked for that machine's sessions.

use std::collections::BTreeSet;

use crate::actions::{launch, visit};
use crate::remote::route;
use crate::session::{Millis, Pane};
use crate::system::tasks::blocking;
use crate::system::{Home, clock, digest, process};
use crate::tools::terminal;
use crate::watcher::context::Published;
use crate::watcher::triggers::SWEEP;

#[derive(Default)]
pub struct RemotePanes {
    /// Each with its machine's name.
    pub found: BTreeSet<(String, Pane)>,
    looked: Option<(u64, Millis)>,
}

impl RemotePanes {
    /// Listing processes is costly, so it waits for a remote session to change state, a launch, or the sweep.
    /// Returns whether there is news.
    pub async fn update(&mut self, home: &Home, published: &Published) -> bool {
        let remote = published.view.sessions.iter().filter(|row| row.machine.is_some());
        let states: Vec<_> = remote.map(|row| (&row.r#ref, row.state)).collect();
        if states.is_empty() {
            return false;
        }
        let machines = published.snapshot.config.machines.clone();
        let mut found = BTreeSet::new();
        for machine in &machines {
            let launched = launch::all_running(home, &visit::launch_prefix(machine));
            found.extend(launched.into_iter().filter_map(|facts| Some((machine.name.clone(), facts.pane?))));
        }
        let (occasion, now) = (digest(&(states, format!("{found:?}"))), clock::now());
        if self.looked.is_some_and(|(old, at)| old == occasion && (now - at).abs() < SWEEP) {
            return false;
        }
        self.looked = Some((occasion, now));
        let home = home.clone();
        let found = blocking(move || {
            for pid in process::all().into_iter().filter(|pid| process::tty(*pid).is_some()) {
                let args = process::launch(pid).args;
                let machine = machines.iter().find(|machine| route::leads_to(machine, &args));
                found.extend(
                    machine.and_then(|it| Some((it.name.clone(), terminal::of_process(&home, pid).pane?))),
                );
            }
            found
        })
        .await;
        std::mem::replace(&mut self.found, found) != self.found
    }
}
