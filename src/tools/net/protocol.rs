//! What burgee asks of `burgee-net`, as JSON on its standard input, and the answer on its standard output.
//! Secrets travel only on those two pipes.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Whether `Http` would accept this address. Nothing is contacted.
    CheckUrl(String),
    Http(Http),
    Keyring {
        service: String,
        user: String,
    },
}

/// A GET, or a POST if it has a body. Redirects are not followed.
#[derive(Serialize, Deserialize)]
pub struct Http {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    pub timeout_seconds: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Response {
    /// 0 unless the request was `Http`.
    pub status: u16,
    /// The status with its name, such as `502 Bad Gateway`.
    pub status_text: String,
    /// In seconds; 0 if the server named no wait.
    pub retry_after: u32,
    pub body: String,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// Not https, nor http on loopback.
    UnsafeUrl,
    /// The keyring has no such item.
    NotFound,
    /// The cause, in words that quote nothing that was sent or received.
    Other(String),
}
