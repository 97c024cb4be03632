//! `burgee replay`: a recording through the real sources and engine, on a virtual clock.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::agents::{self, Agent};
use crate::engine::Replay;
use crate::session::rows::Transition;
use crate::session::{Board, Key, Millis, State};
use crate::system::json;
use crate::watcher::alerts::AlertReplay;

/// Where the virtual clock starts: before any time that a payload mentions.
const EPOCH: Millis = 1_000_000_000_000;
const RUNS_ON_FOR: Millis = 10_000;
const MAX_LINE: u64 = 64 << 20;

type Observer<'a> = &'a mut dyn FnMut(&Board, Vec<Transition>, Millis) -> Result<()>;

#[derive(clap::Args)]
pub struct Args {
    /// Whose recording it is
    #[arg(long, value_parser = clap::builder::PossibleValuesParser::new(agents::names()))]
    agent: String,
    /// Print one JSON object for each change
    #[arg(long)]
    json: bool,
    /// Print the alerts that it would raise, instead of the changes
    #[arg(long)]
    alerts: bool,
    /// The recording: one JSON object a line, each with `t` and `src`
    file: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    let agent = agents::named(&args.agent).context("unknown agent")?;
    let file = File::open(&args.file).with_context(|| format!("cannot read {}", args.file.display()))?;
    let recording = BufReader::new(file);
    if args.alerts {
        return print_alerts(agent, recording, &args);
    }
    let mut shown = BTreeMap::new();
    let mut print_changes = |board: &Board, _, at: Millis| {
        changes(board, &mut shown).into_iter().try_for_each(|(key, state)| {
            let (t, id, state) = (at - EPOCH, key.id, state.name());
            super::print(match args.json {
                true => format!("{}\n", json!({"t": t, "id": id, "state": state})),
                false => format!("{:>9.3}s  {id}  {state}\n", t as f64 / 1000.0),
            })
        })
    };
    play(agent, recording, &args.file, &mut print_changes)
}

fn print_alerts(agent: &'static dyn Agent, recording: impl BufRead, args: &Args) -> Result<()> {
    let mut replay = AlertReplay::new(EPOCH - RUNS_ON_FOR);
    play(agent, recording, &args.file, &mut |board, transitions, now| {
        replay.observe(board, transitions, now).into_iter().try_for_each(|(at, notice)| {
            let (t, id) = (at - EPOCH, notice.session.as_ref().map(|row| &row.id));
            let (kind, reminder, text) = (notice.alert.kind, notice.alert.reminder, notice.one_line());
            let line = json!({"t": t, "id": id, "kind": kind, "reminder": reminder, "sound": notice.sound, "text": text});
            super::print(match args.json {
                true => format!("{line}\n"),
                false => format!("{:>9.3}s  {}  {text}\n", t as f64 / 1000.0, id.map_or("-", String::as_str)),
            })
        })
    })
}

/// Calls `observe` after each line and each timed follow-up, and at the end.
pub fn play(
    agent: &'static dyn Agent,
    mut recording: impl BufRead,
    path: &Path,
    observe: Observer,
) -> Result<()> {
    let failed = || format!("cannot read {}", path.display());
    let mut replay = Replay::new(agent)?;
    let (mut now, mut text) = (EPOCH, Vec::new());
    for number in 1.. {
        text.clear();
        let length = recording.by_ref().take(MAX_LINE).read_until(b'\n', &mut text).with_context(failed)?;
        let place = || format!("{}:{number}", path.display());
        ensure!((length as u64) < MAX_LINE, "{} is over the limit of {} MiB", place(), MAX_LINE >> 20);
        if length == 0 {
            break;
        }
        if text.trim_ascii().is_empty() {
            continue;
        }
        let line = json::read_object(&text[..]).map(|line| line.value).unwrap_or_default();
        let Some(t) = line["t"].as_f64().filter(|t| (0.0..1e14).contains(t)) else {
            eprintln!("burgee: {} is not a JSON object with a time `t`; skipped", place());
            continue;
        };
        now = now.max(EPOCH + t as Millis);
        step(&mut replay, &line, now, observe)?;
    }
    step(&mut replay, &Value::Null, now + RUNS_ON_FOR, observe)
}

fn step(replay: &mut Replay, line: &Value, now: Millis, observe: Observer) -> Result<()> {
    while let Some(at) = replay.next_refresh().filter(|at| *at <= now) {
        replay.step(&Value::Null, at)?;
        let transitions = replay.transitions();
        observe(replay.board(), transitions, at)?;
    }
    replay.step(line, now)?;
    let transitions = replay.transitions();
    observe(replay.board(), transitions, now)
}

/// The rows whose state differs from `shown`, which is brought up to date. A row that goes away has ended.
fn changes(board: &Board, shown: &mut BTreeMap<Key, State>) -> Vec<(Key, State)> {
    let listed = board.live().filter(|session| session.is_listed());
    let now: BTreeMap<_, _> = listed.map(|session| (session.key.clone(), session.state)).collect();
    let gone = shown.keys().filter(|key| !now.contains_key(key)).map(|key| (key.clone(), State::Ended));
    let moved = now.iter().filter(|(key, state)| shown.get(key) != Some(state));
    let changes = gone.chain(moved.map(|(key, state)| (key.clone(), *state))).collect();
    *shown = now;
    changes
}
