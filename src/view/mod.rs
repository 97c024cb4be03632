//! The view: what `status --json` prints and all that a template sees. Fields are only ever added.
//! The comments on its fields are the template reference.

pub mod alert;
pub mod alerts;
pub mod arrangement;
pub mod digest;
pub mod history;
pub mod lookup;
mod machines;
mod model;
mod names;
mod quiet;
mod request;
mod row;
pub mod sample;
mod snapshot;
pub mod usage;
mod values;

use model::rank;
pub use model::{Counts, View};
pub use snapshot::{Saved, Snapshot};

pub use crate::session::rows::Row;
use crate::session::{Key, Millis, seconds};

const CLOSED_ROWS_SENT: usize = 10;

impl View {
    pub fn of(snapshot: &Snapshot, now: Millis) -> Self {
        Self::of_rows(all_rows(snapshot, now), snapshot, now)
    }

    /// From what [`all_rows`] gives.
    pub fn of_rows(rows: Vec<Row>, snapshot: &Snapshot, now: Millis) -> Self {
        let mut view = Self {
            schema: 1,
            generated_at: seconds(now),
            sessions: rows,
            usage: usage::of(snapshot, now),
            today: history::today(&snapshot.saved.today, now),
            problems: [
                &snapshot.problems[..],
                &snapshot.saved.problems,
                &snapshot.board.problems,
                &values::problems(snapshot),
                &machines::problems(snapshot),
            ]
            .concat(),
            machines: machines::all(snapshot),
            several_accounts: snapshot.board.accounts.values().any(|dirs| dirs.len() > 1),
            statusline: snapshot.config.statusline.clone(),
            values: values::of(snapshot, None),
            alerts: alerts::settings(snapshot, now),
            ..Self::default()
        };
        let is_shared = |pair: &[usage::Usage]| pair[0].agent == pair[1].agent;
        view.several_accounts |= !view.machines.is_empty() && view.usage.windows(2).any(is_shared);
        arrangement::arrange(&mut view, snapshot, now);
        arrangement::gather(&mut view, &snapshot.saved.arrangement);
        view.counts = Counts::of(&view.sessions);
        view
    }

    /// The same view with these sessions in place of its own, counted again.
    pub fn with_sessions(&self, sessions: Vec<Row>) -> Self {
        Self {
            counts: Counts::of(&sessions),
            sessions,
            usage: self.usage.clone(),
            problems: self.problems.clone(),
            machines: self.machines.clone(),
            folders: self.folders.clone(),
            folder_colors: self.folder_colors.clone(),
            recently_closed: self.recently_closed.clone(),
            projects: self.projects.clone(),
            jump_hotkey: self.jump_hotkey.clone(),
            statusline: self.statusline.clone(),
            values: self.values.clone(),
            alerts: self.alerts.clone(),
            alert: self.alert.clone(),
            ..*self
        }
    }

    /// Whether anything but the time of making differs.
    pub fn differs_from(&self, other: &Self) -> bool {
        let rest = |view: &Self| Self { generated_at: 0, ..view.with_sessions(Vec::new()) };
        self.sessions != other.sessions || rest(self) != rest(other)
    }
}

/// When time alone will next change the view: a row is hidden, a limit resets, a snooze or the day ends.
pub fn expires_at(view: &View, snapshot: &Snapshot, now: Millis) -> Option<Millis> {
    let snoozes = view.sessions.iter().map(|row| row.snoozed_until).chain([view.alerts.snoozed_until]);
    let times = [
        arrangement::next_hiding(view, &snapshot.config.sessions, &snapshot.saved.arrangement),
        usage::next_change(view),
        quiet::next_change(&view.sessions, &snapshot.config.sessions, now),
        view.today.map(|_| snapshot.saved.today.ends_at),
        // The view's times are rounded down.
        snoozes.flatten().min().map(|second| second.saturating_add(1).saturating_mul(1000)),
    ];
    times.into_iter().flatten().filter(|at| *at > now).min()
}

/// Every row, hidden ones included, in no order.
pub fn all_rows(snapshot: &Snapshot, now: Millis) -> Vec<Row> {
    let mut rows = row::all(snapshot);
    rows.append(&mut machines::rows(snapshot, now));
    marked(rows, snapshot, now)
}

/// What another machine is sent, most urgent first: the open sessions here, and the latest to end.
pub fn own_rows(snapshot: &Snapshot, now: Millis) -> Vec<Row> {
    let mut rows = row::all(snapshot);
    rows.retain(|row| row.session_on(&snapshot.board).is_some());
    let mut rows = marked(rows, snapshot, now);
    rows.sort_by_key(|row| (row.closed, rank(row)));
    rows.truncate(rows.iter().filter(|row| !row.closed).count() + CLOSED_ROWS_SENT);
    rows
}

/// One session's row as it is now, without building the others. Its names are those that it has in `view`.
pub fn row_of(view: &View, snapshot: &Snapshot, key: &Key, now: Millis) -> Option<Row> {
    let mut row = marked(vec![Row::of(snapshot.board.get(key)?, snapshot)], snapshot, now).pop()?;
    if let Some(listed) = view.sessions.iter().find(|listed| listed.r#ref == row.r#ref) {
        (row.label, row.short_id) = (listed.label.clone(), listed.short_id.clone());
    }
    Some(row)
}

/// Every conversation that can be resumed, hidden ones included, latest first.
pub fn resumable(snapshot: &Snapshot, now: Millis) -> Vec<Row> {
    arrangement::closed(&all_rows(snapshot, now)).cloned().collect()
}

/// Adds the names, and what the user has chosen for each row.
fn marked(mut rows: Vec<Row>, snapshot: &Snapshot, now: Millis) -> Vec<Row> {
    names::assign(&mut rows);
    arrangement::mark_all(&mut rows, &snapshot.saved.arrangement);
    rows.iter_mut().for_each(|row| quiet::mark(row, &snapshot.config.sessions, now));
    rows.iter_mut().for_each(|row| alerts::mark(row, &snapshot.saved.silences, now));
    rows
}
