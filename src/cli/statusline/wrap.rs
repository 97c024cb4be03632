//! The user's own status line command. It runs in a process of its own, which outlives a cancelled render
//! and leaves the output in a file for the next one.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::input::Input;
use crate::session::{Millis, SessionId};
use crate::system::lock::{self, Lock};
use crate::system::{Home, atomic, clock, digest, file, log};
use crate::tools::program;

/// Set for a wrapped command: a digest of it, and of each that it runs inside.
pub const INSIDE: &str = "BURGEE_WRAPPED";
/// The argument that makes `burgee statusline` the process that runs it.
pub const RUN: &str = "--run-wrapped";

/// Claude Code cancels a render when the next is due, which can be a second later.
const PATIENCE: Duration = Duration::from_millis(700);
const DEADLINE: Duration = Duration::from_secs(15);
/// A command may show a clock, or anything else that its input does not hold.
const FRESH_FOR: Millis = 30_000;
const OUTLIVES_FAILURE_FOR: Millis = 60_000;
const KEPT_FOR: Millis = 2 * 86_400_000;
const MAX_DEPTH: usize = 8;
const MAX_OUTPUT_BYTES: usize = 16 << 10;

#[derive(Default, Serialize, Deserialize)]
struct Cached {
    version: u32,
    input: u64,
    output: String,
    #[serde(default)]
    ran_at: Millis,
    #[serde(default)]
    failing_since: Option<Millis>,
}

impl Cached {
    const VERSION: u32 = 1;

    fn load(path: &Path) -> Option<Self> {
        let cached: Self = serde_json::from_slice(&file::read(path, 1 << 20).ok()??).ok()?;
        (cached.version == Self::VERSION).then_some(cached)
    }

    fn is_current(&self, command: &str, input: &Input) -> bool {
        self.input == fingerprint(command, input) && (0..FRESH_FOR).contains(&(clock::now() - self.ran_at))
    }
}

/// The commands of `--wrap`, in order.
pub fn commands<'a>(args: &[&'a str]) -> Vec<&'a str> {
    let (mut args, mut found) = (args.iter(), Vec::new());
    while let Some(&arg) = args.next() {
        found.extend(if arg == "--wrap" { args.next().copied() } else { arg.strip_prefix("--wrap=") });
    }
    found.retain(|command| !command.trim().is_empty());
    found
}

fn run_inside(outer: &str, command: &str, input: &Input) -> Result<program::Output> {
    let inside = format!("{outer} {}", digest(command));
    program::run(Command::new("/bin/sh").args(["-c", command]).env(INSIDE, inside), &input.bytes, DEADLINE)
}

/// For a burgee that a wrapped command has led back to. The outer one draws burgee's line, but only this one
/// knows the user's. A command that is running already would never end.
pub fn pass_through(outer: &str, commands: &[&str], input: Input) {
    let running: Vec<_> = outer.split_whitespace().collect();
    let is_new =
        |command: &&&str| running.len() < MAX_DEPTH && !running.contains(&&*digest(**command).to_string());
    for ran in commands.iter().filter(is_new).flat_map(|command| run_inside(outer, command, &input)) {
        _ = crate::cli::print(format_args!("{}\n", String::from_utf8_lossy(&ran.stdout).trim_end()));
    }
}

/// `place` counts the commands before this one.
fn cache_path(home: &Home, place: usize, input: &Input) -> PathBuf {
    let id = input.value["session_id"].as_str().and_then(SessionId::parse);
    let id = id.as_ref().map_or("unknown", SessionId::as_str);
    home.state.join("wrapped").join(if place == 0 {
        format!("{id}.json")
    } else {
        format!("{id}+{place}.json")
    })
}

/// Leaves out the session's age, which differs on every run.
fn fingerprint(command: &str, input: &Input) -> u64 {
    let mut steady = input.value.clone();
    if let Some(cost) = steady.get_mut("cost").and_then(|cost| cost.as_object_mut()) {
        cost.shift_remove("total_duration_ms");
    }
    digest(&(command, steady.to_string(), std::env::var_os("COLUMNS")))
}

pub struct Started {
    last: Option<String>,
    running: Option<(mpsc::Receiver<String>, Instant)>,
}

/// Starts the command, unless it has just had this input or is still running.
pub fn start(home: &Home, place: usize, command: &str, input: &Input) -> Started {
    let path = cache_path(home, place, input);
    let cached = Cached::load(&path);
    let current = cached.as_ref().is_some_and(|cached| cached.is_current(command, input));
    let wanted = !current && lock::held(&path.with_extension("lock")).is_none();
    let started = wanted
        .then(|| spawn(place, command, input.bytes.clone()).map_err(|error| log::note(home, error)).ok());
    Started {
        last: cached.map(|cached| cached.output),
        running: started.flatten().map(|output| (output, Instant::now() + PATIENCE)),
    }
}

fn spawn(place: usize, command: &str, input: Vec<u8>) -> Result<mpsc::Receiver<String>> {
    let mut runner = Command::new(std::env::current_exe()?);
    runner.args(["statusline", RUN, command, &place.to_string()]).process_group(0);
    let mut runner = runner.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let (sender, output) = mpsc::channel();
    std::thread::spawn(move || {
        _ = runner.stdin.take().map(|mut stdin| stdin.write_all(&input));
        let printed = runner.wait_with_output().ok().filter(|done| !done.stdout.is_empty());
        printed.map(|done| sender.send(String::from_utf8_lossy(&done.stdout).into_owned()))
    });
    Ok(output)
}

impl Started {
    /// The new output if it comes in time, else the last.
    pub fn output(self) -> Option<String> {
        let wait = |(output, deadline): (mpsc::Receiver<String>, Instant)| {
            output.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
        };
        let output = self.running.and_then(wait).or(self.last)?;
        Some(output.trim_end().to_owned()).filter(|output| !output.is_empty())
    }
}

/// Runs the command as Claude Code would, then keeps and prints its output. With a read-only home it only prints.
pub fn run(home: &Home, place: usize, command: &str, input: Input) {
    let path = cache_path(home, place, &input);
    let held = Lock::within(&path.with_extension("lock"), Duration::from_millis(50));
    if matches!(held, Ok(None)) {
        return;
    }
    let before = Cached::load(&path);
    // Another run may have finished since this one was started.
    if let Some(cached) = before.as_ref().filter(|cached| cached.is_current(command, &input)) {
        return drop(crate::cli::print(format_args!("{}\n", cached.output)));
    }
    let ran = run_inside("", command, &input);
    let (ran_at, mut failing_since) = (clock::now(), None);
    let output = match ran.map_err(|error| log::note(home, error.context("wrapped status line"))) {
        Ok(ran) if ran.status.success() || !ran.stdout.is_empty() => {
            String::from_utf8_lossy(&ran.stdout[..ran.stdout.len().min(MAX_OUTPUT_BYTES)]).into_owned()
        }
        _ => {
            let since = *failing_since
                .insert(before.as_ref().and_then(|cached| cached.failing_since).unwrap_or(ran_at));
            let last = before.as_ref().filter(|_| ran_at - since < OUTLIVES_FAILURE_FOR);
            last.map(|cached| cached.output.clone()).unwrap_or_default()
        }
    };
    let cached = Cached {
        version: Cached::VERSION,
        input: fingerprint(command, &input),
        output,
        ran_at,
        failing_since,
    };
    _ = serde_json::to_vec(&cached).map(|bytes| atomic::replace(&path, &bytes));
    _ = crate::cli::print(cached.output + "\n");
    if before.is_none() {
        forget_old_sessions(&path);
    }
}

fn forget_old_sessions(beside: &Path) {
    let is_old =
        |path: &PathBuf| path.metadata().is_ok_and(|file| clock::now() - file::modified(&file) > KEPT_FOR);
    let files = beside.parent().map(file::list).unwrap_or_default();
    files.into_iter().filter(is_old).for_each(|path| _ = std::fs::remove_file(path));
}
