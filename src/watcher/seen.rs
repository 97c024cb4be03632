//! A result in the pane in view counts as seen at the user's next key. Until then they may have walked off.

use std::collections::BTreeSet;

use super::context::Context;
use crate::session::{Event, Signal, Via};
use crate::system::clock;
use crate::system::tasks::blocking;
use crate::tools::tmux::focus;

/// Each new result is checked. After that, tmux's hooks report a look at another pane.
pub async fn run(mut context: Context) {
    let (mut checked, mut again_at) = (BTreeSet::new(), None);
    while context.changed_or(again_at).await {
        let snapshot = context.latest().snapshot.clone();
        let unseen =
            focus::unseen_in_panes(&snapshot.board).map(|(session, _)| (session.key.clone(), session.since));
        let unseen: BTreeSet<_> = unseen.collect();
        if unseen == checked && again_at.is_none_or(|at| at > clock::now()) {
            continue;
        }
        (checked, again_at) = (unseen, None);
        let away_after = snapshot.config.alerts.away_after.millis();
        let home = context.home.clone();
        for (key, since, input) in blocking(move || focus::unseen_in_view(&home, &snapshot.board)).await {
            let now = clock::now();
            // tmux gives the time of a key only to the second, which is rounded up.
            if away_after.is_none() || input - 999 > since {
                context.report(Event::new(key, now, Via::Other, vec![Signal::Seen]));
            } else {
                // No hook tells of a key pressed in a pane that kept the focus. A long absence is checked seldom.
                let pause = ((now - input) / 20).min(away_after.unwrap_or_default() / 2);
                again_at = Some(now + pause.clamp(1000, 60_000));
            }
        }
    }
}
