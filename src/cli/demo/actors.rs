//! The made-up agents.

use serde_json::{Value, json};

use crate::session::seconds;
use crate::system::clock;

pub struct Actor {
    pub agent: &'static str,
    pub id: &'static str,
    pub project: &'static str,
    pub branch: &'static str,
    pub terminal: &'static str,
}

pub const API: Actor =
    Actor { agent: "claude", id: "a1f4c2", project: "api", branch: "fix-login", terminal: "iTerm.app" };
pub const DOCS: Actor =
    Actor { agent: "claude", id: "d07b9e", project: "docs", branch: "main", terminal: "ghostty" };
pub const SHOP: Actor =
    Actor { agent: "codex", id: "c5e83d", project: "shop", branch: "checkout", terminal: "" };
/// The session whose status line is shown.
pub const WEB: Actor =
    Actor { agent: "claude", id: "b92d71", project: "web", branch: "dark-mode", terminal: "vscode" };

/// What Claude Code would give the status line after this many hooks.
pub fn status_line_input(hooks: u32) -> Value {
    let resets_at = seconds(clock::now()) / 3600 * 3600 + 10_800;
    json!({
        "model": {"display_name": "Opus 5.6"},
        "cost": {"total_cost_usd": f64::from(hooks) * 0.09, "total_lines_added": hooks * 7, "total_lines_removed": hooks},
        "context_window": {"used_percentage": hooks * 2},
        "rate_limits": {"five_hour": {"used_percentage": 20 + hooks, "resets_at": resets_at}},
    })
}
