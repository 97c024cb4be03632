//! The loop: refresh, report, then sleep until something happens or falls due.

use std::fs;
use std::ops::ControlFlow;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use file::Stamp;
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::triggers::Triggers;
use crate::session::Millis;
use crate::snapshot::{Refresher, Snapshot};
use crate::store::{Home, create_private_dir, spool};
use crate::system::{clock, digest, file};

/// While there are sessions, this catches what no event reports: a branch switched in another terminal,
/// a lost file event, a jump of the clock.
pub const SWEEP: Millis = 30_000;
const MAX_STYLE_FILES: usize = 256;

/// Whether to go on and, if so, when to refresh even if nothing happens.
pub type Next = ControlFlow<(), Option<Millis>>;

pub struct Cycle {
    runtime: Runtime,
    stops: [Signal; 3],
}

impl Cycle {
    /// From here on, a signal to stop is kept until `run` can act on it.
    pub fn new() -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listen = |kind| runtime.block_on(async { signal(kind).context("cannot listen for signals") });
        let stops = [
            listen(SignalKind::terminate())?,
            listen(SignalKind::interrupt())?,
            listen(SignalKind::hangup())?,
        ];
        Ok(Self { runtime, stops })
    }

    /// `report` is also told whether the config, a template or a theme has changed.
    pub fn run(self, home: &Home, mut report: impl FnMut(&Snapshot, bool) -> Result<Next>) -> Result<()> {
        let Self { runtime, stops: [mut terminate, mut interrupt, mut hang_up] } = self;
        let _context = runtime.enter();
        let mut triggers = Triggers::new(home);
        let mut refresher = Refresher::default();
        let mut last_style = None;
        let had_home = home.user.is_dir();
        // A home that is gone was a throwaway one, and writing the state would bring it back.
        while !had_home || home.user.is_dir() {
            _ = create_private_dir(&spool::dir(home));
            let style_files = style_files(home);
            let style = Some(stamp(&style_files));
            let (snapshot, mut watch_list) = refresher.refresh(home);
            let restyled = std::mem::replace(&mut last_style, style) != style;
            let ControlFlow::Continue(due) = report(&snapshot, restyled)? else { break };
            watch_list.paths.extend(style_files.into_iter().chain([spool::dir(home)]));
            let sweep = snapshot.board.live().next().map(|_| clock::now() + SWEEP);
            let retry = triggers.watch(watch_list.paths, &snapshot.board);
            drop(snapshot);
            let due = [due, watch_list.again_at, sweep, retry].into_iter().flatten().min();
            let stopped = runtime.block_on(async {
                tokio::select! {
                    biased;
                    _ = terminate.recv() => true,
                    _ = interrupt.recv() => true,
                    _ = hang_up.recv() => true,
                    () = triggers.fired() => false,
                    () = sleep_until(due) => false,
                }
            });
            if stopped {
                break;
            }
        }
        Ok(())
    }
}

async fn sleep_until(due: Option<Millis>) {
    let Some(due) = due else { return std::future::pending().await };
    tokio::time::sleep(Duration::from_millis((due - clock::now()).max(1).unsigned_abs())).await;
}

/// The config, and everything in the folders of templates and themes.
fn style_files(home: &Home) -> Vec<PathBuf> {
    let mut paths = vec![home.config_file(), home.templates(), home.config.join("themes")];
    let mut next = 1;
    while let Some(path) = paths.get(next).filter(|_| paths.len() < MAX_STYLE_FILES) {
        paths.extend(file::list(path).into_iter().filter(|path| !file::name(path).starts_with('.')));
        next += 1;
    }
    paths
}

fn stamp(paths: &[PathBuf]) -> u64 {
    let stamp = |file: fs::Metadata| (Stamp::of(&file), file.mode());
    let files = paths
        .iter()
        .filter_map(|path| Some((path, path.metadata().ok().filter(|m| m.is_file()).map(stamp)?)));
    digest(&files.collect::<Vec<_>>())
}
