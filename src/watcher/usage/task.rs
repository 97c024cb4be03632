//! Runs `burgee usage --due` when something is due. TLS, the keyring and the token stay out of the watcher.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::next_due;
use crate::system::{clock, log};
use crate::tools::child;
use crate::watcher::context::Context;

/// It asks for each account in turn, and a keyring may ask the user first.
const DEADLINE: Duration = Duration::from_secs(600);
const PAUSE: Duration = Duration::from_secs(5);
/// A child that fails could not store its attempt, so nothing else holds the next one back.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(300);

pub async fn run(mut context: Context) {
    let mut due = None;
    while context.changed_or(due).await {
        due = next_due(&context.latest().snapshot, clock::now());
        if due.is_some_and(|due| due <= clock::now()) {
            let fetch_and_pause = async {
                let fetched = fetch().await.map_err(|error| log::note(&context.home, error));
                tokio::time::sleep(if fetched.is_ok() { PAUSE } else { PAUSE_AFTER_FAILURE }).await
            };
            tokio::select! {
                () = fetch_and_pause => {}
                () = context.stopping() => return,
            }
        }
    }
}

async fn fetch() -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["usage", "--due"]);
    let status = child::run(command, &[], DEADLINE).await?.status;
    ensure!(status.success(), "`burgee usage` failed ({status})");
    Ok(())
}
