//! `HEAD` in a repository that keeps its references in tables. The format is in git's `technical/reftable`.

use std::io::Read;
use std::path::Path;

use crate::system::file;

/// `HEAD` sorts before `refs/`, so it is among a table's first records.
const FIRST_BYTES: u64 = 16 << 10;
const MAX_LIST_BYTES: u64 = 64 << 10;

/// What a `HEAD` file would hold: `ref: refs/heads/main`, or a commit id.
pub fn head(git_dir: &Path) -> Option<String> {
    // It names the tables, oldest first.
    let list = git_dir.join("reftable/tables.list");
    // Git may merge the tables, and delete them, just after the list is read.
    (0..3).find_map(|_| {
        for name in file::read_text(&list, MAX_LIST_BYTES).ok()??.lines().rev() {
            let (table, _) = file::open_regular(&list.with_file_name(Path::new(name).file_name()?)).ok()?;
            let mut bytes = Vec::new();
            table.take(FIRST_BYTES).read_to_end(&mut bytes).ok()?;
            if let Some(head) = head_in(&bytes) {
                return Some(head);
            }
        }
        None
    })
}

fn head_in(table: &[u8]) -> Option<String> {
    let (header, id_length) = match table.strip_prefix(b"REFT")?.first()? {
        1 => (24, 20),
        2 => (28, if table.get(24..28)? == b"s256" { 32 } else { 20 }),
        _ => return None,
    };
    let [b'r', high, middle, low] = *table.get(header..header + 4)? else { return None };
    // The first block's length counts the file's header. It ends with its restart points, and their number.
    let length = u32::from_be_bytes([0, high, middle, low]) as usize;
    let end = match table.get(..length) {
        Some([.., high, low]) => {
            length.checked_sub(2 + 3 * usize::from(u16::from_be_bytes([*high, *low])))?
        }
        _ => table.len(),
    };
    let mut records = Bytes(table.get(header + 4..end)?);
    let mut name = Vec::new();
    while name.as_slice() < b"HEAD".as_slice() {
        name.truncate(records.number()?);
        let length_and_kind = records.number()?;
        name.extend(records.take(length_and_kind >> 3)?);
        let _update = records.number()?;
        let value = match length_and_kind & 7 {
            0 => None,
            ids @ (1 | 2) => Some(hex::encode(&records.take(ids * id_length)?[..id_length])),
            3 => {
                let length = records.number()?;
                Some(format!("ref: {}", String::from_utf8_lossy(records.take(length)?)))
            }
            _ => return None,
        };
        if name == b"HEAD" {
            return value;
        }
    }
    None
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Seven bits a byte, where each further byte also adds one.
    fn number(&mut self) -> Option<usize> {
        let mut value = 0usize;
        loop {
            let byte = *self.0.split_off_first()?;
            value |= usize::from(byte & 0x7f);
            if byte < 0x80 {
                return Some(value);
            }
            value = value.checked_add(1)?.checked_mul(0x80)?;
        }
    }
}
