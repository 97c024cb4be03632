//! The occasions for a sound, and the choice of none.

use serde::{Deserialize, Serialize};

use super::alerts::Sounds;

pub const SILENCE: &str = "none";

/// An occasion that has a sound of its own, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Cue {
    NeedsYou,
    Done,
    Usage,
}

impl Cue {
    pub const ALL: [Self; 3] = [Self::NeedsYou, Self::Done, Self::Usage];

    pub fn name(self) -> &'static str {
        match self {
            Self::NeedsYou => "needs_you",
            Self::Done => "done",
            Self::Usage => "usage",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::NeedsYou => "Needs you",
            Self::Done => "Finished",
            Self::Usage => "Plan limits",
        }
    }

    pub fn configured(self, sounds: &Sounds) -> &str {
        match self {
            Self::NeedsYou => &sounds.needs_you,
            Self::Done => &sounds.done,
            Self::Usage => &sounds.usage,
        }
    }
}

pub fn is_silence(choice: &str) -> bool {
    [SILENCE, "off", "silent", "silence", ""].iter().any(|word| choice.trim().eq_ignore_ascii_case(word))
}
