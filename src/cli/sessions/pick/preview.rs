//! The picker's preview. fzf scrolls back to the top at each reload, so the place is kept here.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::list::Item;
use crate::cli::sessions::show;
use crate::engine::client;
use crate::render::Renderer;
use crate::session::{Millis, Request};
use crate::system::lock::Lock;
use crate::system::{Home, clock};
use crate::view::{self, Row, Snapshot, View, lookup};

/// A key pressed sooner than this after a request appears was meant for what was there before.
const MIN_READING_TIME: Millis = 700;
/// Lines that two pages share.
const OVERLAP: usize = 2;

#[derive(Default, Serialize, Deserialize)]
struct Page {
    r#ref: String,
    request: Option<String>,
    shown_at: Millis,
    /// The first line on show, and the greatest that this may be.
    top: usize,
    last_top: usize,
    height: usize,
    width: Option<usize>,
    /// How many lines have been on screen, from the first.
    seen: usize,
    /// Whether those hold the whole request.
    is_read: bool,
    /// And what allowing it always would grant.
    is_grant_read: bool,
}

impl Page {
    fn path(dir: &Path) -> PathBuf {
        dir.join("preview.json")
    }

    /// Held from a load to its save: a key can turn the page while a preview is being drawn.
    fn lock(dir: &Path) -> Result<Option<Lock>> {
        Lock::within(&dir.join("preview.lock"), Duration::from_secs(5))
    }

    fn load(dir: &Path) -> Self {
        fs::read(Self::path(dir)).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
    }

    /// fzf kills a preview that it no longer needs, so the file is replaced whole.
    fn save(&self, dir: &Path) -> Result<()> {
        let file = tempfile::NamedTempFile::new_in(dir)?;
        fs::write(&file, serde_json::to_vec(self)?)?;
        Ok(file.persist(Self::path(dir)).map(drop)?)
    }
}

pub fn draw(home: &Home, dir: &Path, item: &Item) -> Result<String> {
    let (snapshot, now) = (client::cached(home), clock::now());
    let rows = view::all_rows(&snapshot, now);
    let Ok(row) = lookup::find(&rows, &item.r#ref) else { return Ok("This session has gone.\n".into()) };
    let size = |name| std::env::var(name).ok()?.parse::<usize>().ok();
    let mut renderer = Renderer::new(home, &snapshot.config);
    // One column is the scroll bar's.
    (renderer.screen.is_terminal, renderer.screen.columns) =
        (true, size("FZF_PREVIEW_COLUMNS").map(|all| all.saturating_sub(1)));
    let view = View::of(&snapshot, now);
    let lines = show::lines(&renderer, &view, row);

    let request = row.request.as_ref().map(|request| request.id.clone());
    let (_held, mut page) = (Page::lock(dir)?, Page::load(dir));
    if (&page.r#ref, &page.request) != (&row.r#ref, &request) {
        page = Page { r#ref: row.r#ref.clone(), request, shown_at: clock::now(), ..Page::default() };
    }
    page.height = size("FZF_PREVIEW_LINES").unwrap_or(lines.len());
    page.last_top = lines.len().saturating_sub(page.height);
    // At another width, the lines that were counted are other lines.
    if std::mem::replace(&mut page.width, renderer.screen.columns) != page.width {
        (page.top, page.seen) = (0, 0);
    }
    page.top = page.top.min(page.last_top).min(page.seen);
    page.seen = page.seen.max(page.top + page.height);
    if let Some(request) = row.request.as_ref().filter(|request| request.can_allow) {
        // The template decides where a part ends: where more of it would go.
        let end_of = |longer: Row| {
            let longer = show::lines(&renderer, &view, &longer);
            (0..longer.len()).find(|index| lines.get(*index) != longer.get(*index)).unwrap_or(usize::MAX)
        };
        let input = [&row.input[..], &["…".into()]].concat();
        page.is_read |= end_of(Row { input, ..row.clone() }) <= page.seen;
        let always = request.always.as_ref().map(|grant| format!("{grant}…"));
        let request = Some(Request { always, ..request.clone() });
        page.is_grant_read |= end_of(Row { request, ..row.clone() }) < page.seen;
    }
    page.save(dir)?;
    Ok(lines[page.top..].join("\n") + "\n")
}

pub fn whole(snapshot: &Snapshot, row: &Row) -> Vec<String> {
    let mut renderer = Renderer::new(&snapshot.home, &snapshot.config);
    renderer.screen.is_terminal = true;
    show::lines(&renderer, &View::of(snapshot, clock::now()), row)
}

pub fn turn_page(dir: &Path, down: bool) -> Result<()> {
    let (_held, mut page) = (Page::lock(dir)?, Page::load(dir));
    let step = page.height.saturating_sub(OVERLAP).max(1);
    page.top = if down { page.last_top.min(page.top + step) } else { page.top.saturating_sub(step) };
    page.save(dir)
}

/// Fails unless this is the request in the preview, has been for a moment, and has been on screen to its end.
pub fn ensure_read(dir: &Path, request: &str, always: bool) -> Result<()> {
    let page = Page::load(dir);
    let is_shown =
        page.request.as_deref() == Some(request) && clock::now() - page.shown_at >= MIN_READING_TIME;
    ensure!(is_shown, "this request has only just appeared; read it, then press the key again");
    ensure!(
        page.is_read && (page.is_grant_read || !always),
        "the end of this request has not been on screen; Ctrl-F scrolls to it"
    );
    Ok(())
}
