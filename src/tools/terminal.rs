//! Which terminal a process runs in, going by its environment.

use std::path::Path;

use super::tmux::{self, servers};
use crate::session::{Facts, Pane, Terminal};
use crate::system::{Home, process};

/// The only variables of an agent's that are kept: its environment also holds API keys.
const VARIABLES: [&str; 25] = [
    "TERM_PROGRAM",
    BUNDLE,
    "ITERM_SESSION_ID",
    "WEZTERM_PANE",
    "WEZTERM_UNIX_SOCKET",
    "KITTY_WINDOW_ID",
    "KITTY_LISTEN_ON",
    "KITTY_PID",
    "WARP_FOCUS_URL",
    "ALACRITTY_WINDOW_ID",
    "ALACRITTY_SOCKET",
    "CMUX_WORKSPACE_ID",
    "CMUX_SURFACE_ID",
    "CMUX_SOCKET_PATH",
    "HERDR_PANE_ID",
    "HERDR_TAB_ID",
    "HERDR_SOCKET_PATH",
    "CURSOR_TRACE_ID",
    "TERMINAL_EMULATOR",
    "ZED_TERM",
    "ZELLIJ_SESSION_NAME",
    "ZELLIJ_PANE_ID",
    "WINDOWID",
    "TMUX",
    "TMUX_PANE",
];
pub const BUNDLE: &str = "__CFBundleIdentifier";
/// What a click in the menu starts inherits this, and it names no terminal.
const SWIFTBAR: &str = "com.ameba.SwiftBar";
/// The applications that can find a tab by its device: how a process of each is named, and its `TERM_PROGRAM`.
const BY_PROCESS: [(&str, &str); 3] =
    [("iTerm", "iTerm.app"), ("Terminal", "Apple_Terminal"), ("ghostty", "ghostty")];
const MAX_VALUE: usize = 512;

/// Looks up one variable in some process's environment.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub fn identify(variable: Variables) -> Terminal {
    let usable = |value: &String| !value.is_empty() && value.len() <= MAX_VALUE && value != SWIFTBAR;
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

/// Where a running process is. macOS hides the environment of its own programs, such as ssh. One of those is in the
/// tmux pane that has its device, or else in the application that it descends from.
pub fn of_process(home: &Home, pid: u32) -> Facts {
    let launch = process::launch(pid);
    let mut found = facts(&|name| launch.variable(name));
    if found.terminal.is_none() {
        found.pane = process::tty(pid).and_then(|tty| pane_with(home, &tty));
        let program = process::ancestors(pid).find_map(|pid| {
            let name = process::info(pid)?.name;
            BY_PROCESS.iter().find(|(start, _)| name.starts_with(start))
        });
        found.terminal =
            program.map(|(_, it)| Terminal { vars: [("TERM_PROGRAM".into(), it.to_string())].into() });
    }
    Facts { process: Some(process::identify(pid)), ..found }
}

fn pane_with(home: &Home, tty: &Path) -> Option<Pane> {
    let own = std::env::var("TMUX").ok().and_then(|variable| Some(tmux::parse_variable(&variable)?.0));
    own.into_iter().chain(servers::registered(home)).find_map(|socket| {
        let server = tmux::Server::at(home, &socket).ok()?;
        let panes = server.run(["list-panes", "-a", "-F", "#{pane_tty} #{pid} #{pane_id}"]).ok()?;
        let (pid, id) = panes
            .lines()
            .find_map(|line| line.strip_prefix(tty.to_str()?)?.strip_prefix(' '))?
            .split_once(' ')?;
        Some(Pane { socket, server_pid: pid.parse().ok()?, id: id.into() })
    })
}

/// Multiplexers come first, then `TERM_PROGRAM`: an app's own variables leak into whatever it launches.
pub fn host(terminal: &Terminal) -> Option<&'static str> {
    let value = |name: &str| terminal.vars.get(name).map_or("", String::as_str);
    let has = |name: &str| terminal.vars.contains_key(name);
    let bundle = value(BUNDLE);
    Some(match value("TERM_PROGRAM") {
        _ if has("TMUX") || has("TMUX_PANE") => "tmux",
        _ if has("ZELLIJ_SESSION_NAME") => "Zellij",
        _ if has("HERDR_PANE_ID") => "herdr",
        "vscode" if bundle.contains("todesktop") || has("CURSOR_TRACE_ID") => "Cursor",
        "vscode" if bundle.contains("windsurf") => "Windsurf",
        "vscode" => "VS Code",
        "iTerm.app" => "iTerm",
        "Apple_Terminal" => "Terminal",
        "ghostty" if bundle.starts_with("com.cmuxterm") || (bundle.is_empty() && has("CMUX_SURFACE_ID")) => {
            "cmux"
        }
        // Other applications embed Ghostty, and set its name under their own bundle id.
        "ghostty" if !bundle.is_empty() && !bundle.starts_with("com.mitchellh.ghostty") => return None,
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
