//! Who is logged in to a Claude Code config folder. It takes no token: the account's id is in `.claude.json`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::NAME;
use crate::agents::login::{self, LoginFile};
use crate::session::{Board, Millis};
use crate::system::Home;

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

impl LoginFile for Settings {
    const AGENT: &str = NAME;

    fn who(self) -> Option<String> {
        Some(self.oauth_account.account_uuid + &self.oauth_account.organization_uuid.unwrap_or_default())
    }
}

pub fn notice(home: &Home, board: &mut Board, now: Millis) {
    for (dir, spelled) in board.accounts.get(NAME).into_iter().flatten() {
        login::notice::<Settings>(&mut board.limits, dir, &settings_path(home, dir, spelled.is_some()), now);
    }
}

/// The file is in the config folder, but beside the default one unless a variable chose that.
fn settings_path(home: &Home, dir: &Path, chosen: bool) -> PathBuf {
    let inside = dir.join(".claude.json");
    let beside = dir == home.user.join(".claude") && !(chosen && inside.exists());
    if beside { home.user.join(".claude.json") } else { inside }
}
