//! Having the server report focus, for clients that are already attached too.

use std::fs::OpenOptions;
use std::io::{IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::Result;

use super::settings::Settings;
use super::user_config;
use crate::system::{Home, process};
use crate::tools::tmux::focus::{self, FOCUSED_CLIENT, HOOK_INDEX};

const START_REPORTS: &str = "\x1b[?1004h";
const STOP_REPORTS: &str = "\x1b[?1004l";

pub const LIST_HOOKS: [&str; 5] = ["show-hooks", "-g", ";", "show-hooks", "-gw"];

/// By the user's config, or by hand since burgee turned it on.
pub fn is_turned_off(home: &Home, settings: &Settings) -> Result<bool> {
    Ok(settings.get("focus-events")? != "on"
        && (!settings.get("@burgee-was-focus-events")?.is_empty()
            || user_config::sets(home, settings, "focus-events")))
}

pub fn add(home: &Home, settings: &Settings, binary: &Path) -> Result<()> {
    focus::install_hooks(settings.server, binary)?;
    if is_turned_off(home, settings)? {
        return Ok(());
    }
    let was_on = settings.get("focus-events")? == "on";
    settings.replace("focus-events", "on")?;
    // tmux asks a terminal for reports only as it attaches, and a terminal reports only changes.
    let own_tty = process::tty(std::process::id());
    for client in clients(settings)? {
        let reports = was_on || tell_terminal(&client.tty, START_REPORTS).is_ok();
        if reports && client.is_focused && own_tty.as_deref() == Some(client.pane_tty.as_ref()) {
            settings.set(FOCUSED_CLIENT, &client.tty)?;
        }
    }
    Ok(())
}

pub fn remove(settings: &Settings) -> Result<()> {
    for hook in hooks(settings)? {
        settings.server.run(["set-hook", "-gu", &hook])?;
    }
    if settings.restore("focus-events", |_| "on".into())? {
        clients(settings)?.iter().for_each(|client| _ = tell_terminal(&client.tty, STOP_REPORTS));
    }
    settings.unset(FOCUSED_CLIENT)
}

/// Ours, each with its index.
pub fn hooks(settings: &Settings) -> Result<Vec<String>> {
    let listed = settings.read(&LIST_HOOKS)?;
    let names =
        listed.lines().filter(|line| line.contains("burgee")).filter_map(|line| line.split(' ').next());
    Ok(names.filter(|name| name.ends_with(&format!("[{HOOK_INDEX}]"))).map(Into::into).collect())
}

struct Client {
    tty: String,
    pane_tty: String,
    is_focused: bool,
}

/// Those whose terminal can report focus.
fn clients(settings: &Settings) -> Result<Vec<Client>> {
    let format = "#{client_tty} #{pane_tty} #{client_flags} #{client_termfeatures}";
    let has = |list: &str, wanted| list.split(',').any(|item| item == wanted);
    let client = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [tty, pane_tty, flags, features] if has(features, "focus") && !has(flags, "control-mode") => {
            Some(Client { tty: tty.into(), pane_tty: pane_tty.into(), is_focused: has(flags, "focused") })
        }
        _ => None,
    };
    Ok(settings.read(&["list-clients", "-F", format])?.lines().filter_map(client).collect())
}

fn tell_terminal(tty: &str, sequence: &str) -> Result<()> {
    let mut device =
        OpenOptions::new().write(true).custom_flags(libc::O_NOCTTY | libc::O_NONBLOCK).open(tty)?;
    anyhow::ensure!(device.is_terminal(), "{tty} is not a terminal");
    Ok(device.write_all(sequence.as_bytes())?)
}
