//! Follows a growing JSON Lines file from an offset.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::session::Millis;
use crate::system::file::{self, Stamp};
use crate::system::{clock, digest, json};

/// Of a file met for the first time, or far behind, only the first line and this much of the end are read.
const RECENT: u64 = 2 << 20;
/// If that holds no whole line, reading goes further back, up to this far.
const FURTHEST_BACK: u64 = 32 << 20;
const MAX_FIRST_LINE: u64 = 256 << 10;
const CHUNK: u64 = 64 << 10;
/// The bytes before the offset that are compared, to notice a rewrite.
const ANCHOR: u64 = 128;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// Just past the last whole line.
    offset: u64,
    anchor: u64,
    /// The file as it was last read.
    seen: Stamp,
    /// The time of the last line that had one.
    time: Millis,
}

impl Cursor {
    /// When the file lost lines that had been read, if it has.
    pub fn cut_at(&self, path: &Path) -> Option<Millis> {
        path.metadata().ok().filter(|file| file.len() < self.offset).map(|file| file::modified(&file))
    }

    /// Decodes the new whole lines, each with its own time or else that of the line before.
    /// Contents are compared rather than names, so a moved file carries on and a rewritten one starts again.
    pub fn read<T>(
        &mut self,
        path: &Path,
        mut decode: impl FnMut(&serde_json::Value) -> Vec<T>,
    ) -> Vec<(Millis, Vec<T>)> {
        let changed = path.metadata().is_ok_and(|file| file.is_file() && Stamp::of(&file) != self.seen);
        let Some((file, metadata)) = changed.then(|| file::open_regular(path).ok()).flatten() else {
            return Vec::new();
        };
        self.seen = Stamp::of(&metadata);
        let size = metadata.len();
        if size < self.offset || anchor(&file, self.offset) != self.anchor {
            (self.offset, self.time) = (0, 0);
        }
        let mut decoded = Vec::new();
        let mut time = self.time;
        let mut take = |line: &mut Lines| {
            let Some(json::Payload { value, .. }) = json::read_object(line) else { return };
            time = value["timestamp"].as_str().and_then(clock::parse).map_or(time, |own| own.max(time));
            decoded.extend(Some(decode(&value)).filter(|found| !found.is_empty()).map(|found| (time, found)));
        };
        let end = line_start_before(&file, size, self.offset.max(size.saturating_sub(FURTHEST_BACK)));
        let mut start = self.offset;
        if end.unwrap_or(0).saturating_sub(start) > RECENT {
            if start == 0 {
                take(&mut Lines::new(&file, 0, MAX_FIRST_LINE));
            }
            let from = end.unwrap_or(size) - RECENT;
            start =
                line_start_before(&file, from, start.max(from.saturating_sub(FURTHEST_BACK))).unwrap_or(from);
        }
        let Some(end) = end else { return Vec::new() };
        let mut lines = Lines::new(&file, start, end);
        take(&mut lines);
        while lines.next_line() {
            take(&mut lines);
        }
        (self.offset, self.anchor, self.time) = (end, anchor(&file, end), time);
        // Lines ahead of the first timestamp take that one, or else the file's.
        let first = decoded.iter().map(|(at, _)| *at).find(|at| *at > 0).unwrap_or(file::modified(&metadata));
        decoded.iter_mut().filter(|(at, _)| *at == 0).for_each(|(at, _)| *at = first);
        decoded
    }
}

fn read_range(file: &File, start: u64, end: u64, bytes: &mut Vec<u8>) {
    bytes.resize(end.saturating_sub(start) as usize, 0);
    let length = file.read_at(bytes, start).unwrap_or(0);
    bytes.truncate(length);
}

fn anchor(file: &File, offset: u64) -> u64 {
    let mut bytes = Vec::new();
    read_range(file, offset.saturating_sub(ANCHOR), offset, &mut bytes);
    if offset == 0 { 0 } else { digest(&bytes) }
}

/// Just past the last newline between `floor` and `position`.
fn line_start_before(file: &File, mut position: u64, floor: u64) -> Option<u64> {
    let mut bytes = Vec::new();
    while position > floor {
        let start = position.saturating_sub(CHUNK).max(floor);
        read_range(file, start, position, &mut bytes);
        if let Some(newline) = memchr::memrchr(b'\n', &bytes) {
            return Some(start + newline as u64 + 1);
        }
        position = start;
    }
    None
}

/// Reads a range of a file one line at a time, never holding more than a chunk of even the longest line.
struct Lines<'a> {
    file: &'a File,
    next: u64,
    end: u64,
    chunk: Vec<u8>,
    used: usize,
}

impl<'a> Lines<'a> {
    fn new(file: &'a File, start: u64, end: u64) -> Self {
        Self { file, next: start, end, chunk: Vec::new(), used: 0 }
    }

    fn unread(&mut self) -> &[u8] {
        if self.used == self.chunk.len() {
            read_range(self.file, self.next, self.end.min(self.next + CHUNK), &mut self.chunk);
            self.next += self.chunk.len() as u64;
            self.used = 0;
        }
        &self.chunk[self.used..]
    }

    /// Skips the rest of this line; false if there is no other.
    fn next_line(&mut self) -> bool {
        loop {
            let unread = self.unread();
            match (memchr::memchr(b'\n', unread), unread.len()) {
                (Some(newline), _) => {
                    self.used += newline + 1;
                    return !self.unread().is_empty();
                }
                (None, 0) => return false,
                (None, length) => self.used += length,
            }
        }
    }
}

impl std::io::BufRead for Lines<'_> {
    fn fill_buf(&mut self) -> std::io::Result<&[u8]> {
        let unread = self.unread();
        Ok(&unread[..memchr::memchr(b'\n', unread).unwrap_or(unread.len())])
    }

    fn consume(&mut self, length: usize) {
        self.used += length;
    }
}

impl std::io::Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = std::io::BufRead::fill_buf(self)?.read(buffer)?;
        self.used += length;
        Ok(length)
    }
}
