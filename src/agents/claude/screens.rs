//! The dialogs that only its screen shows.

use crate::agents::screen::Screens;

pub const SCREENS: Screens = Screens {
    start_signs: &["sessions"],
    // Its registry tells of every later one.
    dialogs: &[
        "Trust this folder?",
        "Quick safety check",
        "Do you trust the files",
        "new MCP servers found",
        "New MCP server found",
        "Do you want to use this API key?",
        "Select login method",
        "Choose the text style",
        "Paste code here",
        "running in Bypass Permissions mode",
        "Allow external CLAUDE.md",
        "Settings Warning",
        "Settings Error",
        "Managed settings require approval",
    ],
    prompt: &["? for shortcuts", "esc to interrupt", "shift+tab to cycle"],
    endings: &["Syntax theme", "Paste code here"],
    ..Screens::NONE
};
