//! What fetching has found, and when it may next be tried. The endpoint's windows are not here: they go
//! through the spool, to be weighed with the status line's.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config::usage::TokenSource;
use crate::session::Millis;
use crate::session::limits::{Money, Quota};
use crate::system::Document;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fetched {
    /// By the account's config directory.
    pub endpoint: BTreeMap<PathBuf, Endpoint>,
    #[serde(rename = "koryph")]
    pub quotas: Quotas,
}

impl Document for Fetched {
    const FILE: &str = "usage.json";
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Endpoint {
    /// Nobody may send a request during this.
    pub quiet: Wait,
    pub attempts: Attempts,
    /// The login that `extra` and the error belong to.
    pub login: Option<String>,
    pub extra: Option<Money>,
    /// This source refused the token or did not answer, so only the user may ask it again.
    pub refused_by: Option<TokenSource>,
    pub rejected: Option<Rejection>,
}

impl Endpoint {
    pub fn is_for(&self, login: Option<&str>) -> bool {
        self.login.as_deref().zip(login).is_none_or(|(ours, theirs)| ours == theirs)
    }
}

/// A token that the endpoint turned down, and so is not sent again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rejection {
    pub fingerprint: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Quotas {
    pub attempts: Attempts,
    pub accounts: Vec<Quota>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    /// From the last attempt until the watcher's next.
    pub rest: Wait,
    /// How many requests or commands in a row have failed.
    pub failures: u32,
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wait {
    pub from: Millis,
    pub seconds: u32,
}

impl Wait {
    /// When it ends, or ended. A clock that is set back can at most double it.
    pub fn end(self, now: Millis) -> Millis {
        let length = i64::from(self.seconds) * 1000;
        if self.from.saturating_sub(now) > length { now } else { self.from.saturating_add(length) }
    }
}
