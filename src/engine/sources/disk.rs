//! The disk that holds the state: whether events can be recorded there, and clearing up after killed writers.

use std::path::PathBuf;

use crate::session::{Board, Key, Millis, Problem};
use crate::system::{Home, atomic, file};

/// How long the loss of an event is shown when nothing later is heard of its session.
const LOSS_SHOWN_FOR: Millis = 600_000;

pub fn problems(home: &Home) -> Vec<Problem> {
    let is_full = rustix::fs::statvfs(home.runtime()).is_ok_and(|disk| {
        (disk.f_blocks > 0 && disk.f_bavail == 0) || (disk.f_files > 0 && disk.f_favail == 0)
    });
    let message = || {
        format!(
            "the disk is full, so sessions may be out of date; free some room for {}",
            home.runtime().display()
        )
    };
    Vec::from_iter(is_full.then(|| Problem::new("state", message())))
}

/// Deletes the marks of lost events that no longer matter, and reports the rest.
pub fn lost_events(board: &Board, marks: &[(Key, PathBuf)], now: Millis) -> Option<Problem> {
    let mut count = 0;
    for (key, path) in marks {
        let Ok(lost_at) = path.metadata().map(|mark| file::modified(&mark)) else { continue };
        let is_over = match board.get(key) {
            Some(session) if session.is_live() => session.active_at > lost_at,
            Some(session) if session.since > lost_at => true,
            _ => now - lost_at > LOSS_SHOWN_FOR,
        };
        if is_over {
            _ = std::fs::remove_file(path);
        } else {
            count += 1;
        }
    }
    let whose = if count == 1 { "a session".into() } else { format!("{count} sessions") };
    (count > 0).then(|| {
        Problem::new(
            "state",
            format!("{whose} may be out of date: an event could not be stored; is the disk full?"),
        )
    })
}

pub fn sweep(home: &Home) {
    let feed = home.feed();
    let dirs =
        [&home.state, home.runtime(), &home.config, &home.state.join("wrapped"), &home.state.join("chimes")];
    dirs.into_iter().chain(feed.parent()).for_each(atomic::sweep);
}
