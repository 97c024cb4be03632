//! Runs the commands of `[[values]]`, each in a task of its own, and only while there are sessions.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::json;
use tokio::task::JoinSet;

use super::context::Context;
use crate::config::values::{CommandLine, Value};
use crate::engine::Input;
use crate::session::{Board, Millis, Session, text};
use crate::store::values::Results;
use crate::system::{Home, clock};
use crate::tools::{child, program, shell};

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
    // For each session: when it is next due, and whether the last run had its status line's input.
    let (mut results, mut sent, mut due) =
        (Results::new(), Results::new(), BTreeMap::<String, (Millis, bool)>::new());
    loop {
        let published = context.latest();
        let owners = owners(&value, &published.snapshot.board);
        let has_input =
            |owner: Option<&Session>| owner.is_some_and(|it| context.inputs.borrow().contains_key(&it.key));
        results.retain(|name, _| owners.contains_key(name));
        // A time too far ahead is from before the clock was set back.
        due.retain(|name, (at, had_input)| {
            owners.get(name).is_some_and(|owner| has_input(*owner) == *had_input)
                && *at <= clock::now() + every
        });
        if results != sent {
            sent.clone_from(&results);
            context.send(Input::Value(value.name.0.clone(), results.clone()));
        }
        // One at a time, longest overdue first.
        let next = owners.into_iter().map(|(name, owner)| (due.get(&name).map(|due| due.0), name, owner));
        match next.min_by_key(|next| next.0) {
            Some((at, name, owner)) if at.is_none_or(|at| at <= clock::now()) => {
                let dir = owner.and_then(|session| session.facts.cwd.clone()).unwrap_or_default();
                let (input, had_input) = (owner.map(|session| input_of(&context, session)), has_input(owner));
                drop(published);
                let result =
                    run_command(&context.home, &value.command, &dir, &input.unwrap_or_default()).await;
                results.insert(name.clone(), result.map_err(|error| format!("{error:#}")));
                due.insert(name, (clock::now() + every, had_input));
            }
            next => {
                let at = next.and_then(|next| next.0);
                drop(published);
                if !context.changed_or(at).await {
                    return;
                }
            }
        }
    }
}

/// The sessions that a value is run for, by `ref`; or the empty name, if it runs once for all.
fn owners<'a>(value: &Value, board: &'a Board) -> BTreeMap<String, Option<&'a Session>> {
    let sessions = board.live().filter(|session| session.is_listed());
    match value.per {
        Some(_) => {
            sessions.filter(|it| it.facts.cwd.is_some()).map(|it| (it.key.to_string(), Some(it))).collect()
        }
        None => sessions.take(1).map(|_| (String::new(), None)).collect(),
    }
}

/// Its status line's last input. Without one, what any session has, under the same names.
fn input_of(context: &Context, Session { key, facts, .. }: &Session) -> String {
    let [cwd, transcript] =
        [&facts.cwd, &facts.transcript].map(|path| path.as_deref().and_then(Path::to_str));
    let known = || {
        json!({"session_id": key.id.to_string(), "agent": key.agent, "cwd": cwd, "transcript_path": transcript,
            "workspace": {"current_dir": cwd}, "model": {"display_name": facts.model},
            "cost": {"total_cost_usd": facts.cost_usd}})
    };
    format!("{}\n", context.inputs.borrow().get(key).cloned().unwrap_or_else(known))
}

/// The error completes a sentence about the value.
async fn run_command(home: &Home, line: &CommandLine, dir: &Path, input: &str) -> Result<String> {
    let mut command = Command::new("/bin/sh");
    shell::lend(home, &mut command).args(["-c", IN_DIRECTORY, "sh"]).arg(home.user.join(dir));
    match line {
        CommandLine::Shell(line) => command.args(["/bin/sh", "-c", line]),
        CommandLine::Words(words) => {
            let (name, args) = words.split_first().context("has an empty command")?;
            let missing = || format!("runs {name}, which cannot be found; give its full path");
            command.arg(program::find(home, name).with_context(missing)?).args(args)
        }
    };
    let output = match child::run(command, input.as_bytes(), DEADLINE).await {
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
