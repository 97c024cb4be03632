use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::session::{Millis, State, text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Alerts {
    /// Whether to alert at all.
    pub enabled: bool,
    /// Show a desktop notification: through SwiftBar, else `osascript`, else `notify-send`.
    pub desktop: bool,
    /// Show a message on attached tmux clients.
    pub tmux: bool,
    /// Play sounds.
    pub sound: bool,
    /// A program and its arguments, given each alert as JSON.
    pub command: Vec<String>,
    /// Send the `limit` and `available` alerts about plan usage.
    pub usage: bool,
    /// How long without input means that you are away, so that no pane is in view; `"off"` for never.
    pub away_after: Interval,
    /// Alerts on your phone.
    pub push: Push,
    /// How often to alert again while a session stays in each state.
    pub remind: Remind,
    /// The sound for each occasion: a name from `burgee alerts sound list`, a file, or `"none"`.
    pub sounds: Sounds,
}

impl Default for Alerts {
    fn default() -> Self {
        Self {
            enabled: true,
            desktop: true,
            tmux: true,
            sound: true,
            command: Vec::new(),
            usage: true,
            away_after: Interval::minutes(2),
            push: Push::default(),
            remind: Remind::default(),
            sounds: Sounds::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Remind {
    /// While a permission prompt waits: `"5m"`, `"1h"`, a number of minutes, or `"off"`.
    pub permission: Interval,
    /// While a question waits.
    pub question: Interval,
    /// While a failed turn is unseen.
    pub error: Interval,
    /// While a finished turn is unseen.
    pub done: Interval,
}

impl Default for Remind {
    fn default() -> Self {
        let blocked = Interval::minutes(5);
        Self { permission: blocked, question: blocked, error: blocked, done: Interval::OFF }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Push {
    /// The address of an ntfy topic or a webhook.
    pub url: String,
    /// `away` or `always`.
    pub when: PushWhen,
    /// Send only the session's label and its state.
    pub private: bool,
    /// `ntfy`, `json` for a webhook, or `auto` to go by the address.
    pub format: PushFormat,
}

impl Default for Push {
    fn default() -> Self {
        Self { url: String::new(), when: PushWhen::Away, private: true, format: PushFormat::Auto }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PushWhen {
    Away,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PushFormat {
    Auto,
    Ntfy,
    Json,
}

impl Remind {
    pub const STATES: [State; 4] = [State::Permission, State::Question, State::Error, State::Done];

    pub fn of(&self, state: State) -> Interval {
        match state {
            State::Permission => self.permission,
            State::Question => self.question,
            State::Error => self.error,
            State::Done => self.done,
            _ => Interval::OFF,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sounds {
    /// When a session needs you.
    pub needs_you: String,
    /// When a session finishes.
    pub done: String,
    /// For those about plan usage.
    pub usage: String,
}

impl Default for Sounds {
    fn default() -> Self {
        Self { needs_you: "rise".into(), done: "settle".into(), usage: "settle".into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Answers {
    /// Let `burgee allow`, `deny`, `answer` and `reply` speak to agents. Any program that runs as you can then
    /// approve a call or send a prompt.
    pub enabled: bool,
}

/// A length of time as a person types it, in whole seconds; zero is "off".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval(u32);

impl Interval {
    pub const OFF: Self = Self(0);
    const MAX_SECONDS: f64 = 30.0 * 86_400.0;

    pub const fn seconds(seconds: u32) -> Self {
        Self(seconds)
    }

    pub const fn minutes(minutes: u32) -> Self {
        Self(minutes * 60)
    }

    pub fn millis(self) -> Option<Millis> {
        (self != Self::OFF).then(|| Millis::from(self.0) * 1000)
    }
}

impl FromStr for Interval {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let word = typed.trim().to_lowercase();
        let spelled = || {
            let days_of_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
            word.parse::<jiff::Span>().ok()?.total((jiff::Unit::Second, days_of_24_hours)).ok()
        };
        let seconds = match word.as_str() {
            "off" | "never" | "none" | "false" => Some(0.0),
            _ => word.parse().ok().map(|minutes: f64| minutes * 60.0).or_else(spelled),
        };
        match seconds.filter(|seconds| (0.0..=Self::MAX_SECONDS).contains(seconds)) {
            Some(seconds) => Ok(Self(seconds.ceil() as u32)),
            None => Err(format!(
                "'{}' is not a length of time up to 30 days; write 90s, 5m, 1h, a number of minutes, or off",
                text::sanitize(typed, text::NAME).unwrap_or_default()
            )),
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            0 => f.write_str("off"),
            seconds if seconds % 3600 == 0 => write!(f, "{}h", seconds / 3600),
            seconds if seconds % 60 == 0 => write!(f, "{}m", seconds / 60),
            seconds => write!(f, "{seconds}s"),
        }
    }
}

impl Serialize for Interval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Interval {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse).map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Interval {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Interval".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "number", "boolean"]})
    }
}
