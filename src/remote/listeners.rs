//! The machines that follow this one, and so raise its alerts.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::wire::{ABANDONED, Receipt};
use crate::session::{Millis, SessionId};
use crate::system::{Document, Home};

/// One that has been away for longer is not expected back.
const EXPECTED_FOR: Millis = 7 * 86_400_000;

/// By identity.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Listeners(BTreeMap<String, Listener>);

impl Document for Listeners {
    const FILE: &str = "listeners.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Listener {
    pub heard_at: Millis,
    pub pushes: bool,
}

impl Listener {
    /// Whether its link is up, and has been at some time since `at`.
    pub fn has_heard(&self, at: Millis, now: Millis) -> bool {
        self.heard_at >= at && (now - self.heard_at).abs() < ABANDONED.as_millis() as Millis
    }
}

impl Listeners {
    pub fn note(home: &Home, receipt: &Receipt, now: Millis) -> Result<()> {
        Self::update(home, |Self(known)| {
            known.retain(|identity, it| *identity != receipt.identity && now - it.heard_at < EXPECTED_FOR);
            if receipt.tells && SessionId::parse(&receipt.identity).is_some() {
                known.insert(receipt.identity.clone(), Listener { heard_at: now, pushes: receipt.pushes });
            }
            Ok(())
        })
    }

    pub fn expected(&self, now: Millis) -> impl Iterator<Item = (&str, &Listener)> {
        self.0
            .iter()
            .filter(move |(_, it)| now - it.heard_at < EXPECTED_FOR)
            .map(|(id, it)| (id.as_str(), it))
    }
}
