//! How full a session's context is, on one scale whichever source spoke last.
//!
//! An agent's own percentage may be of less than its window, such as the size at which it compacts, while a
//! transcript only counts tokens. So the scale is learnt from the one and applied to the other.

use serde::{Deserialize, Serialize};

use super::{Millis, is_default};

/// A status line that has missed a reply for this long is no longer running.
const STATED_PERCENT_LASTS: Millis = 60_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Context {
    pub tokens: Option<u64>,
    pub window: Option<u64>,
    pub stated: Option<(f64, Millis)>,
    #[serde(skip_serializing_if = "is_default")]
    scale: Option<Scale>,
    /// The agent will state a percentage after its next reply, so none is made up meanwhile.
    #[serde(skip_serializing_if = "is_default")]
    awaited: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Scale {
    /// The tokens that the agent calls 100%.
    full: u64,
    /// How many were in use when it said so.
    tokens: u64,
}

impl Context {
    pub(super) fn set_tokens(&mut self, tokens: Option<u64>, at: Millis) {
        let shrank = tokens.unwrap_or(0) < self.tokens.unwrap_or(0);
        let can_tell = shrank || self.scale.is_some() && tokens != self.tokens;
        self.stated
            .take_if(|(_, stated_at)| at > *stated_at + if can_tell { 0 } else { STATED_PERCENT_LASTS });
        // A second reply with no word of the first: none is coming.
        self.awaited &= self.tokens.is_none() || tokens == self.tokens;
        self.tokens = tokens;
    }

    pub(super) fn set_window(&mut self, window: u64) {
        if self.window.replace(window).is_some_and(|before| before != window) {
            self.scale = None;
        }
    }

    /// Counts only while no window is known that the tokens fit in.
    pub(super) fn guess_window(&mut self, window: u64) {
        if self.window.is_none_or(|known| self.tokens > Some(known)) {
            self.set_window(window);
        }
    }

    pub(super) fn state(&mut self, percent: Option<f64>, at: Millis) {
        (self.stated, self.awaited) = (percent.map(|percent| (percent, at)), percent.is_none());
        let Some((percent, tokens)) = percent.filter(|percent| *percent > 0.0).zip(self.tokens) else {
            return;
        };
        let whole = self.window.filter(|window| (share(tokens, *window) - percent).abs() < 1.0);
        match (whole, self.scale) {
            // A resumed conversation is stated against the whole window until its next reply.
            (Some(window), Some(known)) if known.full < window && tokens <= known.tokens => {
                self.stated = None
            }
            (Some(full), _) => self.scale = Some(Scale { full, tokens }),
            (None, _) => self.scale = Some(Scale { full: (tokens as f64 * 100.0 / percent) as u64, tokens }),
        }
    }

    /// On the agent's own scale where that is known, else the share of the whole window.
    pub fn percent(&self) -> Option<u64> {
        let full = self.scale.map(|scale| scale.full).or(self.window.filter(|_| !self.awaited));
        let counted = || Some(share(self.tokens?, full.filter(|full| *full > 0)?));
        self.stated.map(|(percent, _)| percent).or_else(counted).map(|percent| percent.round() as u64)
    }
}

fn share(tokens: u64, full: u64) -> f64 {
    tokens.min(full) as f64 * 100.0 / full as f64
}
