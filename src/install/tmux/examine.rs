//! What each running server really shows.

use std::path::Path;

use anyhow::Result;

use super::settings::Settings;
use super::{focus, keys};
use crate::install::Machine;
use crate::install::report::Report;
use crate::system::watcher_lock;
use crate::tools::tmux::{NoServer, Server};

const CONNECT: &str = "type `burgee tmux setup` in it";
/// Stands in for the values, so that the bar can be judged while there are no sessions.
const OPTIONS: [(&str, &str); 3] =
    [("@burgee", "<counts>"), ("@burgee_short", "<counts>"), ("@burgee_window", "<mark>")];

pub fn examine(machine: &Machine, socket: &Path, report: &mut Report) {
    match Server::at(&machine.home, socket).and_then(|server| judge(machine, &server, report)) {
        Err(error) if !error.is::<NoServer>() => report.fault(format!("{error:#}"), "restart that server"),
        _ => {}
    }
}

fn judge(machine: &Machine, server: &Server, report: &mut Report) -> Result<()> {
    let settings = Settings::of(server)?;
    let Some(bar) = draw(&settings)? else {
        report.ok("has no status bar");
        return Ok(());
    };
    let is_connected = !settings.get("@burgee-counts")?.is_empty();
    if !is_connected && !OPTIONS.iter().any(|(_, sample)| bar.contains(sample)) {
        let message = "burgee is not in its bar";
        match machine.receipt.files_of("tmux").next() {
            Some(_) => report.fault(message, CONNECT),
            None => report.could_install(message),
        }
        return Ok(());
    }
    for (what, sample, switch, value) in [
        ("the counts", "<counts>", "@burgee-status", "#{@burgee}"),
        ("the window marks", "<mark>", "@burgee-windows", "#{@burgee_window}"),
    ] {
        if bar.contains(sample) {
            report.ok(format!("its bar shows {what}"));
        } else if settings.is_off(switch)? {
            report.ok(format!("{what} are turned off by {switch}"));
        } else {
            let fix = format!(
                "{CONNECT}; if this stays, put {value} in your bar where there is room, or set {switch} off"
            );
            report.fault(format!("its bar does not show {what}"), &fix);
        }
    }
    if machine.has_open_sessions && !watcher_lock::is_held(&machine.home) {
        report.advise("the watcher is not running, so they are not kept current", CONNECT);
    }
    keys::taken(&settings)?.into_iter().for_each(|(message, fix)| report.advise(message, &fix));
    if !settings.reports_focus() {
        report.advise(
            format!("tmux {} cannot tell which pane you are looking at", settings.version),
            "upgrade to 3.3 or later",
        );
    } else if focus::is_turned_off(&machine.home, &settings)? {
        report.note("you have turned focus-events off, so looking at a pane does not clear its mark");
    } else if focus::hooks(&settings)?.is_empty() || settings.get("focus-events")? != "on" {
        report.advise("it does not report focus, so looking at a pane does not clear its mark", CONNECT);
    }
    Ok(())
}

/// The bar of the session last used, as tmux expands it; `None` if it is off.
///
/// The samples are set on one pane, where they outrank the real values, and are gone before tmux next draws.
fn draw(settings: &Settings) -> Result<Option<String>> {
    let found = settings.read(&["display-message", "-p", "#{pane_id} #{status}"])?;
    let Some((pane, lines)) =
        found.split_once(' ').filter(|(pane, lines)| !pane.is_empty() && *lines != "off")
    else {
        return Ok(None);
    };
    let format: String =
        (0..lines.parse().unwrap_or(1)).map(|line| format!("#{{T:status-format[{line}]}}")).collect();
    let mut chain = Vec::new();
    OPTIONS
        .iter()
        .for_each(|(name, sample)| chain.extend(["set-option", "-p", "-t", pane, name, sample, ";"]));
    chain.extend(["display-message", "-p", "-t", pane, &format]);
    OPTIONS.iter().for_each(|(name, _)| chain.extend([";", "set-option", "-pu", "-t", pane, name]));
    settings.read(&chain).map(Some)
}
