//! Tells a working session that has stalled from a busy one.

use super::Row;
use crate::config::sessions::Sessions;
use crate::session::{Millis, State, seconds};

/// In seconds. A shorter wait is over before anyone has read of it.
const LONG_RETRY: i64 = 10;

/// A dispatcher's row has activity to go by only while an agent's session does its work.
fn is_watched(row: &Row) -> bool {
    matches!(row.state, State::Working | State::Compacting)
        && row.bead.as_ref().is_none_or(|it| it.session_id.is_some())
}

fn long_retry(row: &Row, now: i64) -> Option<i64> {
    row.retry_at.filter(|at| *at > now && at - row.active_at >= LONG_RETRY)
}

fn quiet_from(row: &Row, settings: &Sessions) -> Option<i64> {
    // Waiting for a retry is no hang.
    Some(row.active_at.max(row.retry_at.unwrap_or(0)) + seconds(settings.quiet_after.millis()?))
}

pub(super) fn mark(row: &mut Row, settings: &Sessions, now: Millis) {
    let now = seconds(now);
    row.quiet = is_watched(row) && quiet_from(row, settings).is_some_and(|from| from <= now);
    let with = |start: String, more: &Option<String>| {
        more.iter().fold(start, |start, more| format!("{start}: {more}"))
    };
    row.stall = match long_retry(row, now) {
        Some(at) => Some(with(format!("retrying in {}", in_words((at - now + 59) / 60 * 60)), &row.detail)),
        None => {
            row.quiet.then(|| with(format!("quiet for {}", in_words(now - row.active_at)), &row.activity))
        }
    };
}

fn in_words(seconds: i64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        _ => format!("{}h {}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// When a row will next fall quiet, or its count of minutes change.
pub fn next_change(rows: &[Row], settings: &Sessions, now: Millis) -> Option<Millis> {
    let now = seconds(now);
    let next_minute = |from: i64| now + 60 - (now - from).rem_euclid(60);
    let next = |row: &Row| match long_retry(row, now) {
        Some(at) => Some(next_minute(at)),
        None if row.quiet => Some(next_minute(row.active_at)),
        None => quiet_from(row, settings),
    };
    rows.iter().filter(|row| is_watched(row)).filter_map(next).min().map(|second| second * 1000)
}
