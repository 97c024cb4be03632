//! The HTTP request. Nothing that the server says is ever shown or stored as text: it could quote the token.

use std::io::{self, Read};
use std::net::IpAddr;
use std::time::Duration;

use reqwest::blocking::{Client, Response};
use reqwest::header::{ACCEPT, RETRY_AFTER};
use reqwest::{StatusCode, Url, redirect};
use serde_json::Value;

use super::token::{CANNOT_READ_USAGE, Token};

const ENDPOINT: &str = "https://api.anthropic.com/api/oauth/usage";
const MAX_BODY_BYTES: usize = 256 << 10;

/// A place where the token may be sent.
pub(super) struct Address(Url);

impl Address {
    pub fn from_env() -> Result<Self, &'static str> {
        let chosen = std::env::var_os("BURGEE_USAGE_URL").filter(|url| !url.is_empty());
        Self::parse(&chosen.map_or(ENDPOINT.into(), |url| url.to_string_lossy().into_owned()))
    }

    fn parse(url: &str) -> Result<Self, &'static str> {
        let is_safe = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
        let url = Url::parse(url).ok().filter(is_safe);
        url.map(Self).ok_or("BURGEE_USAGE_URL must be https, or http on loopback; correct it or unset it")
    }
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

pub(super) enum Failure {
    /// Sending this token again would not help.
    Rejected(&'static str),
    /// `retry_after` is in seconds, and 0 if the server named no wait.
    Passing { reason: String, retry_after: u32 },
}

impl Failure {
    fn passing(what: impl std::fmt::Display) -> Self {
        Self::Passing { reason: format!("the usage endpoint {what}; trying again later"), retry_after: 0 }
    }

    fn unreachable(error: reqwest::Error) -> Self {
        if error.is_timeout() {
            return Self::passing("did not answer in time");
        }
        Self::passing(format_args!(
            "cannot be reached ({})",
            anyhow::Error::new(error.without_url()).root_cause()
        ))
    }
}

/// The JSON object of a successful answer.
pub(super) fn get(address: &Address, token: &Token, timeout: Duration) -> Result<Value, Failure> {
    let request = client(address).map_err(Failure::unreachable)?.get(address.0.clone());
    let request = request.bearer_auth(token.secret()).header("anthropic-beta", "oauth-2025-04-20");
    // On the request, the timeout covers the whole exchange; on the client, only each read.
    let response = request.header(ACCEPT, "application/json").timeout(timeout).send();
    let response = response.map_err(Failure::unreachable)?;
    let (status, retry_after) = (response.status(), retry_after(&response).unwrap_or_default());
    match status {
        StatusCode::OK => {
            let body = serde_json::from_slice::<Value>(&body(response)?).ok();
            let body = body.filter(|body| body.is_object() && body["error"].is_null());
            body.ok_or_else(|| Failure::passing("sent something other than usage in JSON"))
        }
        StatusCode::UNAUTHORIZED => Err(Failure::Rejected(
            "the usage endpoint turned the token down (401); waiting for Claude Code to renew it, or use /login",
        )),
        StatusCode::FORBIDDEN => {
            let names_scope = |body: Vec<u8>| String::from_utf8_lossy(&body).contains("user:profile");
            Err(Failure::Rejected(if body(response).is_ok_and(names_scope) {
                CANNOT_READ_USAGE
            } else {
                "the usage endpoint forbids this login (403); use /login in Claude Code"
            }))
        }
        StatusCode::TOO_MANY_REQUESTS => {
            let reason = "the usage endpoint is limiting requests (429), which is not your plan's limit; \
                          trying again later";
            Err(Failure::Passing { reason: reason.into(), retry_after })
        }
        _ => {
            let reason = format!("the usage endpoint answered {status}; trying again later");
            Err(Failure::Passing { reason, retry_after })
        }
    }
}

fn client(address: &Address) -> reqwest::Result<Client> {
    #[cfg(not(target_os = "macos"))]
    #[allow(
        deprecated,
        reason = "aws-lc adds post-quantum key exchange, but also weight to every hook's binary"
    )]
    drop(rustls::crypto::ring::default_provider().install_default());
    let agent = concat!("burgee/", env!("CARGO_PKG_VERSION"));
    let client = Client::builder().user_agent(agent).redirect(redirect::Policy::none());
    // A proxy would see a plain request's token, and a plain request needs no certificates.
    if address.0.scheme() == "http" { client.no_proxy().tls_certs_only([]) } else { client }.build()
}

fn body(response: Response) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    let timed_out = |error: &io::Error| {
        error.get_ref().and_then(|inner| inner.downcast_ref()).is_some_and(reqwest::Error::is_timeout)
    };
    match response.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut body) {
        Ok(0..=MAX_BODY_BYTES) => Ok(body),
        Ok(_) => Err(Failure::passing(format_args!("sent more than {} KiB", MAX_BODY_BYTES >> 10))),
        Err(error) if timed_out(&error) => Err(Failure::passing("did not answer in time")),
        Err(_) => Err(Failure::passing("broke off its answer")),
    }
}

fn retry_after(response: &Response) -> Option<u32> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date = || {
        let date = jiff::fmt::rfc2822::parse(value).ok()?.timestamp();
        Some(date.duration_since(jiff::Timestamp::now()).as_secs_f64())
    };
    value.parse::<f64>().ok().or_else(until_date).map(|seconds| seconds.ceil() as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only parses: nothing is contacted.
    #[test]
    fn plain_http_is_for_loopback_only() {
        for url in [ENDPOINT, "http://127.0.0.1:1/", "http://[::1]:1/u", "HTTP://LocalHost:1"] {
            assert!(Address::parse(url).is_ok(), "{url}");
        }
        let elsewhere = ["example.invalid", "localhost.invalid", "127.0.0.1.invalid", "127.0.0.1@a.invalid"];
        for url in elsewhere.map(|host| format!("http://{host}/")) {
            assert!(Address::parse(&url).is_err(), "{url}");
        }
        assert!(["ftp://127.0.0.1/", "127.0.0.1:1", " "].iter().all(|url| Address::parse(url).is_err()));
    }
}
