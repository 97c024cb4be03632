//! Has SwiftBar redraw the menu when a session changes state. Smaller changes wait for its own interval,
//! because each refresh dims the icon.

use std::time::Duration;

use tokio::time::sleep;

use super::context::{Context, Published};
use crate::system::tasks::blocking;
use crate::system::{digest, log};
use crate::tools::swiftbar;

/// Changes come in bursts.
const SETTLES_IN: Duration = Duration::from_millis(150);
const MIN_GAP: Duration = Duration::from_secs(1);

pub async fn run(mut context: Context) {
    let mut shown = None;
    while context.changed().await {
        if !swiftbar::may_exist(&context.home) || shown == Some(states(&context.latest())) {
            continue;
        }
        sleep(SETTLES_IN).await;
        shown = Some(states(&context.published.borrow()));
        let home = context.home.clone();
        let refreshed = blocking(move || swiftbar::is_running(&home).then(|| swiftbar::refresh(&home))).await;
        if let Some(Err(error)) = refreshed {
            log::note(&context.home, error.context("cannot refresh SwiftBar"));
        }
        _ = tokio::time::timeout(MIN_GAP - SETTLES_IN, context.stopping()).await;
    }
}

fn states(Published { view, style, .. }: &Published) -> u64 {
    let rows = view.sessions.iter().map(|row| (&row.r#ref, row.state, row.request.as_ref().map(|it| &it.id)));
    let links = view.machines.iter().map(|it| (it.online, it.error.is_some()));
    digest(&(rows.collect::<Vec<_>>(), links.collect::<Vec<_>>(), view.problems.len(), style))
}
