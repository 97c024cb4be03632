//! The dialogs that only its screen shows.

use crate::agents::screen::Screens;
use crate::session::AskKind;

pub const SCREENS: Screens = Screens {
    start_signs: &[".", "sessions"],
    dialogs: &[
        "Do you trust this folder?",
        "Connect a Provider",
        "Settings file corrupted",
        "Welcome back!",
        "Built-in Provider Update",
        "A potential loop was detected",
        "A custom command wants to run",
        "Untrusted MCP server",
        "Do you want to connect",
        "Workspace trust has changed",
    ],
    in_session: true,
    prompt: &["Type your message", "shift + tab to cycle", "· esc to cancel)", "? for shortcuts"],
    asking: Some(('✳', AskKind::Permission)),
    busy: &['◐'],
    current_request: Some('←'),
    ..Screens::NONE
};
