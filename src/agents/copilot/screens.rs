//! The dialogs that only its screen shows.

use crate::agents::screen::Screens;

pub const SCREENS: Screens = Screens {
    start_signs: &["logs"],
    dialogs: &[
        "Do you trust the files in this folder?",
        "needs information.",
        "Session limit reached",
        "Autopilot credit limit reached",
        "Switch to auto mode?",
        "Session in use",
        "MCP recovery required",
        "Approve inference request?",
        "Review inference response",
        "Enable autopilot mode",
        "Do you want to remember screen reader mode",
        "Would you like to add this key binding",
    ],
    in_session: true,
    prompt: &["/ commands", "esc interrupt", "esc edit prompt"],
    ..Screens::NONE
};
