//! Notices when somebody else logs in to an agent's config folder, since their limits are not the last login's.

use std::io::{BufReader, Read};
use std::path::Path;

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::session::Millis;
use crate::session::limits::Limits;
use crate::system::file;

/// An agent may rewrite the file often, so one past this size is only read now and then.
const LARGE: u64 = 256 << 10;
const NOW_AND_THEN: Millis = 60_000;
const MAX_BYTES: u64 = 32 << 20;

/// The JSON file that says who is logged in. Only the fields that the type names are taken from it.
pub trait LoginFile: DeserializeOwned {
    const AGENT: &str;

    fn who(self) -> Option<String>;
}

/// Runs at each refresh, before the readings that it brings are weighed.
pub fn notice<T: LoginFile>(limits: &mut Limits, config_dir: &Path, path: &Path, now: Millis) {
    let Ok((opened, metadata)) = file::open_regular(path) else { return };
    let changed_at = file::modified(&metadata);
    let known = limits.account(T::AGENT, config_dir).map_or(0, |account| account.login.file_changed_at);
    let too_soon = metadata.len() > LARGE && (0..NOW_AND_THEN).contains(&(now - known));
    if changed_at != known && !too_soon && metadata.len() <= MAX_BYTES {
        limits.note_login(T::AGENT, config_dir, digest::<T>(opened), changed_at);
    }
}

fn digest<T: LoginFile>(json: impl Read) -> Option<String> {
    let who = serde_json::from_reader::<_, T>(BufReader::new(json)).ok()?.who()?;
    Some(hex::encode(&Sha256::digest(who)[..8]))
}
