//! `burgee report`: any script or other agent sets a row of its own.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::session::{Event, Facts, Failure, Key, SessionId, Signal, State, Via, text};
use crate::store::spool;
use crate::system::{Home, clock, process};
use crate::tools::terminal;
use crate::{agents, watcher};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  burgee report deploy working --title 'Deploy the site' --pid $$")]
pub struct Args {
    /// Names the row; a later report with the same id and agent updates it
    id: String,
    /// The row's state; `ended` closes it
    #[arg(ignore_case = true, value_parser = states())]
    state: State,
    /// What to call the row [default: its last title, else its id]
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// What it is doing or waiting for, or what went wrong
    #[arg(long, allow_hyphen_values = true)]
    message: Option<String>,
    /// End the row when this process ends; a `done` or `error` given without it outlives the process
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    pid: Option<u32>,
    /// Whose row it is
    #[arg(long, default_value = "script", value_name = "NAME")]
    agent: String,
    /// The folder that gives the row its project and branch [default: where it was first reported]
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,
}

fn states() -> impl TypedValueParser<Value = State> {
    PossibleValuesParser::new(State::ALL.map(State::name)).map(|name| {
        State::ALL.into_iter().find(|state| name.eq_ignore_ascii_case(state.name())).unwrap_or_default()
    })
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let key = key(&args)?;
    let process = args.pid.map(process::identify).filter(|_| args.state != State::Ended);
    if let Some(process) = process {
        ensure!(
            process::is_alive(process),
            "no process has the pid {}; leave --pid out or correct it",
            process.pid
        );
    }
    let message = sanitized("--message", args.message.as_deref(), text::DETAIL)?;
    let absolute =
        |dir: &Path| std::path::absolute(home.expand(dir)).ok().filter(|dir| dir.to_str().is_some());
    let facts = Facts {
        title: sanitized("--title", args.title.as_deref(), text::NAME)?,
        generated_title: text::sanitize(key.id.as_str(), text::NAME),
        // Empty rather than absent, so that the last message does not outlive its state.
        activity: Some(
            message.as_deref().and_then(|message| text::sanitize(message, text::LINE)).unwrap_or_default(),
        ),
        cwd: args.cwd.as_deref().and_then(absolute),
        process,
        // One script may keep several rows.
        shared_process: Some(true),
        reported: Some(true),
        ..terminal::facts(&|name| std::env::var(name).ok())
    };
    let failure = (args.state == State::Error).then(|| Failure { kind: "error".into(), message });
    let mut signals = Vec::from_iter(absolute(".".as_ref()).map(Signal::FirstFolder));
    signals.extend([Signal::facts(facts), Signal::Set { state: args.state, failure }]);
    // A script exits just after its outcome, and the outcome is what the user wants to see.
    if process.is_none() && matches!(args.state, State::Done | State::Error) {
        signals.push(Signal::Released);
    }
    spool::push(home, &[Event::new(key, clock::now(), Via::Hook, signals)])?;
    watcher::ensure_running(home);
    Ok(())
}

fn key(args: &Args) -> Result<Key> {
    let name = |what: &str, raw: &str| {
        let refusal = || {
            format!("'{}' cannot be {what}; {}", text::sanitize(raw, 40).unwrap_or_default(), SessionId::RULE)
        };
        SessionId::parse(raw.trim()).with_context(refusal)
    };
    let agent = name("an agent's name", &args.agent.to_lowercase())?.to_string();
    ensure!(!agents::is_reserved(&agent), "burgee follows {agent} by itself; give --agent another name");
    Ok(Key { agent, id: name("an id", &args.id)? })
}

fn sanitized(flag: &str, raw: Option<&str>, max: usize) -> Result<Option<String>> {
    let limit = text::MAX_INPUT_BYTES;
    ensure!(
        raw.is_none_or(|raw| raw.len() <= limit),
        "{flag} is over the limit of {} KiB; shorten it",
        limit >> 10
    );
    Ok(raw.and_then(|raw| text::sanitize(raw, max)))
}
