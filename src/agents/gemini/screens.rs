//! The dialogs that only its screen shows.

use crate::agents::screen::Screens;
use crate::session::AskKind;

pub const SCREENS: Screens = Screens {
    start_signs: &["."],
    dialogs: &[
        "Do you trust the files in this folder?",
        "Do you trust the following folders",
        "How would you like to authenticate",
        "Enter Gemini API Key",
        "Press R to restart",
        "Account Suspended",
        "Further action is required",
        "Usage limit reached for",
        "experiencing high demand",
        "you don't have access to",
        "is not available in region",
        "A potential loop was detected",
        "New Agents Discovered",
        "Do you want to connect",
        "accept and load these policies?",
        "Admin settings have changed",
        "Workspace trust has changed",
        "Do you want to continue?",
    ],
    in_session: true,
    prompt: &["Type your message", "? for shortcuts", "(esc to cancel"],
    // With no event, this is a command that has waited half a minute for input.
    asking: Some(('✋', AskKind::Question)),
    busy: &['✦', '⏲'],
    ready: Some('◇'),
    title_answers: true,
    ..Screens::NONE
};
