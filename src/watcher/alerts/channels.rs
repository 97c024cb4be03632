//! A queue and a task for each way of alerting, so that a slow one holds up no other.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::click::Clicks;
use crate::session::MAX_LIVE;
use crate::system::tasks::{Backoff, blocking};
use crate::system::{Home, log};
use crate::view::View;
use crate::watcher::alerts::Notice;
use crate::watcher::alerts::deliver::{Channel, Refusal, Route, desktop};
use crate::watcher::context::Context;

const MAX_RETRIES: usize = 4;
const MAX_PAUSE: Duration = Duration::from_secs(60);
const PAUSES: Backoff = Backoff::new(Duration::from_secs(2), MAX_PAUSE);

pub struct Channels {
    home: Home,
    queues: Vec<(Channel, mpsc::Sender<Arc<Notice>>)>,
    _tasks: JoinSet<()>,
}

impl Channels {
    pub fn start(context: &Context) -> Self {
        let mut tasks = JoinSet::new();
        let start = |channel| {
            let (queue, notices) = mpsc::channel(MAX_LIVE);
            tasks.spawn_local(deliver(channel, notices, context.clone()));
            (channel, queue)
        };
        Self { home: context.home.clone(), queues: Channel::ALL.map(start).into(), _tasks: tasks }
    }

    pub fn send(&self, notice: Notice, is_wanted: impl Fn(Channel) -> bool) {
        let notice = Arc::new(notice);
        for (channel, queue) in self.queues.iter().filter(|(channel, _)| is_wanted(*channel)) {
            if queue.try_send(notice.clone()).is_err() {
                let name = channel.name();
                log::note(
                    &self.home,
                    format!("alerts: {name}: {MAX_LIVE} are waiting already, so one was dropped"),
                );
            }
        }
    }
}

/// Whether its session still waits as it did, and has not been silenced since.
pub fn is_still_due(notice: &Notice, view: &View) -> bool {
    let Some(then) = &notice.session else { return true };
    let is_audible = view.alerts.enabled && !view.alerts.muted && view.alerts.snoozed_until.is_none();
    view.sessions.iter().filter(|row| is_audible && row.r#ref == then.r#ref).any(|row| {
        (row.state, row.since) == (then.state, then.since)
            && !row.muted
            && !row.snoozed
            && row.alert_kind().is_some()
    })
}

async fn deliver(channel: Channel, mut notices: mpsc::Receiver<Arc<Notice>>, mut context: Context) {
    let (mut clicks, mut last_failure) = (Clicks::default(), None);
    while let Some(notice) = notices.recv().await {
        let failure =
            send(channel, notice, &mut context, &mut clicks).await.err().map(|it| format!("{it:#}"));
        // A machine with no desktop fails in the same way every time.
        if let Some(failure) = failure.as_ref().filter(|_| failure != last_failure) {
            log::note(&context.home, format!("alerts: {}: {failure}", channel.name()));
        }
        last_failure = failure;
    }
}

/// Each attempt goes by the settings of its own moment.
async fn send(
    channel: Channel,
    mut notice: Arc<Notice>,
    context: &mut Context,
    clicks: &mut Clicks,
) -> Result<()> {
    let (mut pauses, mut retries) = (PAUSES, 0..MAX_RETRIES);
    loop {
        let published = context.latest();
        if !published.snapshot.config.privacy.replies {
            notice = notice.without_reply(&published.view, &published.renderer).map_or(notice, Arc::new);
        }
        let (route, own) = (Route::of(&published.snapshot), Arc::clone(&notice));
        if !channel.is_on(&route.config)
            || (channel == Channel::Push && !is_still_due(&notice, &published.view))
        {
            return Ok(());
        }
        drop(published);
        if channel == Channel::Desktop
            && let Some(clickable) = desktop::clickable(&notice, &context.home)
        {
            let mut own = context.clone();
            let is_over = async move {
                while is_still_due(&notice, &own.latest().view) && own.changed_or(None).await {}
            };
            return clicks.show(&context.home, clickable, is_over).await;
        }
        let Err(error) = blocking(move || channel.send(&own, &route)).await else { return Ok(()) };
        let asked = error.downcast_ref::<Refusal>().and_then(|refusal| refusal.retry_after);
        let Some((seconds, _)) = asked.zip(retries.next()) else { return Err(error) };
        tokio::time::sleep(Duration::from_secs(seconds.into()).clamp(pauses.next(), MAX_PAUSE)).await;
    }
}
