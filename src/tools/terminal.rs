//! Which terminal a process runs in, going by its environment.

use super::tmux;
use crate::session::{Facts, Terminal};

/// The only variables of an agent's that are kept: its environment also holds API keys.
const VARIABLES: [&str; 17] = [
    "TERM_PROGRAM",
    "__CFBundleIdentifier",
    "ITERM_SESSION_ID",
    "WEZTERM_PANE",
    "WEZTERM_UNIX_SOCKET",
    "KITTY_WINDOW_ID",
    "KITTY_LISTEN_ON",
    "WARP_FOCUS_URL",
    "ALACRITTY_WINDOW_ID",
    "CURSOR_TRACE_ID",
    "TERMINAL_EMULATOR",
    "ZED_TERM",
    "ZELLIJ_SESSION_NAME",
    "ZELLIJ_PANE_ID",
    "WINDOWID",
    "TMUX",
    "TMUX_PANE",
];
const MAX_VALUE: usize = 512;

/// Looks up one variable in some process's environment.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn identify(variable: Variables) -> Terminal {
    let usable = |value: &String| !value.is_empty() && value.len() <= MAX_VALUE;
    let vars = VARIABLES.iter().filter_map(|name| Some((name.to_string(), variable(name).filter(usable)?)));
    Terminal { vars: vars.collect() }
}

/// The terminal, host and tmux pane; nothing if the environment names none.
pub fn facts(variable: Variables) -> Facts {
    let terminal = identify(variable);
    let pane = terminal.vars.get("TMUX").zip(terminal.vars.get("TMUX_PANE"));
    Facts {
        pane: pane.and_then(|(server, pane)| tmux::parse_pane(server, pane)),
        host: host(&terminal).map(Into::into),
        terminal: (!terminal.vars.is_empty()).then_some(terminal),
        ..Facts::default()
    }
}

/// Multiplexers come first, then `TERM_PROGRAM`: an app's own variables leak into whatever it launches.
pub fn host(terminal: &Terminal) -> Option<&'static str> {
    let value = |name: &str| terminal.vars.get(name).map_or("", String::as_str);
    let has = |name: &str| terminal.vars.contains_key(name);
    let bundle = value("__CFBundleIdentifier");
    Some(match value("TERM_PROGRAM") {
        _ if has("TMUX") || has("TMUX_PANE") => "tmux",
        _ if has("ZELLIJ_SESSION_NAME") => "Zellij",
        "vscode" if bundle.contains("todesktop") || has("CURSOR_TRACE_ID") => "Cursor",
        "vscode" if bundle.contains("windsurf") => "Windsurf",
        "vscode" => "VS Code",
        "iTerm.app" => "iTerm",
        "Apple_Terminal" => "Terminal",
        "ghostty" => "Ghostty",
        "WezTerm" => "WezTerm",
        "WarpTerminal" => "Warp",
        "zed" => "Zed",
        _ if value("TERMINAL_EMULATOR").starts_with("JetBrains") => "JetBrains",
        _ if has("KITTY_WINDOW_ID") => "kitty",
        _ if has("ALACRITTY_WINDOW_ID") => "Alacritty",
        _ if has("ZED_TERM") => "Zed",
        _ => return None,
    })
}
