//! Keeps a few descriptors in reserve. When the rest run out, the loop gives up its watches and looks each second.

use std::fs::File;

use crate::session::Millis;
use crate::system::descriptors;

/// Enough to read a file and run a program at the same time.
const NEEDED: usize = 8;
const RESERVE: usize = 16;
const CLOSING_TAKES: Millis = 500;
const RETRY_AFTER: Millis = 30_000;

pub struct Headroom {
    reserve: Option<Vec<File>>,
    short_since: Option<Millis>,
}

impl Headroom {
    pub fn new() -> Self {
        descriptors::raise_limit();
        Self { reserve: None, short_since: None }
    }

    /// Whether there are too few descriptors to watch this many sessions.
    pub fn is_short(&mut self, sessions: usize, now: Millis) -> bool {
        if self.short_since.is_some_and(|since| (now - since).abs() < RETRY_AFTER) {
            return true;
        }
        let wanted = if self.short_since.is_some() { NEEDED + 3 * sessions } else { NEEDED };
        self.reserve = self.reserve.take().or_else(|| descriptors::hold(RESERVE));
        let has_room = self.reserve.is_some() && descriptors::hold(wanted).is_some();
        if !has_room {
            self.reserve = None;
            descriptors::raise_limit();
        }
        self.short_since = (!has_room).then_some(now);
        !has_room
    }

    pub fn was_short(&self) -> bool {
        self.short_since.is_some()
    }

    /// Not even giving everything up has helped. The watches take a moment to close.
    pub fn is_exhausted(&self, now: Millis) -> bool {
        self.short_since.is_some_and(|since| now - since > CLOSING_TAKES) && descriptors::hold(2).is_none()
    }
}
