//! Hands each alert to its channels, or holds it back for as long as the user is there.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::queue::Queue;
use super::{Batch, Channel, Message, Route, queue_for};
use crate::alerts::share::Here;
use crate::alerts::{Debounce, Notice};
use crate::config::alerts::PushWhen;
use crate::session::{Millis, State};
use crate::system::clock;
use crate::tools::presence;
use crate::tools::tmux::focus;

/// What is still worth telling: by `ref`, the state and `since` of each row that is not silenced.
#[derive(Default)]
pub struct Standing {
    pub rows: HashMap<String, (State, i64)>,
    /// Where alerts go now, if that has changed since the last one.
    pub route: Option<Route>,
}

struct Held {
    notice: Notice,
    /// It was for the pane in view, so no channel here has had it.
    is_untold: bool,
    is_unpushed: bool,
}

pub struct Sorter {
    queues: [(Channel, Queue<Message>); Channel::ALL.len()],
    debounce: Debounce,
    standing: Arc<Mutex<Standing>>,
    /// At most one for each row, and for each plan limit.
    held: Vec<Held>,
    route: Option<Arc<Route>>,
}

impl Sorter {
    pub fn new(standing: Arc<Mutex<Standing>>) -> Self {
        let queues = Channel::ALL.map(|channel| (channel, queue_for(channel)));
        Self { queues, debounce: Debounce::default(), standing, held: Vec::new(), route: None }
    }

    pub fn serve(mut self, batches: Receiver<Batch>) {
        let mut pause = Duration::MAX;
        loop {
            match batches.recv_timeout(pause) {
                Ok(batch) => self.take(batch),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            pause = self.release().map_or(Duration::MAX, |wait| Duration::from_millis(wait.unsigned_abs()));
        }
    }

    fn take(&mut self, Batch { notices, route }: Batch) {
        let route = self.route.insert(Arc::new(Route { is_watchers: true, ..route })).clone();
        let (config, has_push) = (&route.config, Channel::Push.is_on(&route.config));
        for (mut notice, pane) in notices {
            let has_push = has_push && !notice.share.leaves_push;
            let is_ours = match notice.share.here {
                Here::Yes => true,
                Here::IfAttended => could_be_attended(&route),
                Here::No => false,
            };
            let is_untold = is_ours
                && pane.is_some_and(|pane| focus::is_in_view(&route.home, &pane, config.away_after.millis()));
            let is_unpushed = has_push && config.push.when == PushWhen::Away;
            let same = self.held.iter().position(|held| subject(&held.notice) == subject(&notice));
            // A reminder of what was never told would be the first word of it.
            if let Some(earlier) = same.map(|index| self.held.remove(index))
                && earlier.is_untold
                && notice.alert.reminder
            {
                notice = earlier.notice;
            }
            self.send(&notice, &route, is_ours && !is_untold, has_push && !is_unpushed);
            if is_untold || is_unpushed {
                self.held.push(Held { notice, is_untold, is_unpushed });
            }
        }
    }

    /// Tells what is held if the user is away. Returns how long it is until they could be.
    fn release(&mut self) -> Option<Millis> {
        let mut standing = self.standing.lock().ok()?;
        self.held.retain(|Held { notice, .. }| {
            notice
                .session
                .as_ref()
                .is_none_or(|row| standing.rows.get(&row.r#ref) == Some(&(row.state, row.since)))
        });
        if let Some(route) = standing.route.take() {
            self.route = Some(Arc::new(Route { is_watchers: true, ..route }));
        }
        drop(standing);
        let route = self.route.clone().filter(|_| !self.held.is_empty())?;
        let Some(away_after) = route.config.away_after.millis() else {
            self.held.clear();
            return None;
        };
        let input = presence::last_input(&route.home, route.tmux_sockets.iter().map(PathBuf::as_path));
        // Only what blocks an agent follows somebody who was here to hear of it.
        self.held.retain(|Held { notice, .. }| {
            notice.session.as_ref().is_some_and(|row| row.needs_you || row.died)
                || input.is_none_or(|input| input < (notice.at + 1) * 1000)
        });
        let wait = input.map_or(0, |input| input + away_after - clock::now());
        if wait > 0 {
            return Some(wait.min(away_after));
        }
        for Held { notice, is_untold, is_unpushed } in std::mem::take(&mut self.held) {
            self.send(&notice, &route, is_untold, is_unpushed);
        }
        None
    }

    fn send(&mut self, notice: &Notice, route: &Arc<Route>, here: bool, push: bool) {
        let mut notice = notice.clone();
        notice.sound.take_if(|_| !here || !self.debounce.allows(clock::now()));
        let notice = Arc::new(notice);
        for (channel, queue) in &self.queues {
            if channel.is_on(&route.config) && if *channel == Channel::Push { push } else { here } {
                queue.push(&route.home, channel.name(), (notice.clone(), route.clone()));
            }
        }
    }
}

/// A machine with no desktop is attended only while somebody types in its tmux.
fn could_be_attended(route: &Route) -> bool {
    let input = || presence::last_input(&route.home, route.tmux_sockets.iter().map(PathBuf::as_path));
    let is_recent =
        |input: Millis| route.config.away_after.millis().is_none_or(|away| clock::now() - input < away);
    ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some())
        || input().is_some_and(is_recent)
}

fn subject(notice: &Notice) -> (Option<&str>, Option<[&str; 3]>) {
    let limit = notice.alert.limit.as_ref().map(|it| [&*it.agent, &*it.account, &*it.window]);
    (notice.session.as_ref().map(|row| row.r#ref.as_str()), limit)
}
