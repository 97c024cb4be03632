//! `burgee replay`: a recording through the real decoders and reducer, on a virtual clock.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::agents::{self, Agent, Replayer, Sender};
use crate::alerts::AlertReplay;
use crate::session::{Board, Event, Key, Millis, Signal, State, Via};
use crate::system::json;

/// Where the virtual clock starts: before any time that a payload mentions.
const EPOCH: Millis = 1_000_000_000_000;
const RUNS_ON_FOR: Millis = 10_000;
const MAX_LINE: u64 = 64 << 20;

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
    let mut print_changes = |board: &Board, at: Millis| {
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

fn print_alerts(agent: &dyn Agent, recording: impl BufRead, args: &Args) -> Result<()> {
    let mut replay = AlertReplay::new(EPOCH - RUNS_ON_FOR);
    play(agent, recording, &args.file, &mut |board, now| {
        replay.observe(board, now).into_iter().try_for_each(|(at, notice)| {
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
    agent: &dyn Agent,
    mut recording: impl BufRead,
    path: &Path,
    observe: &mut dyn FnMut(&Board, Millis) -> Result<()>,
) -> Result<()> {
    let failed = || format!("cannot read {}", path.display());
    let (mut board, mut replayer) = (Board::default(), agent.replayer());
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
        run_until(&mut board, now, observe)?;
        decode(agent, &mut replayer, &line, &board, now)
            .into_iter()
            .for_each(|event| agents::apply(&mut board, event));
        observe(&board, now)?;
    }
    run_until(&mut board, now + RUNS_ON_FOR, observe)?;
    observe(&board, now + RUNS_ON_FOR)
}

fn run_until(
    board: &mut Board,
    now: Millis,
    observe: &mut dyn FnMut(&Board, Millis) -> Result<()>,
) -> Result<()> {
    while let Some(at) = board.next_follow_up().filter(|at| *at <= now) {
        board.advance(at);
        observe(board, at)?;
    }
    Ok(())
}

fn decode(
    agent: &dyn Agent,
    replayer: &mut Option<Box<dyn Replayer>>,
    line: &Value,
    board: &Board,
    at: Millis,
) -> Vec<Event> {
    let pid = line["pid"].as_u64().and_then(|pid| pid.try_into().ok());
    let config_dir_variable = agent.program().and_then(|program| program.config_dir_variable);
    let variables = &|name: &str| {
        let field = if name == "TMUX_PANE" {
            Some("tmux_pane")
        } else {
            config_dir_variable.filter(|v| *v == name).and(Some("config_dir"))
        };
        line[field?].as_str().map(Into::into)
    };
    let sender = Sender { at, caller: agent.recorded_caller(pid), variables, user_home: Path::new("/") };
    match (line["src"].as_str(), pid) {
        (Some("hook"), _) => agent.hook(&line["payload"], &sender).into_iter().collect(),
        (Some("process"), Some(pid)) if line["alive"] == false => {
            let held =
                board.live().filter(|session| session.facts.process.is_some_and(|held| held.pid == pid));
            held.map(|session| Event::new(session.key.clone(), at, Via::Other, vec![Signal::Left { pid }]))
                .collect()
        }
        (Some("user" | "expect"), _) => Vec::new(),
        _ => replayer.as_mut().map(|replayer| replayer.line(line, &sender, board)).unwrap_or_default(),
    }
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
