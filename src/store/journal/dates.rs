//! The journal's files, each named by a local date.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::session::Millis;
use crate::system::{Home, file};

pub const DIR: &str = "journal";
pub(super) const LINES: &str = "jsonl";
pub(super) const NOTES: &str = "notes";
pub(super) const TOTALS: &str = "json";

/// The local date.
pub fn date_of(at: Millis) -> Date {
    Timestamp::from_millisecond(at).unwrap_or_default().to_zoned_datetime(TimeZone::system()).date()
}

/// When a local date begins.
pub fn start_of(date: Date) -> Millis {
    date.to_zoned_datetime(TimeZone::system()).map_or(0, |start| start.timestamp().as_millisecond())
}

pub(super) fn path(home: &Home, date: Date, extension: &str) -> PathBuf {
    home.runtime().join(DIR).join(format!("{date}.{extension}"))
}

/// The date of one of the journal's files; `None` for any other name.
pub fn date_in(name: &str) -> Option<Date> {
    name.split_once('.').filter(|(_, extension)| [LINES, NOTES, TOTALS].contains(extension))?.0.parse().ok()
}

/// Oldest first.
pub(super) fn files(home: &Home, extension: &str) -> Vec<(Date, PathBuf)> {
    let listed = file::list(&home.runtime().join(DIR)).into_iter();
    let wanted = listed.filter(|path| path.extension().is_some_and(|found| found == extension));
    let mut dated: Vec<_> = wanted.filter_map(|path| Some((date_in(file::name(&path))?, path))).collect();
    dated.sort();
    dated
}
