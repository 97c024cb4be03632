//! `burgee-net`, the only program that speaks HTTP or reads a keyring. It is started for opt-in requests alone.

mod protocol;

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
pub use protocol::{Failure, Http, Request, Response};

use super::{program, shell};
use crate::system::Home;

const NAME: &str = "burgee-net";

/// The outer error means that the program is missing, broken or past `limit`.
pub fn ask(request: &Request, limit: Duration) -> Result<Result<Response, Failure>> {
    let mut command = Command::new(program::beside(NAME)?);
    let output =
        program::run(shell::lend(&Home::read_only()?, &mut command), &serde_json::to_vec(request)?, limit)?;
    // Not the parser's own message, which could quote a secret.
    serde_json::from_slice(&output.stdout)
        .ok()
        .with_context(|| format!("{NAME} is from another release; install burgee again"))
}
