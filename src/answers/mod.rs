//! Answering a permission prompt from outside the terminal.

use crate::session::Event;
use crate::store::Home;
use crate::system::json::Payload;

pub struct Offer;

/// Called by the hook for Claude Code's PermissionRequest, before `event` is spooled.
pub fn offer(_home: &Home, _payload: &Payload, _event: &mut Event) -> Option<Offer> {
    None
}

impl Offer {
    /// Called once the event is spooled.
    pub fn wait(self, _home: &Home) {}
}
