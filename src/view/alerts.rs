//! Alert settings, snoozes and answerable prompts as templates see them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::View;
use crate::alerts::sound::{self, Cue};
use crate::alerts::{Alert, Choices};
use crate::answers;
use crate::config::alerts::{self as config, Interval, Remind};
use crate::fleet::Fleet;
use crate::session::{Millis, Problem, State, seconds};
use crate::store::Document;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Overall {
    /// How you are told, and what else can be chosen.
    pub alerts: Settings,
    /// What is being announced. Null in every template but `alert`, whose `sessions` holds the one concerned.
    pub alert: Option<Alert>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// Whether `[alerts] enabled` is on.
    pub enabled: bool,
    /// Whether everything is muted, until `burgee unmute`.
    pub muted: bool,
    /// When a snooze of everything ends, in Unix seconds.
    pub snoozed_until: Option<i64>,
    /// How often each state is reminded of.
    pub reminders: Vec<Reminder>,
    /// Intervals to offer, as `burgee remind` takes them.
    pub intervals: Vec<String>,
    /// The sound for each occasion, where no session or folder has its own.
    pub cues: Vec<CueSound>,
    /// By folder id, the sound of each folder that has its own: an id, `none`, or `file` for a path.
    pub folder_sounds: BTreeMap<String, String>,
    /// Sounds to offer; none when `[alerts] sound` is off.
    pub sounds: Vec<Sound>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reminder {
    /// `permission`, `question`, `error` or `done`.
    pub state: State,
    /// The interval, such as `5m`, or `off`.
    pub every: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CueSound {
    /// The occasion, as `burgee sound set --when` takes it: `needs_you`, `done` or `usage`.
    pub when: String,
    /// The occasion in words.
    pub label: String,
    /// The id of its sound, `none`, or `file` for a path.
    pub sound: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sound {
    /// What to pass to `burgee sound`. Safe to use in an action.
    pub id: String,
    /// Its name.
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PerSession {
    /// Whether its alerts are muted, until `burgee unmute`.
    pub muted: bool,
    /// Whether its alerts are snoozed.
    pub snoozed: bool,
    /// When that snooze ends, in Unix seconds; null if it lasts until the state changes.
    pub snoozed_until: Option<i64>,
    /// The id of its own sound, `none`, or `file` for a path; null if it has not been given one.
    pub sound: Option<String>,
}

impl Settings {
    /// What follows from the config alone.
    pub fn of(config: &config::Alerts, sounds: Vec<Sound>) -> Self {
        let reminder = |state| Reminder { state, every: config.remind.of(state).to_string() };
        let cue_sound = |cue: Cue| CueSound {
            when: cue.name().into(),
            label: cue.label().into(),
            sound: sound::id(cue.configured(&config.sounds)),
        };
        Self {
            enabled: config.enabled,
            reminders: Remind::STATES.map(reminder).into(),
            intervals: [0, 1, 2, 5, 10, 15, 30, 60].map(|every| Interval::minutes(every).to_string()).into(),
            cues: Cue::ALL.map(cue_sound).into(),
            sounds,
            ..Self::default()
        }
    }
}

pub(super) fn describe(view: &mut View, fleet: &Fleet, now: Millis) {
    let Fleet { home, config, board, .. } = fleet;
    let choices = Choices::load(home).unwrap_or_else(|error| {
        view.problems.push(Problem::new("state", error));
        Choices::default()
    });
    let sounds = if config.alerts.sound { sound::offered(home) } else { Vec::new() };
    for cue in Cue::ALL.into_iter().filter(|_| config.alerts.sound) {
        let choice = cue.configured(&config.alerts.sounds);
        let is_known = sound::is_silence(choice) || sounds.iter().any(|sound| sound.id == sound::id(choice));
        if !is_known && let Err(error) = sound::locate(home, choice) {
            view.problems.push(Problem::new("config", format!("alerts.sounds.{}: {error}", cue.name())));
        }
    }
    let folder_sounds = choices
        .folder_sounds
        .iter()
        .filter_map(|(folder_id, sounds)| Some((folder_id.clone(), sound::id(sounds.values().next()?))));
    view.alerts.alerts = Settings {
        folder_sounds: folder_sounds.collect(),
        muted: choices.everything.muted,
        snoozed_until: choices.everything.snooze_end(now).map(seconds),
        ..Settings::of(&config.alerts, sounds)
    };
    for row in &mut view.sessions {
        if let Some(own) = choices.of(row) {
            row.alerts = PerSession {
                muted: own.quiet.muted,
                snoozed: own.quiet.snooze_end(now).is_some() || own.snoozes_wait_of(row),
                snoozed_until: own.quiet.snooze_end(now).map(seconds),
                sound: own.sounds.values().next().map(|choice| sound::id(choice)),
            };
        }
        if row.state == State::Permission && config.answers.enabled {
            row.request = row.key().and_then(|key| answers::request_of(home, board.get(&key)?));
        }
    }
}
