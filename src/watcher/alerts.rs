use super::{Duty, Pass};
use crate::alerts::deliver::{Batch, Courier, Route};
use crate::alerts::{Choices, Decider, Notice, Told};
use crate::fleet::Fleet;
use crate::session::Millis;
use crate::store::{Document, log};

#[derive(Default)]
pub struct Alerts {
    decider: Option<Decider>,
    saved: Told,
    courier: Courier,
}

impl Duty for Alerts {
    fn run(&mut self, &Pass { fleet, view, renderer, now, .. }: &Pass) -> Option<Millis> {
        let Fleet { home, config, board, .. } = fleet;
        let decider = self.decider.get_or_insert_with(|| {
            // Without the file, everything counts as found at start-up, which repeats nothing either.
            self.saved = Told::load(home).unwrap_or_default();
            Decider::new(self.saved.clone())
        });
        let decision = decider.decide(view, board, &config.alerts, now);
        // Saved before it is sent: a crash between the two loses an alert rather than repeating it.
        if decider.told != self.saved {
            self.saved = decider.told.clone();
            self.saved.save(home).unwrap_or_else(|error| log::note(home, error));
        }
        if !decision.alerts.is_empty() {
            let choices = Choices::load(home).unwrap_or_default();
            let notices = decision.alerts.into_iter().map(|(alert, row)| {
                let pane = row.and_then(|row| board.get(&row.key()?)?.facts.pane.clone());
                (Notice::new(alert, row, view, renderer, &choices, &config.alerts), pane)
            });
            self.courier.carry(Batch { notices: notices.collect(), route: Route::of(fleet) });
        }
        decision.again_at
    }
}
