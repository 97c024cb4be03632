//! Which alerts a view calls for, given what has been told already.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::limits::Marks;
use crate::config::alerts::Alerts;
use crate::session::rows::{self, Transition};
use crate::session::{Board, Millis, State, seconds};
use crate::system::Document;
use crate::view::alert::Alert;
use crate::view::{Row, View};

/// A state that lasts less than this is never announced.
const SETTLES: Millis = 2000;
/// Sources that must connect first report the sessions that they find within this of start-up.
const DISCOVERY: Millis = 2000;

/// The alerts already sent, kept so that a restart sends nothing twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SentAlerts {
    /// By `ref`.
    waits: BTreeMap<String, Wait>,
    limits: Marks,
}

impl Document for SentAlerts {
    const FILE: &str = "told.json";
    const VERSION: u32 = 1;
}

/// One stay of a session in a state that is worth an alert.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Wait {
    state: State,
    /// The row's, in seconds and by its own machine's clock.
    since: i64,
    stage: Stage,
    /// The time of the latest transition into it, which tells two waits within one `since` apart.
    #[serde(default)]
    began: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    /// Noticed at this time, and announced if it lasts.
    Settling(Millis),
    /// Reminders count from this time.
    Known(Millis),
    /// It gets neither an alert nor a reminder.
    Ignored,
}

#[derive(Default)]
pub struct Decision<'a> {
    /// Those that need the user come first.
    pub alerts: Vec<(Alert, Option<&'a Row>)>,
    /// When to decide again even if the view stays the same; `None` with nothing to remind of.
    pub again_at: Option<Millis>,
}

impl Decision<'_> {
    fn look_again_at(&mut self, at: Millis) {
        self.again_at = Some(self.again_at.map_or(at, |sooner| sooner.min(at)));
    }
}

pub struct Decider {
    pub sent: SentAlerts,
    started_at: Option<Millis>,
    news_since: Option<Millis>,
    /// The sessions met so far, while discovery lasts.
    met: BTreeSet<String>,
    /// By `ref`, the time of the latest transition since the last decision.
    transitions: BTreeMap<String, Millis>,
}

impl Decider {
    pub fn new(sent: SentAlerts) -> Self {
        Self { sent, started_at: None, news_since: None, met: BTreeSet::new(), transitions: BTreeMap::new() }
    }

    /// What hooks have reported since this time is news, although it came before the first decision.
    pub fn with_news_since(self, news_since: Option<Millis>) -> Self {
        Self { news_since, ..self }
    }

    pub fn take(&mut self, transitions: Vec<Transition>) {
        self.transitions.extend(transitions.into_iter().filter_map(|it| Some((it.row.r#ref, it.at?))));
    }

    pub fn decide<'a>(
        &mut self,
        view: &'a View,
        board: &Board,
        config: &Alerts,
        now: Millis,
    ) -> Decision<'a> {
        let first = self.started_at.is_none();
        let started_at = self.started_at.map_or(now, |at| at.min(now));
        self.started_at = Some(started_at);
        let everything = &view.alerts;
        let audible = config.enabled && !everything.muted && everything.snoozed_until.is_none();
        let mut decision = Decision::default();
        let transitions = std::mem::take(&mut self.transitions);
        let mut before = std::mem::take(&mut self.sent.waits);
        for row in &view.sessions {
            let key = row.r#ref.clone();
            let discovered = now < started_at + DISCOVERY
                && self.met.insert(key.clone())
                && !row.died
                && row.session_on(board).is_none_or(|session| session.hooked_at().is_none());
            // After a /compact that is cancelled, the old result shows again. It is news only if it was never told.
            let is_told =
                |wait: &Wait| wait.state == State::Done && !matches!(wait.stage, Stage::Settling(_));
            if row.state == State::Compacting && before.get(&key).is_some_and(is_told) {
                self.sent.waits.insert(
                    key,
                    Wait { state: State::Done, since: i64::MAX, stage: Stage::Ignored, began: None },
                );
                continue;
            }
            let Some(kind) = row.alert_kind() else { continue };
            // Setting the clock back makes `since` earlier, which is still the same wait.
            let same =
                before.remove(&key).filter(|wait| wait.state == row.state && row.own_since() <= wait.since);
            let is_news = match self.news_since {
                Some(since) => row.since >= seconds(since.min(now)),
                None => !first && row.since >= seconds(started_at),
            };
            let began = transitions.get(&key).copied().max(same.and_then(|wait| wait.began));
            let stage = match same {
                Some(wait) if wait.began.is_some() && began > wait.began => Stage::Settling(now),
                Some(wait) => wait.stage,
                None if row.unread => Stage::Known(now),
                // Its own machine has left the telling to this one, however long ago that was.
                None if row.machine.is_some() && (is_news || row.needs_you) => Stage::Settling(now),
                None if is_news && !discovered => Stage::Settling(now),
                None if row.needs_you => Stage::Known(now),
                None => Stage::Ignored,
            };
            let audible = audible && !row.muted && !row.snoozed;
            let (stage, reminder) = stage.advance(row, config, audible, now, &mut decision);
            if let Some(reminder) = reminder {
                decision.alerts.push((Alert { kind, reminder, limit: None }, Some(row)));
            }
            self.sent.waits.insert(key, Wait { state: row.state, since: row.own_since(), stage, began });
        }
        // What was told of a machine that is out of reach is not told again on its return.
        let is_lost =
            |name: &str| view.machines.iter().any(|machine| machine.name == name && !machine.online);
        self.sent
            .waits
            .extend(before.into_iter().filter(|(key, _)| rows::machine_of(key).is_some_and(is_lost)));

        let wanted = config.usage && audible;
        let about_limits = self.sent.limits.update(&view.usage, seconds(now));
        if wanted && !first {
            decision.alerts.extend(about_limits.into_iter().map(|alert| (alert, None)));
        }
        let reset = self.sent.limits.next_reset().filter(|_| wanted);
        reset.into_iter().for_each(|at| decision.look_again_at(after_second(at)));
        decision.alerts.sort_by_key(|(alert, _)| alert.kind.cue());
        decision
    }
}

impl Stage {
    /// The next stage and, if an alert is due, whether it is a reminder.
    fn advance(
        self,
        row: &Row,
        config: &Alerts,
        audible: bool,
        now: Millis,
        decision: &mut Decision,
    ) -> (Self, Option<bool>) {
        let every = config.remind.of(row.state).millis().filter(|_| audible && row.continues.is_none());
        let (at, alert) = match self {
            Self::Settling(noticed) if now < noticed + SETTLES => {
                decision.look_again_at(noticed.min(now) + SETTLES);
                return (Self::Settling(noticed.min(now)), None);
            }
            Self::Ignored => return (self, None),
            _ if row.state == State::Done && !has_really_finished(row) => return (Self::Ignored, None),
            Self::Settling(_) => (now, audible.then_some(false)),
            Self::Known(at) if every.is_some_and(|every| now >= at + every) => (now, Some(true)),
            Self::Known(at) => (at.min(now), None),
        };
        if let Some(every) = every {
            decision.look_again_at(at + every);
        }
        (Self::Known(at), alert)
    }
}

fn has_really_finished(row: &Row) -> bool {
    match &row.bead {
        Some(bead) => bead.awaits_merge,
        None => !row.routine && row.subagents == 0 && !row.unattended,
    }
}

/// The view's times are rounded down, so this is the first moment that is surely past one.
fn after_second(second: i64) -> Millis {
    second.saturating_add(1).saturating_mul(1000)
}

#[cfg(test)]
mod tests;
