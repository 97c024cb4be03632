//! Applies the privacy settings to what is stored, wherever no working watcher does so.

use std::fs;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::config::last_good::LastGood;
use crate::config::outputs::Host;
use crate::engine::client;
use crate::engine::sources::Stored;
use crate::render::Renderer;
use crate::session::seconds;
use crate::store::{journal, retention, spool};
use crate::system::file::Stamp;
use crate::system::screen::Screen;
use crate::system::{Document, Home, atomic, clock, digest, process, watcher_lock};
use crate::view::View;

/// A digest of the settings that were last applied, so that the journal is searched only once.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Applied(u64);

impl Document for Applied {
    const FILE: &str = "privacy.json";
    const VERSION: u32 = 1;
}

/// Runs after each command, since the config may have been edited by hand.
pub fn apply(home: &Home) -> Result<()> {
    let config = Config::load(home).0;
    let hides = config.widget.private || !config.privacy.replies;
    if !hides && config.history == Config::default().history {
        return Ok(());
    }
    let saved_as = Stamp::at(&LastGood::path(home));
    let applied = Applied(digest(&(saved_as, config.retention, hides, journal::date_of(clock::now()))));
    let is_due = |sharer: &Home| {
        // A guest's pid means nothing here.
        let is_suspended = || watcher_lock::current(home).is_some_and(|it| process::is_stopped(it.process));
        (!watcher_lock::is_held(sharer) || (sharer == home && is_suspended()))
            && sharer.runtime().is_dir()
            && Applied::load(sharer).ok().as_ref() != Some(&applied)
    };
    for sharer in home.others().chain([home.clone()]).filter(is_due) {
        erase(&sharer, &config).context("cannot apply the privacy settings to what is stored")?;
        // Emptied, so that the next watcher draws them again.
        let widgets = ["card.html", "conky.txt"].map(|name| sharer.widget_file(name));
        widgets.iter().filter(|file| hides && file.exists()).for_each(|file| _ = fs::File::create(file));
        match hides {
            true if sharer == *home => redraw(home, &config)?,
            true => _ = fs::remove_file(sharer.feed()),
            false => {}
        }
        _ = applied.save(&sharer);
    }
    Ok(())
}

fn erase(home: &Home, config: &Config) -> Result<()> {
    if config.retention.erases_replies {
        spool::forget_replies(home)?;
        Stored::update(home, |stored| {
            stored.board.forget_replies();
            Ok(())
        })?;
    }
    retention::enforce(home, config.retention, clock::now())
}

/// The files that the last watcher left. A bar cannot tell that its own is old, so that shows no sessions.
fn redraw(home: &Home, config: &Config) -> Result<()> {
    let (renderer, now) = (Renderer::for_screen(home, config, Screen::default()), clock::now());
    if home.feed().exists() {
        let view = View::of(&client::refresh(home), now);
        let feed = renderer.render_for(Host::Json, "widget", &view, None).text;
        atomic::replace_or_remove(&home.feed(), feed.as_bytes())?;
    }
    let nothing = View { schema: 1, generated_at: seconds(now), ..View::default() };
    for output in config.outputs.iter().filter(|_| !home.is_guest()) {
        let file = output.file.as_ref().map(|file| home.user.join(home.expand(file)));
        if let Some(file) = file.filter(|file| file.is_file()) {
            let host = output.host.unwrap_or_else(|| Host::of(output.template()));
            let text = renderer.render_for(host, output.template(), &nothing, None).text;
            atomic::replace_or_remove(&file, text.as_bytes())?;
        }
    }
    Ok(())
}
