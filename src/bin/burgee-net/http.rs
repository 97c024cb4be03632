//! One HTTP request. A failure's words never quote the server, which could quote a token.

use std::io::{self, Read};
use std::net::IpAddr;
use std::time::Duration;

use reqwest::blocking::Client;
use reqwest::header::RETRY_AFTER;
use reqwest::{Url, redirect};

use crate::protocol::{Failure, Http, Response};

const MAX_BODY_BYTES: usize = 256 << 10;
const TOO_SLOW: &str = "did not answer in time";

/// A place where a secret may be sent.
pub fn safe_url(url: &str) -> Result<Url, Failure> {
    let is_safe = |url: &Url| url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url));
    Url::parse(url).ok().filter(is_safe).ok_or(Failure::UnsafeUrl)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

pub fn send(Http { url, headers, body, timeout_seconds }: Http) -> Result<Response, Failure> {
    let url = safe_url(&url)?;
    let client = client(&url).map_err(unreachable)?;
    let request = match body {
        Some(body) => client.post(url).body(body),
        None => client.get(url),
    };
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(name, value));
    // On the request, the timeout covers the whole exchange; on the client, only each read.
    let response = request.timeout(Duration::from_secs(timeout_seconds)).send().map_err(unreachable)?;
    let (status, retry_after) = (response.status(), retry_after(&response).unwrap_or_default());
    // A refusal counts even if its body cannot be read.
    let body = read_body(response)
        .or_else(|failure| if status.is_success() { Err(failure) } else { Ok(String::new()) })?;
    Ok(Response { status: status.as_u16(), status_text: status.to_string(), retry_after, body })
}

fn unreachable(error: reqwest::Error) -> Failure {
    if error.is_timeout() {
        return Failure::Other(TOO_SLOW.into());
    }
    Failure::Other(format!("cannot be reached ({})", anyhow::Error::new(error.without_url()).root_cause()))
}

fn client(url: &Url) -> reqwest::Result<Client> {
    #[cfg(not(target_os = "macos"))]
    #[allow(deprecated, reason = "aws-lc adds post-quantum key exchange, but also a long C build")]
    drop(rustls::crypto::ring::default_provider().install_default());
    let agent = concat!("burgee/", env!("CARGO_PKG_VERSION"));
    let client = Client::builder().user_agent(agent).redirect(redirect::Policy::none());
    // A proxy would see a plain request's token, and a plain request needs no certificates.
    if url.scheme() == "http" { client.no_proxy().tls_certs_only([]) } else { client }.build()
}

fn read_body(response: reqwest::blocking::Response) -> Result<String, Failure> {
    let mut body = Vec::new();
    let timed_out = |error: &io::Error| {
        error.get_ref().and_then(|inner| inner.downcast_ref()).is_some_and(reqwest::Error::is_timeout)
    };
    Err(Failure::Other(match response.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut body) {
        Ok(0..=MAX_BODY_BYTES) => return Ok(String::from_utf8_lossy(&body).into()),
        Ok(_) => format!("sent more than {} KiB", MAX_BODY_BYTES >> 10),
        Err(error) if timed_out(&error) => TOO_SLOW.into(),
        Err(_) => "broke off its answer".into(),
    }))
}

fn retry_after(response: &reqwest::blocking::Response) -> Option<u32> {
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
        for url in
            ["https://example.invalid/", "http://127.0.0.1:1/", "http://[::1]:1/u", "HTTP://LocalHost:1"]
        {
            assert!(safe_url(url).is_ok(), "{url}");
        }
        let elsewhere = ["example.invalid", "localhost.invalid", "127.0.0.1.invalid", "127.0.0.1@a.invalid"];
        for url in elsewhere.map(|host| format!("http://{host}/")) {
            assert!(safe_url(&url).is_err(), "{url}");
        }
        assert!(["ftp://127.0.0.1/", "127.0.0.1:1", " "].iter().all(|url| safe_url(url).is_err()));
    }
}
