//! The picker's lines. Rows keep their places while it is open, so that none slides under the cursor.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::engine::client;
use crate::render::Renderer;
use crate::session::seconds;
use crate::system::{Home, clock, digest};
use crate::view::{Row, View};
use crate::watcher;

/// Busy agents change the view many times a second.
const MIN_GAP: Duration = Duration::from_millis(150);
/// Ages move on without any event.
const REDRAW_EVERY: Duration = Duration::from_secs(3);
/// fzf's pointer and scroll bar.
const MARGIN: usize = 3;

/// A line's hidden first field.
pub struct Item {
    pub r#ref: String,
    pub request: Option<String>,
}

impl Item {
    pub fn parse(field: &str) -> Self {
        let mut words = field.split_whitespace().map(String::from);
        Self { r#ref: words.next().unwrap_or_default(), request: words.next() }
    }
}

/// What fzf was last given.
#[derive(Default, Serialize, Deserialize)]
struct Shown {
    order: Vec<String>,
    digest: u64,
}

pub fn first(home: &Home, dir: &Path) -> Result<String> {
    let snapshot = client::refresh(home);
    Ok(if_changed(home, dir, &snapshot.config, &View::of(&snapshot, clock::now()))?.unwrap_or_default())
}

/// Waits until there is something new to show.
pub fn next(home: &Home, dir: &Path) -> Result<String> {
    std::thread::sleep(MIN_GAP);
    let (sender, changes) = mpsc::sync_channel(0);
    let followed = home.clone();
    std::thread::spawn(move || {
        watcher::follow(&followed, |snapshot, view| Ok(sender.send((snapshot.config.clone(), view.clone()))?))
    });
    let parent = std::os::unix::process::parent_id();
    let (mut config, mut view) = changes.recv()?;
    loop {
        view.generated_at = seconds(clock::now());
        if let Some(lines) = if_changed(home, dir, &config, &view)? {
            return Ok(lines);
        }
        match changes.recv_timeout(REDRAW_EVERY) {
            Ok(newer) => (config, view) = newer,
            Err(RecvTimeoutError::Timeout) if std::os::unix::process::parent_id() == parent => {}
            Err(_) => bail!("the picker has closed"),
        }
    }
}

fn if_changed(home: &Home, dir: &Path, config: &Config, view: &View) -> Result<Option<String>> {
    let path = dir.join("list.json");
    let shown: Shown =
        fs::read(&path).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
    let places: HashMap<_, _> = shown.order.iter().zip(0..).collect();
    let open = view.sessions.iter().filter(|row| !row.closed);
    let mut rows: Vec<_> =
        open.chain(view.recently_closed.iter().filter(|row| row.closed)).cloned().collect();
    rows.sort_by_key(|row| places.get(&row.r#ref).copied().unwrap_or(usize::MAX));
    let view = view.with_sessions(rows);
    let lines = lines(home, config, &view);
    // The preview is drawn again only with the list, so the rows count and not only their lines.
    let digest = digest(&(&lines, serde_json::to_string(&view.sessions)?));
    if digest == shown.digest {
        return Ok(None);
    }
    let order = view.sessions.iter().map(|row| row.r#ref.clone()).collect();
    fs::write(path, serde_json::to_vec(&Shown { order, digest })?)?;
    Ok(Some(lines))
}

fn lines(home: &Home, config: &Config, view: &View) -> String {
    let draw = |mut renderer: Renderer| {
        (renderer.screen.is_terminal, renderer.screen.columns) =
            (true, columns().map(|columns| columns.saturating_sub(MARGIN)));
        renderer.render("status-pick", view)
    };
    // A line beside the wrong session would answer the wrong prompt.
    let text =
        Some(draw(Renderer::new(home, config))).filter(|text| text.lines().count() == view.sessions.len());
    let text = text.unwrap_or_else(|| draw(Renderer::shipped()));
    let line = |(row, text): (&Row, &str)| {
        format!("{} {}\t{text}\n", row.r#ref, row.request.as_ref().map_or("", |request| &request.id))
    };
    view.sessions.iter().zip(text.lines()).map(line).collect()
}

fn columns() -> Option<usize> {
    let size = rustix::termios::tcgetwinsize(File::open("/dev/tty").ok()?).ok()?;
    Some(size.ws_col.into()).filter(|columns| *columns > 0)
}
