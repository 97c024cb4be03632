//! Runs the commands of `[[values]]`, each on a thread of its own, and only while there are sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::{Millis, Task, Tick, program};
use crate::config::values::{CommandLine, Value};
use crate::saved::values::Values;
use crate::session::text;
use crate::store::{Document, Home, log, spool};
use crate::system::process;
use crate::system::worker::Worker;

const DEADLINE: Duration = Duration::from_secs(10);
const MAX_OUTPUT_BYTES: usize = 4096;
/// Changing directory in the child lets the deadline cover a dead mount.
const IN_DIRECTORY: &str = r#"cd -- "$1" || exit; shift; exec "$@""#;

/// Where a value is wanted. The empty path stands for the home.
type Dirs = BTreeSet<PathBuf>;

#[derive(Default)]
pub struct Runner {
    configured: Vec<Value>,
    /// With the directories that each was last sent.
    workers: Vec<(Worker<Dirs>, Dirs)>,
    results: Results,
}

/// `None` once the config has changed, so that a command which is still running is not heard.
type Results = Arc<Mutex<Option<Values>>>;

impl Task for Runner {
    fn run(&mut self, Tick { snapshot, .. }: &Tick) -> Option<Millis> {
        let (home, values) = (&snapshot.home, &snapshot.config.values);
        if *values != self.configured {
            self.stop(home);
            self.configured.clone_from(values);
            let watcher = Some(process::identify(std::process::id()));
            self.results = Arc::new(Mutex::new(Some(Values { watcher, ..Values::default() })));
            self.workers = values
                .iter()
                .map(|value| (start(home.clone(), value.clone(), self.results.clone()), Dirs::new()))
                .collect();
        }
        for (value, (worker, sent)) in values.iter().zip(&mut self.workers) {
            let sessions = snapshot.board.live().filter(|session| session.is_listed());
            let dirs: Dirs = match value.per {
                Some(_) => sessions.filter_map(|session| session.facts.cwd.clone()).collect(),
                None => sessions.take(1).map(|_| PathBuf::new()).collect(),
            };
            if dirs != *sent {
                sent.clone_from(&dirs);
                worker.send(dirs);
            }
        }
        None
    }

    fn stop(&mut self, home: &Home) {
        self.workers.clear();
        if self.results.lock().is_ok_and(|mut results| results.take().is_some()) {
            _ = std::fs::remove_file(Values::path(home));
            spool::poke(home);
        }
    }
}

fn start(home: Home, value: Value, results: Results) -> Worker<Dirs> {
    let every = Duration::from_millis(value.every.millis().unwrap_or_default().unsigned_abs());
    let mut ran_at = BTreeMap::<PathBuf, Instant>::new();
    Worker::start(move |dirs: &Dirs| {
        ran_at.retain(|dir, _| dirs.contains(dir));
        // One at a time, longest overdue first, so that newer orders are heard between them.
        let next = dirs.iter().min_by_key(|dir| ran_at.get(*dir));
        let due = next.filter(|dir| ran_at.get(*dir).is_none_or(|at| at.elapsed() >= every));
        let result = due
            .map(|dir| (dir.clone(), run(&home, &value.command, dir).map_err(|error| format!("{error:#}"))));
        ran_at.extend(due.map(|dir| (dir.clone(), Instant::now())));

        let mut shared = results.lock().ok()?;
        let all = shared.as_mut()?;
        let own = all.results.entry(value.name.0.clone()).or_default();
        let before = own.clone();
        own.retain(|dir, _| dirs.contains(dir));
        own.extend(result);
        if *own != before {
            all.save(&home).unwrap_or_else(|error| log::note(&home, error));
            spool::poke(&home);
        }
        dirs.iter()
            .map(|dir| ran_at.get(dir).map_or(Duration::ZERO, |at| every.saturating_sub(at.elapsed())))
            .min()
    })
}

/// The error completes a sentence about the value.
fn run(home: &Home, line: &CommandLine, dir: &Path) -> Result<String> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", IN_DIRECTORY, "sh"]).arg(home.user.join(dir));
    match line {
        CommandLine::Shell(line) => command.args(["/bin/sh", "-c", line]),
        CommandLine::Words(words) => {
            let (name, args) = words.split_first().context("has an empty command")?;
            command
                .arg(
                    program::find(home, name)
                        .with_context(|| format!("runs {name}, which cannot be found; give its full path"))?,
                )
                .args(args)
        }
    };
    let mut errors = tempfile::tempfile().context("cannot be run")?;
    let output = match program::run_with_stderr(command.stderr(errors.try_clone()?), &[], DEADLINE) {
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
        let mut complaint = Vec::new();
        errors.rewind()?;
        errors.take(MAX_OUTPUT_BYTES as u64).read_to_end(&mut complaint)?;
        let complaint = text::sanitize(&String::from_utf8_lossy(&complaint), text::LINE);
        bail!("failed: {}", complaint.unwrap_or(output.status.to_string()));
    }
    Ok(text::sanitize(&String::from_utf8_lossy(&output.stdout), text::DETAIL).unwrap_or_default())
}
