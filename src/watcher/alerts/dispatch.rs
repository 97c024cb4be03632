//! Hands each alert to its channels, or holds it back for as long as the user is there.

use std::sync::Arc;

use tokio::sync::mpsc::UnboundedReceiver;

use super::channels::{Channels, is_still_due};
use crate::config::alerts::PushWhen;
use crate::session::{Millis, Pane, seconds};
use crate::system::clock;
use crate::system::tasks::{blocking, sleep_until};
use crate::tools::tmux::focus;
use crate::watcher::alerts::deliver::{Channel, Route};
use crate::watcher::alerts::{Debounce, Here, Notice, Pace, Share};
use crate::watcher::context::Context;

/// Timers stand still while the machine sleeps, so a held alert is compared with the wall clock this often.
const CHECK_CLOCK_EVERY: Millis = 5000;

struct Held {
    notice: Notice,
    /// It was for the pane in view, so no channel here has had it.
    is_untold: bool,
    is_unpushed: bool,
}

struct Dispatcher {
    context: Context,
    channels: Channels,
    debounce: Debounce,
    pace: Pace,
    /// At most one for each row, and for each plan limit.
    held: Vec<Held>,
}

pub async fn run(context: Context, mut notices: UnboundedReceiver<(Notice, Option<Pane>)>) {
    let channels = Channels::start(&context);
    let mut dispatcher = Dispatcher {
        context,
        channels,
        debounce: Debounce::default(),
        pace: Pace::default(),
        held: Vec::new(),
    };
    let (mut batch, mut release_at) = (Vec::new(), None::<Millis>);
    loop {
        tokio::select! {
            1.. = notices.recv_many(&mut batch, usize::MAX) => {}
            () = sleep_until(release_at.map(|at| at.min(clock::now() + CHECK_CLOCK_EVERY))) => {}
        }
        if batch.is_empty() && release_at.is_some_and(|at| at > clock::now()) {
            continue;
        }
        let route = Arc::new(Route::of(&dispatcher.context.latest().snapshot));
        for (notice, pane) in batch.drain(..) {
            dispatcher.take(notice, pane, &route).await;
        }
        release_at = dispatcher.release(&route).await;
    }
}

impl Dispatcher {
    async fn take(&mut self, mut notice: Notice, pane: Option<Pane>, route: &Arc<Route>) {
        let (own, Share { here, is_in_view: is_seen_there, .. }) = (Arc::clone(route), notice.share);
        let (is_ours, is_untold) = blocking(move || {
            let is_ours = here == Here::Yes || (here == Here::IfAttended && could_be_attended(&own));
            let is_in_view = |pane| focus::is_in_view(&own.home, &pane, own.config.away_after.millis());
            (is_ours, is_ours && (is_seen_there || pane.is_some_and(is_in_view)))
        })
        .await;
        let has_push = Channel::Push.is_on(&route.config) && !notice.share.leaves_push;
        let is_unpushed = has_push && route.config.push.when == PushWhen::Away;
        let same = self.held.iter().position(|held| subject(&held.notice) == subject(&notice));
        // A reminder of what was never told would be the first word of it.
        if let Some(earlier) = same.map(|index| self.held.remove(index))
            && earlier.is_untold
            && notice.alert.reminder
        {
            notice = earlier.notice;
        }
        self.send(&notice, route, is_ours && !is_untold, has_push && !is_unpushed);
        if is_untold || is_unpushed {
            self.held.push(Held { notice, is_untold, is_unpushed });
        }
    }

    /// Sends what is held if the user is away. Returns when they next could be.
    async fn release(&mut self, route: &Arc<Route>) -> Option<Millis> {
        let (away_after, published) = (route.config.away_after.millis(), self.context.latest());
        self.held.retain(|held| away_after.is_some() && is_still_due(&held.notice, &published.view));
        self.pace.retain(|r#ref| published.view.sessions.iter().any(|row| row.r#ref == r#ref));
        drop(published);
        let (away_after, own) = (away_after.filter(|_| !self.held.is_empty())?, Arc::clone(route));
        let input = blocking(move || own.last_input()).await;
        let (now, mut release_at) = (clock::now(), None::<Millis>);
        for held in std::mem::take(&mut self.held) {
            let Held { notice, is_untold, is_unpushed } = &held;
            // The prompt that led to a wait says nothing once that has been left for a whole reminder.
            let is_outdated = |at: &Millis| {
                notice.alert.reminder && notice.session.as_ref().is_some_and(|row| seconds(*at) <= row.since)
            };
            let input = input.max(route.typed_at.filter(|at| !is_outdated(at)));
            let blocks_agent = notice.session.as_ref().is_some_and(|row| row.needs_you || row.died);
            match input.map(|input| input.min(now) + away_after).filter(|at| *at > now) {
                // Only what blocks an agent follows somebody who was here to hear of it.
                _ if !blocks_agent && input.is_some_and(|input| seconds(input) > notice.at) => {}
                Some(away_at) => {
                    release_at = Some(release_at.map_or(away_at, |sooner| sooner.min(away_at)));
                    self.held.push(held);
                }
                None => self.send(notice, route, *is_untold, *is_unpushed),
            }
        }
        release_at
    }

    fn send(&mut self, notice: &Notice, route: &Route, here: bool, push: bool) {
        let mut notice = notice.clone();
        notice.sound.take_if(|_| !here || !self.debounce.allows(clock::now()));
        let (is_reminder, now) = (notice.alert.reminder, seconds(clock::now()));
        let push = push
            && notice.session.as_ref().is_none_or(|row| {
                self.pace.allows(&row.r#ref, row.own_since(), is_reminder, now - row.clock_shift)
            });
        let is_wanted = |channel: Channel| {
            channel.is_on(&route.config) && if channel == Channel::Push { push } else { here }
        };
        self.channels.send(notice, is_wanted);
    }
}

/// A machine with no desktop is attended only while somebody types in its tmux.
fn could_be_attended(route: &Route) -> bool {
    let is_recent =
        |input: Millis| route.config.away_after.millis().is_none_or(|away| clock::now() - input < away);
    ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some())
        || route.last_input().is_some_and(is_recent)
}

fn subject(notice: &Notice) -> (Option<&str>, Option<[&str; 3]>) {
    let limit = notice.alert.limit.as_ref().map(|it| [&*it.agent, &*it.account, &*it.window]);
    (notice.session.as_ref().map(|row| row.r#ref.as_str()), limit)
}
