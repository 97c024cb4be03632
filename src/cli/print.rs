//! Standard output.

use std::io::Write;

use anyhow::Result;

pub const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Prints without panicking on a closed pipe, which `main` counts as success.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    stdout.write_all(text.to_string().as_bytes())?;
    Ok(stdout.flush()?)
}
