//! Runs the commands of `[[values]]`, each in a task of its own, and only while there are sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use tokio::task::JoinSet;

use super::context::Context;
use crate::config::values::{CommandLine, Value};
use crate::engine::Input;
use crate::saved::values::Results;
use crate::session::{Board, Millis, text};
use crate::store::Home;
use crate::system::clock;
use crate::tools::{child, program};

const DEADLINE: Duration = Duration::from_secs(10);
const MAX_OUTPUT_BYTES: usize = 4096;
/// Changing directory in the child lets the deadline cover a dead mount.
const IN_DIRECTORY: &str = r#"cd -- "$1" || exit; shift; exec "$@""#;

pub async fn run(mut context: Context) {
    let (mut configured, mut tasks) = (Vec::<Value>::new(), JoinSet::new());
    while context.changed().await {
        let values = &context.latest().snapshot.config.values;
        if *values != configured {
            tasks.abort_all();
            configured.iter().for_each(|old| context.send(Input::Value(old.name.0.clone(), Results::new())));
            configured.clone_from(values);
            tasks = JoinSet::new();
            values.iter().for_each(|value| _ = tasks.spawn_local(keep(value.clone(), context.clone())));
        }
    }
}

async fn keep(value: Value, mut context: Context) {
    let every = value.every.millis().unwrap_or_default();
    let (mut results, mut sent, mut due) =
        (Results::new(), Results::new(), BTreeMap::<PathBuf, Millis>::new());
    loop {
        let dirs = directories(&value, &context.latest().snapshot.board);
        results.retain(|dir, _| dirs.contains(dir));
        // A time too far ahead is from before the clock was set back.
        due.retain(|dir, at| dirs.contains(dir) && *at <= clock::now() + every);
        if results != sent {
            sent.clone_from(&results);
            context.send(Input::Value(value.name.0.clone(), results.clone()));
        }
        // One at a time, longest overdue first.
        let next = dirs.into_iter().map(|dir| (due.get(&dir).copied(), dir)).min();
        match next {
            Some((at, dir)) if at.is_none_or(|at| at <= clock::now()) => {
                let result = run_command(&context.home, &value.command, &dir).await;
                results.insert(dir.clone(), result.map_err(|error| format!("{error:#}")));
                due.insert(dir, clock::now() + every);
            }
            next => {
                if !context.changed_or(next.and_then(|(at, _)| at)).await {
                    return;
                }
            }
        }
    }
}

/// Where a value is wanted. The empty path stands for the home.
fn directories(value: &Value, board: &Board) -> BTreeSet<PathBuf> {
    let sessions = board.live().filter(|session| session.is_listed());
    match value.per {
        Some(_) => sessions.filter_map(|session| session.facts.cwd.clone()).collect(),
        None => sessions.take(1).map(|_| PathBuf::new()).collect(),
    }
}

/// The error completes a sentence about the value.
async fn run_command(home: &Home, line: &CommandLine, dir: &Path) -> Result<String> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", IN_DIRECTORY, "sh"]).arg(home.user.join(dir));
    match line {
        CommandLine::Shell(line) => command.args(["/bin/sh", "-c", line]),
        CommandLine::Words(words) => {
            let (name, args) = words.split_first().context("has an empty command")?;
            let missing = || format!("runs {name}, which cannot be found; give its full path");
            command.arg(program::find(home, name).with_context(missing)?).args(args)
        }
    };
    let output = match child::run(command, &[], DEADLINE).await {
        Err(error) if error.is::<program::TimedOut>() => {
            bail!("took over {DEADLINE:?}; make its command quicker")
        }
        ran => ran.context("cannot be run")?,
    };
    ensure!(
        output.stdout.len() <= MAX_OUTPUT_BYTES,
        "printed over {} KiB; print less",
        MAX_OUTPUT_BYTES >> 10
    );
    if !output.status.success() {
        let complaint = text::sanitize(&String::from_utf8_lossy(&output.stderr), text::LINE);
        bail!("failed: {}", complaint.unwrap_or(output.status.to_string()));
    }
    Ok(text::sanitize(&String::from_utf8_lossy(&output.stdout), text::DETAIL).unwrap_or_default())
}
