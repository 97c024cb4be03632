//! `burgee allow` and `burgee deny`.

use anyhow::Result;

use super::print;
use crate::answers;
use crate::saved::requests::Verdict;
use crate::snapshot::Snapshot;
use crate::store::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let a waiting tool call run, once
    Allow {
        /// The request's id, from `burgee status --json`
        request: String,
    },
    /// Refuse a waiting tool call
    Deny {
        /// The request's id, from `burgee status --json`
        request: String,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let answer = |request: &str, verdict| answers::answer(&Snapshot::refresh(home), request, verdict);
    match command {
        Command::Allow { request } => print(format!("Allowed: {}\n", answer(&request, Verdict::Allow)?)),
        Command::Deny { request } => print(format!("Denied: {}\n", answer(&request, Verdict::Deny)?)),
    }
}
