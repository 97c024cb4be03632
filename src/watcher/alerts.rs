use super::{Task, Tick};
use crate::alerts::deliver::{Batch, Dispatcher, Route};
use crate::alerts::{Decider, Notice, SentAlerts, Share};
use crate::remote::listeners::Listeners;
use crate::session::Millis;
use crate::snapshot::Snapshot;
use crate::store::{Document, log};

#[derive(Default)]
pub struct Alerts {
    news_since: Option<Millis>,
    decider: Option<Decider>,
    saved: SentAlerts,
    dispatcher: Dispatcher,
}

impl Alerts {
    pub fn new(news_since: Option<Millis>) -> Self {
        Self { news_since, ..Self::default() }
    }
}

impl Task for Alerts {
    fn run(&mut self, &Tick { snapshot, view, renderer, now, restyled, .. }: &Tick) -> Option<Millis> {
        let Snapshot { home, config, board, .. } = snapshot;
        let decider = self.decider.get_or_insert_with(|| {
            // Without the file, everything counts as found at start-up, which repeats nothing either.
            self.saved = SentAlerts::load(home).unwrap_or_default();
            Decider::new(self.saved.clone()).with_news_since(self.news_since)
        });
        let decision = decider.decide(view, board, &config.alerts, now);
        // Saved before it is sent: a crash between the two loses an alert rather than repeating it.
        if decider.sent != self.saved {
            self.saved = decider.sent.clone();
            self.saved.save(home).unwrap_or_else(|error| log::note(home, error));
        }
        self.dispatcher.follow(view, restyled.then(|| Route::of(snapshot)));
        if !decision.alerts.is_empty() {
            let silences = &snapshot.saved.silences;
            let listeners = Listeners::load(home).unwrap_or_default();
            let notices = decision.alerts.into_iter().map(|(alert, row)| {
                let pane =
                    row.and_then(|row| row.session_on(board).filter(|it| it.is_live())?.facts.pane.clone());
                let share = Share::of(&alert, row, &snapshot.machines, &listeners, now);
                let mut notice = Notice::new(alert, row, view, renderer, silences, &config.alerts);
                notice.share = share;
                (notice, pane)
            });
            self.dispatcher.dispatch(Batch { notices: notices.collect(), route: Route::of(snapshot) });
        }
        decision.again_at
    }
}
