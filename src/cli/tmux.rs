//! `burgee tmux setup`: what the plugin and the line in tmux.conf run. Safe to run twice.

use std::path::Path;

use anyhow::{Context, Result};

use crate::store::Home;
use crate::tools::program;
use crate::tools::tmux::{self, Server, escape, focus, servers};
use crate::{agents, watcher};

const COUNTS: &str = "#{@burgee}";
const PLACEHOLDER: &str = "#{burgee}";
const ROOM_FOR_COUNTS: usize = 60;
/// The option that chooses each key, the default key, and the command.
const KEYS: [(&str, &str, &str); 2] = [("@burgee-jump-key", "g", "jump"), ("@burgee-menu-key", "G", "menu")];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add the counts, the window marks and two keys to the tmux server that runs this
    Setup,
}

pub fn run(home: &Home, Command::Setup: Command) -> Result<()> {
    let variable = std::env::var("TMUX").unwrap_or_default();
    let (socket, _) = tmux::parse_variable(&variable)
        .context("this is not running in tmux; put `run-shell 'burgee tmux setup'` in tmux.conf")?;
    _ = program::remember_helpers(home, agents::commands());
    let server = Server::at(home, &socket)?;
    let binary = program::burgee(home)?;
    add_counts(&server)?;
    add_window_marks(&server)?;
    bind_keys(&server, &binary)?;
    // An older tmux cannot report focus; everything else still works there.
    focus::install_hooks(&server, &binary).unwrap_or_else(|error| crate::store::log::note(home, error));
    servers::register(home, &socket)?;
    watcher::ensure_running(home);
    Ok(())
}

fn option(server: &Server, name: &str) -> Result<String> {
    Ok(server.run(["show-options", "-gqv", name])?.trim_end_matches('\n').into())
}

fn set(server: &Server, name: &str, value: &str) -> Result<()> {
    server.run(["set-option", "-g", name, &escape::argument(value)]).map(drop)
}

fn is_off(value: &str) -> bool {
    ["off", "no", "false", "none", "0"].contains(&value.trim().to_lowercase().as_str())
}

fn add_counts(server: &Server) -> Result<()> {
    let mut placed =
        is_off(&option(server, "@burgee-status")?) || option(server, "status-format")?.contains(COUNTS);
    for side in ["status-left", "status-right"] {
        let format = option(server, side)?;
        placed |= format.contains(COUNTS) || format.contains(PLACEHOLDER);
        if format.contains(PLACEHOLDER) {
            widen(server, side, &format.replace(PLACEHOLDER, COUNTS))?;
        } else if side == "status-right" && !placed {
            widen(server, side, &format!("#{{?@burgee,{COUNTS} ,}}{format}"))?;
        }
    }
    Ok(())
}

/// tmux cuts each side at a length that is short by default.
fn widen(server: &Server, side: &str, format: &str) -> Result<()> {
    let limit = format!("{side}-length");
    let length: usize = option(server, &limit)?.parse().unwrap_or(0);
    // 0 means no limit.
    if (1..2 * ROOM_FOR_COUNTS).contains(&length) {
        set(server, &limit, &(length + ROOM_FOR_COUNTS).to_string())?;
    }
    set(server, side, format)
}

fn add_window_marks(server: &Server) -> Result<()> {
    if is_off(&option(server, "@burgee-windows")?) {
        return Ok(());
    }
    for name in ["window-status-format", "window-status-current-format"] {
        let format = option(server, name)?;
        if !format.contains("@burgee_") {
            set(server, name, &format!("{format}#{{?@burgee_window,#{{@burgee_window}},}}"))?;
        }
    }
    Ok(())
}

fn bind_keys(server: &Server, binary: &Path) -> Result<()> {
    let binary =
        escape::unexpanded(&shlex::try_quote(binary.to_str().context("burgee's path is not UTF-8")?)?);
    for (name, default, command) in KEYS {
        let chosen = option(server, name)?;
        let arguments = format!("{command} --client #{{q:client_name}}");
        // A default key never displaces one of the user's.
        let taken = || {
            server.run(["list-keys", "-T", "prefix", default]).is_ok_and(|bound| !bound.contains(&arguments))
        };
        if is_off(&chosen) || (chosen.is_empty() && taken()) {
            continue;
        }
        let key = escape::argument(if chosen.is_empty() { default } else { chosen.trim() });
        let note = format!("burgee {command}");
        server
            .run(["bind-key", "-N", &note, "--", &key, "run-shell", "-b", &format!("{binary} {arguments}")])
            .with_context(|| {
                format!("cannot bind '{key}'; set {name} to a key that tmux knows, or to off")
            })?;
    }
    Ok(())
}
