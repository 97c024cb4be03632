//! Notices when somebody else logs in to a Claude Code config folder. It needs no token: the account's id is
//! in `.claude.json`.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::NAME;
use crate::session::{Board, Millis};
use crate::store::Home;
use crate::system::file;

/// Claude Code rewrites the file often, so one past this size is only read now and then.
const LARGE: u64 = 256 << 10;
const NOW_AND_THEN: Millis = 60_000;
const MAX_BYTES: u64 = 32 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Settings {
    oauth_account: Who,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Who {
    account_uuid: String,
    organization_uuid: Option<String>,
}

/// Runs at each refresh, before its usage readings are recorded.
pub fn notice(home: &Home, board: &mut Board, now: Millis) {
    for (dir, spelled) in board.accounts.get(NAME).into_iter().flatten() {
        let Ok((settings, metadata)) = file::open_regular(&settings_path(home, dir, spelled.is_some()))
        else {
            continue;
        };
        let changed_at = file::modified(&metadata);
        let known = board.limits.account(NAME, dir).map_or(0, |account| account.login.file_changed_at);
        let too_soon = metadata.len() > LARGE && (0..NOW_AND_THEN).contains(&(now - known));
        if changed_at != known && !too_soon && metadata.len() <= MAX_BYTES {
            board.limits.note_login(NAME, dir, digest(settings), changed_at);
        }
    }
}

/// The file is in the config folder, but beside the default one unless a variable chose that.
fn settings_path(home: &Home, dir: &Path, chosen: bool) -> PathBuf {
    let inside = dir.join(".claude.json");
    let beside = dir == home.user.join(".claude") && !(chosen && inside.exists());
    if beside { home.user.join(".claude.json") } else { inside }
}

fn digest(settings: impl Read) -> Option<String> {
    let Who { account_uuid, organization_uuid } =
        serde_json::from_reader::<_, Settings>(BufReader::new(settings)).ok()?.oauth_account;
    Some(hex::encode(&Sha256::digest(account_uuid + &organization_uuid.unwrap_or_default())[..8]))
}
