//! The dialogs that only its screen shows.

use crate::agents::screen::Screens;

pub const SCREENS: Screens = Screens {
    start_signs: &["tmp/arg0", ".tmp"],
    dialogs: &[
        "Trust this folder?",
        "Do you trust the contents",
        "Hooks need review",
        "Choose how you want to use Codex",
        "Sign in with ChatGPT to use Codex",
        "Finish signing in",
        "Update available!",
        "Try new model",
        "Choose working directory",
        "Working directory · ",
        // An MCP server's form, without the shared server.
        "Server: ",
    ],
    in_session: true,
    prompt: &["for shortcuts", "esc to interrupt", "Ask Codex to do anything", "context left"],
    ..Screens::NONE
};
