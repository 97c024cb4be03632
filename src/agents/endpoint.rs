//! An agent's usage endpoint, which the user may opt in to.

use std::time::Duration;

use sha2::{Digest, Sha256};

use super::accounts::Account;
use crate::config::Config;
use crate::session::limits::{Money, Reading};
use crate::system::Home;

pub trait Endpoint: Sync {
    /// Whether a request could be made at all. Reads no token and contacts nothing.
    fn check(&self) -> Result<(), Unavailable>;

    fn token(&self, login: &Login) -> Result<Token, Unavailable>;

    fn fetch(&self, token: &Token, timeout: Duration) -> Result<Figures, FetchFailure>;
}

/// Whose token is wanted.
pub struct Login<'a> {
    pub home: &'a Home,
    pub config: &'a Config,
    pub account: &'a Account,
    pub is_only_account: bool,
    /// Where the account's latest session keeps its login, if that is apart from the account's folder.
    pub login_dir: Option<&'a str>,
}

pub struct Figures {
    pub windows: Option<Reading>,
    /// Paid usage beyond the plan.
    pub extra: Option<Money>,
}

pub enum FetchFailure {
    /// Sending this token again would not help.
    Rejected(&'static str),
    /// `retry_after` is in seconds, and 0 if the server named no wait.
    Passing { reason: String, retry_after: u32 },
}

/// Has no `Debug` or `Display`, so it cannot slip into a message.
pub struct Token(String);

impl Token {
    pub fn secret(&self) -> &str {
        &self.0
    }

    /// A digest that shows when the token changes, and cannot be used as one.
    pub fn fingerprint(&self) -> String {
        hex::encode(&Sha256::digest(&self.0)[..4])
    }

    /// Keeps a damaged store's other contents, such as the refresh token, out of the request.
    pub fn parse(text: &str) -> Option<Self> {
        let plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~+/=".contains(&byte));
        (plain && (1..=4096).contains(&text.len())).then(|| Self(text.into()))
    }
}

#[derive(Debug)]
pub struct Unavailable {
    pub reason: String,
    /// Asking again may put a dialog in front of the user.
    pub refused: bool,
}

impl Unavailable {
    pub fn because(reason: impl ToString) -> Self {
        Self { reason: reason.to_string(), refused: false }
    }

    pub fn refusal(cause: impl std::fmt::Display) -> Self {
        let reason = format!("cannot read the login: {cause}; run `burgee usage --refresh` to ask again");
        Self { reason, refused: true }
    }
}
