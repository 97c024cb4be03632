//! Where failures go when there is nobody to tell: two files of bounded size, with no secrets.

use std::fmt::Display;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use super::Home;
use super::home::with_parent;
use crate::session::text;

const MAX_BYTES: u64 = 128 << 10;

pub fn note(home: &Home, message: impl Display) {
    let path = home.state.join("burgee.log");
    if fs::metadata(&path).is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        _ = fs::rename(&path, path.with_extension("log.old"));
    }
    let Some(message) = text::sanitize(&format!("{message:#}"), text::DETAIL) else { return };
    if let Ok(mut file) =
        with_parent(&path, || OpenOptions::new().append(true).create(true).mode(0o600).open(&path))
    {
        _ = file.write_all(format!("{:.0} {message}\n", jiff::Timestamp::now()).as_bytes());
    }
}
