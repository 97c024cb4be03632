//! Decides which alerts are due, and hands them on to be delivered.

use tokio::sync::mpsc;

use super::{Decider, Notice, SentAlerts, Share, dispatch};
use crate::remote::listeners::Listeners;
use crate::session::{Millis, Pane};
use crate::system::{Document, clock, log};
use crate::view::alert::Alert;
use crate::view::{Row, Snapshot};
use crate::watcher::context::{Context, Published, Transitions};
use crate::watcher::schedule::{Deadline, SAVE_EVERY};

pub async fn run(context: Context, transitions: Transitions, news_since: Option<Millis>) {
    let (sender, notices) = mpsc::unbounded_channel();
    tokio::select! {
        () = decide(context.clone(), transitions, news_since, sender) => {}
        () = dispatch::run(context, notices) => {}
    }
}

async fn decide(
    mut context: Context,
    mut transitions: Transitions,
    news_since: Option<Millis>,
    notices: mpsc::UnboundedSender<(Notice, Option<Pane>)>,
) {
    // Without the file, everything counts as found at start-up, which repeats nothing either.
    let mut saved = SentAlerts::load(&context.home).unwrap_or_default();
    let mut decider = Decider::new(saved.clone()).with_news_since(news_since);
    let (mut again_at, mut save, mut saved_at) = (None, Deadline::default(), 0);
    while context.changed_or(again_at.into_iter().chain(save.at()).min()).await {
        let (published, now) = (context.latest(), clock::now());
        let Published { snapshot, view, .. } = &*published;
        decider.take(transitions.drain().transitions);
        let decision = decider.decide(view, &snapshot.board, &snapshot.config.alerts, now);
        if decider.sent != saved {
            save.set(now.max(now.min(saved_at) + SAVE_EVERY), now);
        }
        // Saved before it is sent: a crash between the two loses an alert rather than repeating it.
        if save.take_if_due(now) || !decision.alerts.is_empty() {
            (saved, save, saved_at) = (decider.sent.clone(), Deadline::default(), now);
            saved.save(&context.home).unwrap_or_else(|error| log::note(&context.home, error));
        }
        decision.alerts.into_iter().for_each(|(alert, row)| _ = notices.send(notice(alert, row, &published)));
        again_at = decision.again_at;
    }
    if decider.sent != saved && context.home.runtime().is_dir() {
        _ = decider.sent.save(&context.home);
    }
}

/// With its session's pane.
fn notice(alert: Alert, row: Option<&Row>, published: &Published) -> (Notice, Option<Pane>) {
    let Published { snapshot, view, renderer, .. } = published;
    let Snapshot { home, config, board, saved, machines, .. } = &**snapshot;
    let pane = row.and_then(|row| row.session_on(board).filter(|it| it.is_live())?.facts.pane.clone());
    let share = Share::of(&alert, row, machines, &Listeners::load(home).unwrap_or_default(), clock::now());
    let mut notice = Notice::new(alert, row, view, renderer, &saved.silences, &config.alerts);
    (notice.share, notice.at) = (share, crate::session::seconds(clock::now()));
    (notice, pane)
}
