//! The keychain item that holds an account's login, and the two ways to read it.

use std::fmt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::{Found, Unavailable, from_secret};
use crate::agents::accounts::Account;
use crate::tools::{net, program};

/// Claude Code writes the item with this program, so the keychain lets it read without a dialog.
pub(super) const SECURITY: &str = "/usr/bin/security";
const SECURITY_FOUND_NOTHING: i32 = 44;

pub(super) struct Item {
    pub service: String,
    /// Always named, since another item can share the service and hold only MCP tokens.
    pub user: String,
}

impl Item {
    pub fn of(account: &Account) -> Self {
        let login_name =
            || program::output(Command::new("/usr/bin/id").arg("-un"), Duration::from_secs(5)).ok();
        let user = std::env::var("USER").ok().filter(|user| !user.is_empty()).or_else(login_name);
        Self::named(account.variable.as_deref(), user.unwrap_or_default().trim_end_matches('\n'))
    }

    /// `config_dir` is `CLAUDE_CONFIG_DIR` exactly as spelled: a trailing slash makes another item.
    pub fn named(config_dir: Option<&str>, user: &str) -> Self {
        let suffix =
            |dir: &str| format!("-{}", hex::encode(&Sha256::digest(String::from_iter(dir.nfc()))[..4]));
        let plain = user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        Self {
            service: format!("Claude Code-credentials{}", config_dir.map(suffix).unwrap_or_default()),
            user: if plain && !user.is_empty() { user } else { "claude-code-user" }.into(),
        }
    }

    pub fn through_security(&self, security: &Path, timeout: Duration) -> Found {
        let mut command = Command::new(security);
        command.args(["find-generic-password", "-s", &self.service, "-a", &self.user, "-w"]);
        let output = program::run(&mut command, &[], timeout).map_err(Unavailable::refusal)?;
        match output.status.code() {
            Some(0) => from_secret(&output.stdout),
            Some(SECURITY_FOUND_NOTHING) => Ok(None),
            _ => Err(Unavailable::refusal("the keychain is locked, or access was denied")),
        }
    }

    pub fn through_keyring(&self, timeout: Duration) -> Found {
        let request = net::Request::Keyring { service: self.service.clone(), user: self.user.clone() };
        match net::ask(&request, timeout) {
            Ok(Ok(secret)) => from_secret(secret.body.as_bytes()),
            Ok(Err(net::Failure::Other(cause))) => Err(Unavailable::refusal(cause)),
            Ok(Err(_)) => Ok(None),
            Err(error) if error.is::<program::TimedOut>() => {
                Err(Unavailable::refusal("the keyring did not answer in time"))
            }
            Err(error) => Err(Unavailable::because(format!("{error:#}"))),
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "item '{}' for user '{}'", self.service, self.user)
    }
}
