//! koryph's files: its registry of projects, and each project's latest run.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::session::text;
use crate::system::file;

const MAX_BYTES: u64 = 32 << 20;
const MAX_NOTE_BYTES: u64 = 64 << 10;
const REGISTRY_VERSION: u64 = 1;
const LEDGER_VERSION: u64 = 2;

#[derive(Clone, Deserialize)]
pub struct Project {
    pub project_id: String,
    pub name: Option<String>,
    pub root: PathBuf,
}

#[derive(Deserialize)]
pub struct Run {
    #[serde(default)]
    pub run_id: String,
    pub status: String,
    /// By phase id. Go writes an empty map, or a missing slot, as null.
    slots: Option<BTreeMap<String, Option<Slot>>>,
    /// The beads of the latest wave. Nothing else in the ledger has their titles.
    #[serde(default)]
    frontier: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Slot {
    pub status: String,
    pub bead_id: Option<String>,
    pub pid: Option<u32>,
    pub attempts: Option<u64>,
    pub cost_usd: Option<f64>,
    pub session_id: Option<String>,
    pub runtime: Option<String>,
    pub model: Option<String>,
    pub model_actual: Option<String>,
    pub branch: Option<String>,
    pub worktree: Option<PathBuf>,
    #[serde(rename = "claude_config_dir")]
    pub config_dir: Option<PathBuf>,
    pub note: Option<String>,
    pub death_reason: Option<String>,
}

impl Project {
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let project: Option<Self> = read(path, REGISTRY_VERSION)?;
        let rooted = project.as_ref().is_none_or(|project| project.root.is_absolute());
        ensure!(rooted, "{}: `root` is not an absolute path; register the project again", path.display());
        Ok(project)
    }

    pub fn runs(&self) -> PathBuf {
        self.root.join(".plan-logs/koryph")
    }

    /// The `latest` link is briefly absent while it moves, and runs are named by their time.
    /// A run's folder comes before its ledger, so each ledger that is looked for is added to `watched`.
    pub fn latest_ledger(&self, watched: &mut BTreeSet<PathBuf>) -> Option<PathBuf> {
        let runs = self.runs();
        let mut ledger = |run: PathBuf| {
            let ledger = run.join("ledger.json");
            let exists = ledger.exists();
            if exists || run.symlink_metadata().is_ok_and(|run| run.is_dir()) {
                watched.insert(ledger.clone());
            }
            exists.then_some(ledger)
        };
        let linked = runs.join("latest").read_link().ok().and_then(|run| ledger(runs.join(run.file_name()?)));
        linked.or_else(|| file::list(&runs).into_iter().rev().find_map(ledger))
    }

    /// The engine's lock, which holds `<pid> <host>`.
    pub fn engine(&self) -> Option<(u32, Option<String>)> {
        let lock = file::read_text(&self.runs().join("koryph.lock"), MAX_NOTE_BYTES).ok()??;
        let mut words = lock.split_whitespace();
        Some((words.next()?.parse().ok()?, words.next().map(Into::into)))
    }
}

impl Run {
    pub fn read(path: &Path) -> Result<Option<Self>> {
        read(path, LEDGER_VERSION)
    }

    pub fn slots(&self) -> impl Iterator<Item = (&String, &Slot)> {
        self.slots.iter().flatten().filter_map(|(id, slot)| Some((id, slot.as_ref()?)))
    }

    pub fn title_of(&self, bead_id: &str) -> Option<String> {
        let entry = self.frontier["entries"].as_array()?.iter().find(|entry| entry["bead_id"] == bead_id)?;
        text::sanitize(entry["title"].as_str()?, text::NAME)
    }
}

impl Slot {
    /// In any other stage, `pid` is that of an agent that has ended, and may be another program's by now.
    pub fn has_agent(&self) -> bool {
        matches!(self.status.as_str(), "running" | "stuck")
    }

    /// koryph records a person's stop or drain as `blocked`.
    pub fn was_stopped(&self) -> bool {
        let says = |start: &&str| self.note.as_ref().is_some_and(|note| note.starts_with(start));
        self.status == "blocked" && ["operator-stopped", "drain active"].iter().any(says)
    }
}

/// The id that a bead's agent gave its own session, if it announces one as its output begins.
pub fn thread_id(ledger: &Path, phase_id: &str) -> Option<String> {
    let path = ledger.with_file_name(Path::new(phase_id).file_name()?).join("stream.jsonl");
    let lines = BufReader::new(file::open_regular(&path).ok()?.0.take(4096)).lines().map_while(Result::ok);
    let mut events = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
    Some(events.find(|event| event["type"] == "thread.started")?["thread_id"].as_str()?.into())
}

/// What a bead's agent last said that it was doing.
pub fn progress(ledger: &Path, phase_id: &str) -> Option<String> {
    let path = ledger.with_file_name(Path::new(phase_id).file_name()?).join("status.json");
    let status: Value = serde_json::from_str(&file::read_text(&path, MAX_NOTE_BYTES).ok()??).ok()?;
    let step =
        ["step", "state"].iter().find_map(|name| text::sanitize(status[name].as_str()?, text::NAME))?;
    Some(match status["pct"].as_f64().filter(|percent| (1.0..=100.0).contains(percent)) {
        Some(percent) => format!("{step} ({percent:.0}%)"),
        None => step,
    })
}

fn read<T: DeserializeOwned>(path: &Path, known_version: u64) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Versioned {
        schema_version: Option<u64>,
    }
    let Some(text) = file::read_text(path, MAX_BYTES)? else { return Ok(None) };
    let damaged = |error| anyhow!("{} is damaged ({error}); mend it or move it away", path.display());
    let Versioned { schema_version } = serde_json::from_str(&text).map_err(damaged)?;
    let version = schema_version.unwrap_or(known_version);
    ensure!(
        version <= known_version,
        "{} has schema_version {version}, and this burgee reads up to {known_version}; upgrade burgee",
        path.display()
    );
    serde_json::from_str(&text).map_err(damaged)
}
