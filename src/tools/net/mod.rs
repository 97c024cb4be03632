//! `burgee-net`, the only program that speaks HTTP or reads a keyring. It is started for opt-in requests alone.

mod protocol;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
pub use protocol::{Failure, Http, Request, Response};

use super::program;

const NAME: &str = "burgee-net";

/// Beside this program, and never from PATH: it is handed secrets.
pub fn locate() -> Result<PathBuf> {
    let path = std::env::current_exe()
        .and_then(std::fs::canonicalize)
        .context("cannot find burgee's own path")?
        .with_file_name(NAME);
    anyhow::ensure!(
        program::is_program(&path),
        "{NAME} is missing from {}; install burgee again",
        path.parent().unwrap_or(&path).display()
    );
    Ok(path)
}

/// The outer error means that the program is missing, broken or past `limit`.
pub fn ask(request: &Request, limit: Duration) -> Result<Result<Response, Failure>> {
    let output = program::run(&mut Command::new(locate()?), &serde_json::to_vec(request)?, limit)?;
    // Not the parser's own message, which could quote a secret.
    serde_json::from_slice(&output.stdout)
        .ok()
        .with_context(|| format!("{NAME} is from another release; install burgee again"))
}
