//! Where failures go when there is nobody to tell: two files of bounded size, with no secrets.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use super::{Home, open_private};
use crate::session::{Millis, text};
use crate::system::{clock, file};

const MAX_BYTES: u64 = 128 << 10;

pub fn note(home: &Home, message: impl Display) {
    let path = path(home);
    if fs::metadata(&path).is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        _ = fs::rename(&path, path.with_extension("log.old"));
    }
    let Some(message) = text::sanitize(&format!("{message:#}"), text::DETAIL) else { return };
    if let Ok(mut file) = open_private(&path, OpenOptions::new().append(true).create(true)) {
        _ = file.write_all(format!("{:.0} {message}\n", jiff::Timestamp::now()).as_bytes());
    }
}

/// What would otherwise pass unnoticed. `doctor` counts each kind.
#[derive(Clone, Copy)]
pub enum Incident {
    Panic,
    NotUnderstood,
    Dropped,
}

impl Incident {
    pub const ALL: [Self; 3] = [Self::Panic, Self::NotUnderstood, Self::Dropped];

    pub fn label(self) -> &'static str {
        match self {
            Self::Panic => "panic",
            Self::NotUnderstood => "input not understood",
            Self::Dropped => "event dropped",
        }
    }
}

pub fn count(home: &Home, incident: Incident, message: impl Display) {
    note(home, format_args!("{}: {message:#}", incident.label()));
}

pub fn path(home: &Home) -> PathBuf {
    home.state.join("burgee.log")
}

/// The time and message of each line that is kept, oldest first.
pub fn lines(home: &Home) -> Vec<(Millis, String)> {
    let path = path(home);
    let read = |path: PathBuf| file::read_text(&path, 8 * MAX_BYTES).ok().flatten().unwrap_or_default();
    let text = read(path.with_extension("log.old")) + &read(path);
    let lines = text.lines().filter_map(|line| line.split_once(' '));
    lines.filter_map(|(time, message)| Some((clock::parse(time)?, message.into()))).collect()
}
