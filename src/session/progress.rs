//! How far along a session is: its plan and its loop.

use serde::{Deserialize, Serialize};

use super::{Millis, seconds};

const MAX_STEPS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub id: String,
    pub text: String,
    pub status: StepStatus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
}

impl StepStatus {
    pub fn parse(name: &str) -> Option<Self> {
        match name {
            "pending" => Some(Self::Pending),
            "in_progress" => Some(Self::InProgress),
            "completed" => Some(Self::Completed),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanChange {
    Replace(Vec<Step>),
    /// Edits a step, or adds it when its text is given.
    Put {
        id: String,
        text: Option<String>,
        status: Option<StepStatus>,
    },
    Remove {
        id: String,
    },
}

impl PlanChange {
    pub(super) fn apply(self, plan: &mut Vec<Step>) {
        match self {
            Self::Replace(steps) => *plan = steps,
            Self::Remove { id } => plan.retain(|step| step.id != id),
            Self::Put { id, text, status } => match plan.iter_mut().find(|step| step.id == id) {
                Some(step) => {
                    step.status = status.unwrap_or(step.status);
                    if let Some(text) = text {
                        step.text = text;
                    }
                }
                None => plan.extend(text.map(|text| Step { id, text, status: status.unwrap_or_default() })),
            },
        }
        plan.drain(..plan.len().saturating_sub(MAX_STEPS));
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Schedule {
    /// Seconds between runs.
    pub every: Option<i64>,
    pub next_at: Option<Millis>,
    /// It runs again by itself; otherwise each cycle must ask for the next.
    pub recurring: bool,
    /// The prompt that a cycle submits.
    pub prompt: Option<String>,
    /// The prompts of the session's other loops.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_loops: Vec<String>,
    /// The prompts that are scheduled to run only once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reminders: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    pub cycle: u32,
    pub schedule: Schedule,
    /// When the latest cycle began, and the seconds since the one before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    began_at: Option<Millis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    measured: Option<i64>,
}

impl Loop {
    pub(super) fn rescheduled(before: Option<Self>, schedule: Schedule, at: Millis) -> Self {
        let Some(Self { cycle, schedule: old, began_at, measured }) = before else {
            return Self { cycle: 1, schedule, began_at: Some(at), measured: None };
        };
        let schedule = Schedule {
            every: schedule.every.or(old.every),
            next_at: schedule.next_at.or(old.next_at),
            prompt: schedule.prompt.or(old.prompt),
            ..schedule
        };
        Self { cycle, schedule, began_at, measured }
    }

    /// Seconds between runs, as stated or else as measured.
    pub fn every(&self) -> Option<i64> {
        // A calendar's gaps are uneven, so the last says nothing of the next.
        self.schedule.every.or(self.measured.filter(|_| !self.schedule.recurring))
    }

    pub(super) fn begin_cycle(&mut self, at: Millis) {
        self.cycle = self.cycle.saturating_add(1);
        self.measured = self.began_at.replace(at).map(|before| seconds(at - before)).filter(|gap| *gap > 0);
        let every = self.schedule.every.filter(|_| self.schedule.recurring);
        self.schedule.next_at = every.map(|every| at.saturating_add(every.saturating_mul(1000)));
    }

    pub(super) fn has_next_cycle(&self) -> bool {
        self.schedule.recurring || self.schedule.next_at.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_self_paced_loop_that_states_no_cadence_shows_the_measured_one() {
        let mut repeat = Loop::rescheduled(None, Schedule::default(), 1000);
        assert_eq!(repeat.every(), None);
        repeat.begin_cycle(91_000);
        assert_eq!(Loop::rescheduled(Some(repeat), Schedule::default(), 95_000).every(), Some(90));
    }
}
