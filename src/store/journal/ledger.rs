//! Turns changes of state, and the time between them, into totals and a timeline.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Day, Entry, Totals};
use crate::session::{Millis, State, seconds};
use crate::system::{Document, Home};

/// The watcher counts more often than this, so in a longer gap it was stopped or the machine slept.
const MAX_GAP: Millis = 150_000;
/// A state that is this old when it is first met began before anybody kept count.
const FRESH_FOR: Millis = 60_000;
/// The two clocks differ by less than this without any sleep.
const MIN_SLEEP: Millis = 1000;
const MAX_ENDED: usize = 200;
const MAX_STRIPS: usize = 300;
const MAX_SPANS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// Time has been counted up to here.
    counted_to: Millis,
    /// By `ref`.
    accounts: BTreeMap<String, Account>,
    /// The latest day's, by `ref`.
    pub strips: BTreeMap<String, Strip>,
}

impl Document for Ledger {
    const FILE: &str = "timeline.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Account {
    /// Without its text. The cost is how much of its spending has been counted.
    last: Entry,
    /// Until then, a cost is what a resumed conversation brought with it.
    has_worked: bool,
    /// The exact time of the latest transition. After a crash, the spool brings some of them again.
    #[serde(default)]
    began: Millis,
}

impl Account {
    /// Whether this transition has been recorded. A time well ahead of `now` is from before the clock was set back.
    fn has(&self, at: Millis, state: State, now: Millis) -> bool {
        let is_covered = at < self.began || (at == self.began && state == self.last.state);
        is_covered && self.began <= now + FRESH_FOR
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    pub label: String,
    /// From, to, and the state in between.
    pub spans: Vec<(Millis, Millis, State)>,
}

impl Strip {
    /// A full strip gives up its shortest span.
    fn add(&mut self, from: Millis, to: Millis, state: State) {
        match self.spans.last_mut() {
            Some((_, end, last)) if *end == from && *last == state => *end = to,
            _ => self.spans.push((from, to, state)),
        }
        if self.spans.len() > MAX_SPANS {
            let lengths = self.spans[..MAX_SPANS].iter().map(|(from, to, _)| to - from);
            let shortest = lengths.zip(0..).min().map_or(0, |(_, index)| index);
            self.spans.remove(shortest);
        }
    }
}

#[derive(Default)]
pub struct Books {
    pub ledger: Ledger,
    pub day: Day,
    /// Days that have ended since the last save.
    pub finished: Vec<Day>,
    /// How the refs end of sessions whose state is unknown for now. Their time is not counted.
    pub unknown: Vec<String>,
}

fn is_busy(state: State) -> bool {
    matches!(state, State::Working | State::Compacting)
}

fn is_timed(state: State) -> bool {
    is_busy(state) || state.needs_you()
}

fn is_known(unknown: &[String], entry: &Entry) -> bool {
    !unknown.iter().any(|end| entry.r#ref.ends_with(end))
}

fn project(entry: &Entry) -> &str {
    entry.project.as_deref().unwrap_or(&entry.agent)
}

impl Books {
    /// The last checkpoint, and the lines that were written after it. What cannot be read is begun afresh.
    pub fn load(home: &Home) -> Self {
        let (ledger, day) = (Ledger::load(home).unwrap_or_default(), Day::load(home).unwrap_or_default());
        let mut books = Self { ledger, day, ..Self::default() };
        if !super::lines::were_written_since(home, books.ledger.counted_to) {
            return books;
        }
        _ = super::each(home, (books.ledger.counted_to - FRESH_FOR).max(0), |entry| {
            if let Some(began) = entry.began {
                books.advance(began.max(books.ledger.counted_to), None);
                books.record(&entry);
            }
            Ok(())
        });
        books
    }

    pub fn is_empty(&self) -> bool {
        self.ledger.accounts.is_empty()
    }

    pub fn save(&mut self, home: &Home) -> Result<()> {
        self.day.save(home)?;
        self.finished.drain(..).try_for_each(|day| day.archive(home))?;
        self.ledger.save(home)
    }

    pub(super) fn delete(home: &Home) {
        [Ledger::path(home), Day::path(home)].iter().for_each(|path| _ = std::fs::remove_file(path));
    }

    pub fn is_timing(&self) -> bool {
        self.open().any(|last| is_timed(last.state))
    }

    /// The latest entry of each session that is known not to have ended.
    pub fn open(&self) -> impl Iterator<Item = &Entry> {
        let lasts = self.ledger.accounts.values().map(|account| &account.last);
        lasts.filter(|last| last.state != State::Ended && is_known(&self.unknown, last))
    }

    /// Counts the time up to `now`. `awake` is how much of it the machine was running, if that is known.
    pub fn advance(&mut self, now: Millis, awake: Option<Millis>) {
        let from = std::mem::replace(&mut self.ledger.counted_to, now);
        let gap = awake.filter(|awake| now - from - awake > MIN_SLEEP).unwrap_or(now - from);
        let to = if (0..=MAX_GAP).contains(&gap) { from + gap } else { from };
        self.count(from, to);
        if !self.day.holds(now) {
            let ended = std::mem::replace(&mut self.day, Day::around(now));
            self.finished.extend((!ended.projects.is_empty()).then_some(ended));
            self.ledger.strips.clear();
            self.count(from, to);
        }
    }

    /// Only the part that lies in the current day.
    fn count(&mut self, from: Millis, to: Millis) {
        let (from, to) = (from.max(self.day.starts_at), to.min(self.day.ends_at));
        let Ledger { accounts, strips, .. } = &mut self.ledger;
        let is_counted = |last: &Entry| is_timed(last.state) && is_known(&self.unknown, last);
        for Account { last, .. } in accounts.values().filter(|it| from < to && is_counted(&it.last)) {
            let (working, waiting) = if is_busy(last.state) { (to - from, 0) } else { (0, to - from) };
            self.day.add(project(last), Totals { working, waiting, ..Totals::default() });
            if strips.len() < MAX_STRIPS || strips.contains_key(&last.r#ref) {
                let strip = strips.entry(last.r#ref.clone()).or_default();
                strip.label.clone_from(&last.label);
                strip.add(from, to, last.state);
            }
        }
    }

    /// Takes in a row as it is at the time last counted to. Returns whether its state has changed.
    pub fn record(&mut self, entry: &Entry) -> bool {
        let is_recorded =
            |it: &Account| entry.began.is_some_and(|at| it.has(at, entry.state, self.ledger.counted_to));
        if self.ledger.accounts.get(&entry.r#ref).is_some_and(is_recorded) {
            return false;
        }
        let is_fresh = entry.at >= seconds(self.ledger.counted_to - FRESH_FOR);
        let known = self.ledger.accounts.remove(&entry.r#ref);
        let was = known.as_ref().map(|account| account.last.state);
        let is_change = match &known {
            Some(_) if entry.began.is_some() && entry.state != State::Ended => true,
            // Two turns can end between one look and the next.
            Some(Account { last, .. }) => {
                last.state != entry.state || (entry.at > last.at && is_result(entry))
            }
            None => is_fresh || entry.state != State::Ended,
        };
        let was_in_turn = was.is_some_and(|was| was.is_mid_turn() && was != State::Compacting);
        let is_new_result = is_result(entry) && was != Some(State::Compacting) && (is_fresh || was.is_some());
        let ends_turn = is_change && !entry.state.is_mid_turn() && (was_in_turn || is_new_result);

        let is_active = !matches!(entry.state, State::Idle | State::Ended) && (is_fresh || was.is_some());
        let has_worked = is_active || known.as_ref().is_some_and(|account| account.has_worked);
        let began = entry.began.or(known.as_ref().map(|account| account.began)).unwrap_or(0);
        let figure = entry.spent_usd.or(entry.cost_usd);
        // A conversation that the board had forgotten counts from zero again.
        let is_reopened = was == Some(State::Ended) && entry.state != State::Ended;
        let counted =
            known.and_then(|account| account.last.cost_usd).filter(|it| !is_reopened || figure >= Some(*it));
        let cost = figure.filter(|figure| *figure > counted.unwrap_or(0.0));
        let cost_usd = cost.filter(|_| has_worked).map(|cost| cost - counted.unwrap_or(0.0));
        if ends_turn || cost_usd.is_some() {
            self.day.add(project(entry), Totals { turns: ends_turn.into(), cost_usd, ..Totals::default() });
        }
        let last = Entry {
            title: None,
            waiting_for: None,
            reply: None,
            cost_usd: cost.or(counted),
            ..entry.clone()
        };
        self.ledger.accounts.insert(entry.r#ref.clone(), Account { last, has_worked, began });
        if entry.state == State::Ended {
            self.forget_oldest_ended();
        }
        is_change
    }

    /// Counts what a row has spent since its last entry, so that a turn across midnight is divided.
    pub fn spend(&mut self, r#ref: &str, spent_usd: f64) -> bool {
        let Some(Account { last, has_worked: true, .. }) = self.ledger.accounts.get_mut(r#ref) else {
            return false;
        };
        let more = spent_usd - last.cost_usd.unwrap_or(0.0);
        if more > 0.0 {
            last.cost_usd = Some(spent_usd);
            self.day.add(project(last), Totals { cost_usd: Some(more), ..Totals::default() });
        }
        more > 0.0
    }

    fn forget_oldest_ended(&mut self) {
        let lasts = self.ledger.accounts.values().map(|account| &account.last);
        let ended: Vec<_> = lasts.filter(|last| last.state == State::Ended).collect();
        let oldest = ended.iter().min_by_key(|last| last.at).filter(|_| ended.len() > MAX_ENDED);
        if let Some(oldest) = oldest.map(|last| last.r#ref.clone()) {
            self.ledger.accounts.remove(&oldest);
        }
    }
}

fn is_result(entry: &Entry) -> bool {
    matches!(entry.state, State::Done | State::Error)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINUTE: Millis = 60_000;

    fn noon() -> Millis {
        Day::around(1_800_000_000_000).starts_at + 720 * MINUTE
    }

    fn change(books: &mut Books, at: Millis, state: State, cost_usd: Option<f64>) -> bool {
        books.advance(at, None);
        books.record(&Entry { at: seconds(at), r#ref: "a/1".into(), state, cost_usd, ..Entry::default() })
    }

    #[test]
    fn a_turn_is_split_into_working_and_waiting() {
        let mut books = Books::default();
        let story = [
            (0, State::Working),
            (2, State::Permission),
            (3, State::Working),
            (4, State::Done),
            (6, State::Idle),
        ];
        for (minute, state) in story {
            assert!(change(&mut books, noon() + minute * MINUTE, state, None));
        }
        assert_eq!(
            books.day.total(),
            Totals { turns: 1, working: 3 * MINUTE, waiting: MINUTE, cost_usd: None }
        );
        assert_eq!(books.ledger.strips["a/1"].spans.len(), 3);
    }

    #[test]
    fn sleep_is_not_waiting() {
        let mut books = Books::default();
        change(&mut books, noon(), State::Permission, None);
        books.advance(noon() + 120 * MINUTE, Some(20_000));
        assert_eq!(books.day.total().waiting, 20_000);
        books.advance(noon() + 240 * MINUTE, None);
        assert_eq!(books.day.total().waiting, 20_000, "no watcher ran");
        books.advance(noon(), None);
        assert_eq!(books.day.total().waiting, 20_000, "the clock was set back");
    }

    #[test]
    fn midnight_divides_a_turn() {
        let (mut books, midnight) = (Books::default(), Day::around(noon()).ends_at);
        change(&mut books, midnight - 10_000, State::Working, None);
        books.spend("a/1", 2.0);
        change(&mut books, midnight + 30_000, State::Done, Some(3.0));
        assert_eq!([&books.finished[0], &books.day].map(|day| day.total().cost_usd), [Some(2.0), Some(1.0)]);
        assert_eq!((books.finished[0].total().working, books.finished[0].total().turns), (10_000, 0));
        assert_eq!((books.day.total().working, books.day.total().turns), (30_000, 1));
    }

    #[test]
    fn only_what_was_spent_here_is_counted() {
        let mut books = Books::default();
        let story = [
            (State::Idle, 5.0),
            (State::Done, 6.0),
            (State::Working, 5.5),
            (State::Done, 6.5),
            (State::Ended, 6.5),
            (State::Working, 0.25),
        ];
        for (minute, (state, cost)) in (0..).zip(story) {
            change(&mut books, noon() + minute * MINUTE, state, Some(cost));
        }
        assert_eq!(books.day.total().cost_usd, Some(1.75));
    }
}
