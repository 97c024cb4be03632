//! Which of two linked machines tells of a wait, so that only one does.
//!
//! The machine that follows another raises its alerts. While the link is down, the other pushes them, and the
//! follower tells of them on its return. Two that follow each other each tell of their own.

use crate::remote::listeners::Listeners;
use crate::remote::report::Report;
use crate::session::Millis;
use crate::view::Row;
use crate::view::alert::Alert;

/// This machine's part in an alert.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    pub here: Here,
    pub leaves_push: bool,
    /// The other machine says that the user is looking at its pane.
    pub is_in_view: bool,
}

/// Whether to use the channels other than the push.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Here {
    #[default]
    Yes,
    /// Only if somebody could be at this machine.
    IfAttended,
    No,
}

impl Share {
    pub fn of(
        alert: &Alert,
        row: Option<&Row>,
        machines: &[Report],
        listeners: &Listeners,
        now: Millis,
    ) -> Self {
        let report = machines.iter().find(|it| row.is_some_and(|row| row.machine.as_ref() == Some(&it.name)));
        if let Some((row, report)) = row.zip(report) {
            if listeners
                .expected(now)
                .any(|(identity, it)| identity == report.identity && it.has_heard(0, now))
            {
                return Self { here: Here::No, leaves_push: true, is_in_view: false };
            }
            let was_pushed = report.pushes && row.since < report.since && !alert.reminder;
            return Self {
                here: Here::Yes,
                leaves_push: was_pushed,
                is_in_view: report.in_view.contains(&row.own_ref()),
            };
        }
        let is_followed = |identity: &str| machines.iter().any(|report| report.identity == identity);
        let others: Vec<_> = listeners.expected(now).filter(|(identity, _)| !is_followed(identity)).collect();
        let began = row.map_or(0, |row| row.since * 1000);
        let mut informed = others.iter().filter(|(_, listener)| listener.has_heard(began, now)).peekable();
        let here = match informed.peek() {
            Some(_) => Here::No,
            None if others.is_empty() => Here::Yes,
            None => Here::IfAttended,
        };
        Self { here, leaves_push: informed.any(|(_, listener)| listener.pushes), is_in_view: false }
    }
}
