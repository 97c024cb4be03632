//! Connecting a running tmux server, putting it back as it was, and judging what it shows.

mod bar;
mod defaults;
mod examine;
mod focus;
mod keys;
mod migrate;
mod running;
mod settings;
mod user_config;

use std::path::{Path, PathBuf};

use anyhow::Result;
pub(super) use examine::examine;
pub(super) use running::sockets;
use settings::Settings;

use crate::system::{Home, log};
use crate::tools::program;
use crate::tools::tmux::{NoServer, Server, servers};
use crate::watcher;

/// Safe to run twice. Returns what the user should know, a sentence each.
pub fn connect(home: &Home, socket: &Path) -> Result<Vec<String>> {
    let server = Server::at(home, socket)?;
    let settings = Settings::of(&server)?;
    let binary = program::burgee(home)?;
    migrate::first_release(&settings)?;
    bar::add(&settings)?;
    // An older tmux cannot report focus; everything else still works there.
    if settings.reports_focus() {
        focus::add(home, &settings, &binary).unwrap_or_else(|error| log::note(home, error));
    }
    servers::register(home, socket)?;
    defaults::restore(&settings)?;
    let bound = keys::bind(&settings, &binary);
    defaults::extend(&settings, &keys::line(&binary, "pick --click")?)?;
    bound?;
    Ok(keys::taken(&settings)?.into_iter().map(|(message, fix)| format!("{message}; {fix}")).collect())
}

/// Connects each of the user's running servers, and says how that went.
pub fn connect_running(home: &Home) -> Vec<String> {
    let report = |socket: &Path| match connect(home, socket) {
        Ok(notes) => {
            [format!("the server at {} is connected", socket.display())].into_iter().chain(notes).collect()
        }
        Err(error) => failure(socket, &error, "type `burgee tmux setup` in it"),
    };
    let reports: Vec<_> = sockets(home).iter().flat_map(|socket| report(socket)).collect();
    if !reports.is_empty() {
        watcher::ensure_running(home);
    }
    reports
}

/// Connects again each known server whose hooks are an earlier release's. Returns whether there was one.
pub fn migrate_running(home: &Home) -> bool {
    let migrate = |socket: &PathBuf| {
        let hooks = Server::at(home, socket).and_then(|server| server.run(focus::LIST_HOOKS));
        hooks.is_ok_and(|hooks| migrate::has_old_hooks(&hooks))
            && connect(home, socket).inspect_err(|error| log::note(home, error)).is_ok()
    };
    servers::registered(home).into_iter().filter(migrate).count() > 0
}

/// Takes burgee out of each running server. Returns a sentence for each that could not be reached.
pub fn disconnect_running(home: &Home) -> Vec<String> {
    let disconnect = |socket: &Path| {
        let server = Server::at(home, socket)?;
        let settings = Settings::of(&server)?;
        migrate::first_release(&settings)?;
        focus::remove(&settings)?;
        keys::unbind(&settings)?;
        defaults::restore(&settings)?;
        bar::remove(&settings)
    };
    let report = |socket: &Path| match disconnect(socket) {
        Ok(()) => Vec::new(),
        Err(error) => failure(socket, &error, "restart it to be rid of burgee's keys and hooks"),
    };
    sockets(home).iter().flat_map(|socket| report(socket)).collect()
}

fn failure(socket: &Path, error: &anyhow::Error, way_out: &str) -> Vec<String> {
    let is_news = !error.is::<NoServer>();
    is_news.then(|| format!("the server at {}: {error:#}; {way_out}", socket.display())).into_iter().collect()
}
