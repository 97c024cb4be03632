//! Alert settings and snoozes as templates see them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sound::Sound;

use super::Row;
use crate::config::alerts::{self as config, Interval, Remind};
use crate::session::{Millis, State, seconds};
use crate::store::silences::Silences;
use crate::tools::sound::{self, Cue};
use crate::view::Snapshot;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AlertSettings {
    /// Whether `[alerts] enabled` is on.
    pub enabled: bool,
    /// Whether everything is muted, until `burgee alerts unmute`.
    pub muted: bool,
    /// When a snooze of everything ends.
    pub snoozed_until: Option<i64>,
    /// How often each state is reminded of.
    pub reminders: Vec<Reminder>,
    /// Intervals to offer, as `burgee alerts remind` takes them.
    pub intervals: Vec<String>,
    /// The sound for each occasion, where no session or folder has its own.
    pub cues: Vec<CueSound>,
    /// Each folder's own sound, by folder id: an id, `none`, or `file` for a path.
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
    /// The occasion, as `burgee alerts sound set --when` takes it: `needs_you`, `done` or `usage`.
    pub when: String,
    /// The occasion in words.
    pub label: String,
    /// The id of its sound, `none`, or `file` for a path.
    pub sound: String,
}

impl AlertSettings {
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

pub(super) fn settings(Snapshot { config, saved, .. }: &Snapshot, now: Millis) -> AlertSettings {
    let folder_sounds = saved
        .silences
        .folder_sounds
        .iter()
        .filter_map(|(folder_id, sounds)| Some((folder_id.clone(), sound::id(sounds.values().next()?))));
    AlertSettings {
        folder_sounds: folder_sounds.collect(),
        muted: saved.silences.everything.muted,
        snoozed_until: saved.silences.everything.snooze_end(now).map(seconds),
        ..AlertSettings::of(&config.alerts, saved.sounds.clone())
    }
}

pub(super) fn mark(row: &mut Row, silences: &Silences, now: Millis) {
    let Some(own) = silences.of(&row.r#ref) else { return };
    row.muted = own.quiet.muted;
    row.snoozed = own.quiet.snooze_end(now).is_some() || own.snoozes_wait_of(row.state, row.since);
    row.snoozed_until = own.quiet.snooze_end(now).map(seconds);
    row.sound = own.sounds.values().next().map(|choice| sound::id(choice));
}
