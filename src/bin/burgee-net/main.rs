//! burgee's opt-in requests, in a program of their own so that a hook loads no TLS, D-Bus or Apple framework.

mod http;
#[path = "../../tools/net/protocol.rs"]
mod protocol;

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use protocol::{Failure, Request, Response};

const MAX_REQUEST_BYTES: u64 = 1 << 20;

fn main() -> ExitCode {
    let request = (!io::stdin().is_terminal())
        .then(|| serde_json::from_reader(io::stdin().take(MAX_REQUEST_BYTES)).ok());
    let answer = match request.flatten() {
        Some(Request::CheckUrl(url)) => http::safe_url(&url).map(|_| Response::default()),
        Some(Request::Http(request)) => http::send(request),
        Some(Request::Keyring { service, user }) => read_keyring(&service, &user),
        None => {
            eprintln!("burgee-net {}: burgee runs this for its opt-in requests", env!("CARGO_PKG_VERSION"));
            return ExitCode::FAILURE;
        }
    };
    serde_json::to_writer(io::stdout(), &answer).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn read_keyring(service: &str, user: &str) -> Result<Response, Failure> {
    let cause = match keyring::Entry::new(service, user).and_then(|entry| entry.get_secret()) {
        Ok(secret) => {
            return Ok(Response { body: String::from_utf8_lossy(&secret).into(), ..Response::default() });
        }
        Err(keyring::Error::NoEntry) => return Err(Failure::NotFound),
        Err(keyring::Error::NoDefaultStore) => "no keyring is running".into(),
        Err(keyring::Error::Ambiguous(_)) => {
            format!("the keyring has more than one item '{service}' for user '{user}'")
        }
        Err(_) => "the keyring is locked, or access was denied".into(),
    };
    Err(Failure::Other(cause))
}
