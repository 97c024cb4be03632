//! The token in what a store holds.

use serde_json::Value;

use crate::agents::endpoint::{Token, Unavailable};
use crate::system::clock;

pub const CANNOT_READ_USAGE: &str =
    "this login cannot read usage: it lacks the user:profile scope; use /login in Claude Code";

/// `Ok(None)` when a store works but holds no login.
pub(super) type Found = Result<Option<Token>, Unavailable>;

/// Claude Code's JSON; that JSON in hex, as `security` prints it when it is not plain; or a bare token.
pub(super) fn from_secret(secret: &[u8]) -> Found {
    let secret = secret.strip_prefix("\u{feff}".as_bytes()).unwrap_or(secret).trim_ascii();
    let is_json = |bytes: &[u8]| bytes.trim_ascii_start().starts_with(b"{");
    match hex::decode(secret) {
        Ok(decoded) if is_json(&decoded) => from_json(&decoded),
        _ if is_json(secret) => from_json(secret),
        _ => Ok(String::from_utf8_lossy(secret).lines().next().and_then(|line| Token::parse(line.trim()))),
    }
}

pub(super) fn from_json(json: &[u8]) -> Found {
    let stored: Value = serde_json::from_slice(json)
        .map_err(|_| Unavailable::because("the stored login is not valid JSON; use /login in Claude Code"))?;
    let login = &stored["claudeAiOauth"];
    let Some(token) = login["accessToken"].as_str().and_then(Token::parse) else { return Ok(None) };
    if login["expiresAt"].as_f64().is_some_and(|at| at > 0.0 && at <= clock::now() as f64) {
        return Err(Unavailable::because("the token has expired; waiting for Claude Code to renew it"));
    }
    let scopes = login["scopes"].as_array().filter(|scopes| !scopes.is_empty());
    if scopes.is_some_and(|scopes| !scopes.iter().any(|scope| scope == "user:profile")) {
        return Err(Unavailable::because(CANNOT_READ_USAGE));
    }
    Ok(Some(token))
}
