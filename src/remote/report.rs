//! What is known of one machine, and how a frame changes it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::clean;
use super::failure::Failure;
use super::wire::{Account, Frame, Hints, MAX_ROWS, SILENCE};
use crate::session::rows::{Row, Transition};
use crate::session::{Millis, SessionId, seconds};
use crate::system::digest;

const MAX_ACCOUNTS: usize = 32;
/// Of all its rows together, as JSON.
const MAX_BYTES: usize = 4 << 20;
/// In seconds. Clocks that agree this well, the link's delay included, count as one.
const SAME_CLOCK: i64 = 2;
/// In milliseconds, the year 5138.
const LATEST_CLOCK: Millis = 100_000_000_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    pub name: String,
    pub online: bool,
    /// When it last came or went, in seconds.
    pub since: i64,
    pub error: Option<String>,
    pub identity: String,
    /// It pushes its own alerts while the link is down.
    pub pushes: bool,
    /// It has more rows than it may send.
    pub has_more: bool,
    /// When its user last typed, by this machine's clock.
    pub input_at: Option<Millis>,
    /// The own refs of the waiting sessions that its user is looking at.
    pub in_view: Vec<String>,
    /// The seconds to add to its times.
    pub shift: i64,
    /// Cleaned, and still in its own time. By its own `ref`.
    pub rows: BTreeMap<String, Row>,
    pub hints: BTreeMap<String, Hints>,
    pub accounts: Vec<Account>,
    /// The digests of the refs of rows that were past a limit, or could not be read.
    pub passed_over: BTreeSet<u64>,
    /// Differs when there is more to show than activity.
    #[serde(skip)]
    pub states: u64,
    #[serde(skip)]
    sizes: BTreeMap<String, usize>,
}

impl Report {
    pub fn connecting(name: &str, shift: i64, now: Millis) -> Self {
        Self { name: name.into(), shift, since: seconds(now), ..Self::default() }
    }

    /// Nothing that it said is believed any longer.
    pub fn lose(&mut self, cause: impl ToString, now: Millis) {
        let since = if self.online { seconds(now) } else { self.since };
        *self =
            Self { since, error: Some(cause.to_string()), ..Self::connecting(&self.name, self.shift, now) };
    }

    /// Takes the transitions out of a frame, cleaned and still in the machine's own time.
    pub fn transitions(frame: &mut Frame) -> Vec<Transition> {
        let now = frame.now;
        let clean = |(at, raw): (Millis, _)| {
            Some(Transition { at: Some(at.min(now)), row: clean::row(raw, seconds(now))? })
        };
        frame.transitions.drain(..).take(MAX_ROWS).filter_map(clean).collect()
    }

    /// Returns whether anything may have changed.
    pub fn take(&mut self, frame: Frame, now: Millis) -> Result<bool, Failure> {
        if !(0..LATEST_CLOCK).contains(&frame.now) || (!self.online && frame.about.is_none()) {
            return Err(Failure::other("what it sent makes no sense; give both machines the same burgee"));
        }
        let has_news = self.measure_clock(frame.now, now) | frame.has_news();
        if let Some(about) = frame.about {
            self.identity = SessionId::parse(&about.identity).map(|it| it.to_string()).unwrap_or_default();
            (self.pushes, self.has_more) = (about.pushes, about.has_more);
            self.input_at = about.input_at.map(|at| at.clamp(0, frame.now) + self.shift * 1000);
            self.in_view = about.in_view.into_iter().filter(|own| own.len() < 256).take(MAX_ROWS).collect();
        }
        if !std::mem::replace(&mut self.online, true) {
            (self.since, self.error) = (seconds(now), None);
        }
        frame.gone.iter().for_each(|own| self.forget(own));
        for raw in frame.rows.into_iter().take(MAX_ROWS + 1) {
            // If the new row is passed over, the old one is no longer true.
            let own = raw["ref"].as_str().unwrap_or_default().to_owned();
            self.forget(&own);
            let hints = Hints::deserialize(&raw["hints"]).unwrap_or_default();
            let size = raw.to_string().len();
            let fits = self.rows.len() < MAX_ROWS && self.sizes.values().sum::<usize>() + size <= MAX_BYTES;
            match fits.then(|| clean::row(raw, seconds(frame.now))).flatten() {
                Some(row) => {
                    self.sizes.insert(row.own_ref(), size);
                    self.hints.insert(row.own_ref(), hints);
                    self.rows.insert(row.own_ref(), row);
                }
                None if self.passed_over.len() < MAX_ROWS => {
                    _ = self.passed_over.insert(digest(own.as_str()))
                }
                None => {}
            }
        }
        if let Some(accounts) = frame.accounts {
            self.accounts = accounts.into_iter().take(MAX_ACCOUNTS).filter_map(clean::account).collect();
        }
        Ok(has_news)
    }

    /// Sets `states`, after a change.
    pub fn seal(&mut self) {
        let state = |row: &Row| {
            let request = row.request.as_ref().map(|request| (&request.id, request.can_allow));
            let wait = row.waiting_for.as_ref().filter(|_| row.needs_you);
            digest(&(
                &row.id,
                row.state,
                row.since,
                row.died,
                &row.title,
                &row.project,
                &row.branch,
                request,
                wait,
            ))
        };
        self.states = digest(&self.rows.values().map(state).collect::<Vec<_>>());
    }

    fn forget(&mut self, own: &str) {
        self.rows.remove(own);
        self.sizes.remove(own);
        self.hints.remove(own);
        self.passed_over.remove(&digest(own));
    }

    /// A frame that was held up looks like a slow clock, so on a live link only a greater step counts.
    fn measure_clock(&mut self, theirs: Millis, ours: Millis) -> bool {
        let measured = seconds(ours - theirs + 500);
        let tolerance =
            if self.online && measured > self.shift { SILENCE.as_secs() as i64 } else { SAME_CLOCK };
        let has_moved = (measured - self.shift).abs() > tolerance;
        if has_moved {
            self.shift = if measured.abs() <= SAME_CLOCK { 0 } else { measured };
        }
        has_moved
    }
}
