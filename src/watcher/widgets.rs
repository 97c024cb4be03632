//! Keeps the files that the desktop widgets show. `burgee install` creates one, and only then is it rendered.

use std::fs::File;

use super::context::{Context, Published};
use super::files::{AGES_MOVE, Drawn, note_first_failure};
use crate::config::outputs::Host;
use crate::session::{Millis, seconds};
use crate::system::{atomic, clock};

const STALE_AFTER: Millis = 3 * AGES_MOVE;

/// Each one's template and file, and how its host's comments begin and end.
const WIDGETS: [(&str, Host, &str, [&str; 2]); 2] =
    [("card", Host::Html, "card.html", ["<!-- ", " -->"]), ("conky", Host::Conky, "conky.txt", ["# ", ""])];

pub async fn run(mut context: Context) {
    let (mut drawn, mut is_failing, mut next) = (Drawn::default(), false, None);
    while context.changed_or(next.take()).await {
        // tmux goes first.
        tokio::task::yield_now().await;
        let (published, now) = (context.latest(), clock::now());
        let Published { view, revision, is_stopping: false, .. } = &*published else { return };
        // With no rows, all that time changes is a plan limit, at its reset.
        let has_rows = view.counts.total + view.counts.died > 0;
        let resets = view.usage.iter().flat_map(|usage| &usage.windows).filter_map(|window| window.resets_at);
        let holds_until = if has_rows { Some(seconds(now)) } else { resets.min() };
        let is_due = drawn.take_if_due(*revision, has_rows, AGES_MOVE, now);
        for (template, host, file, [open, close]) in WIDGETS {
            let path = context.home.widget_file(file);
            let Ok(old) = path.metadata() else { continue };
            if is_due || old.len() == 0 {
                // Outside the template, so that no layout can leave it out.
                let stale_at = holds_until.map_or(0, |time| time + seconds(STALE_AFTER));
                let text = published.render(host, template);
                let text = format!("{open}{} {stale_at}{close}\n{text}", seconds(now));
                // On a full disk it is emptied, since the old text would pass for current.
                let written =
                    atomic::replace(&path, text.as_bytes()).inspect_err(|_| _ = File::create(&path));
                note_first_failure(&context.home, written, &mut is_failing);
            }
            next = (has_rows || is_failing).then_some(now + AGES_MOVE);
        }
    }
}
