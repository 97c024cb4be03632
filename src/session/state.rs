use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a session is doing, in display order.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Permission,
    Question,
    Error,
    Working,
    Compacting,
    Done,
    #[default]
    Idle,
    Ended,
}

impl State {
    pub const ALL: [Self; 8] = [
        Self::Permission,
        Self::Question,
        Self::Error,
        Self::Working,
        Self::Compacting,
        Self::Done,
        Self::Idle,
        Self::Ended,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Permission => "permission",
            Self::Question => "question",
            Self::Error => "error",
            Self::Working => "working",
            Self::Compacting => "compacting",
            Self::Done => "done",
            Self::Idle => "idle",
            Self::Ended => "ended",
        }
    }

    pub fn needs_you(self) -> bool {
        matches!(self, Self::Permission | Self::Question | Self::Error)
    }

    /// A turn is under way, whether running or stopped at a dialog.
    pub fn is_mid_turn(self) -> bool {
        matches!(self, Self::Permission | Self::Question | Self::Working | Self::Compacting)
    }
}
