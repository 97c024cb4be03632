//! A recording's files, written to a scratch home as its agent wrote them.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use serde_json::{Map, Value};
use tempfile::TempDir;

use crate::agents::Agent;
use crate::session::Millis;
use crate::system::{create_private_dir, open_private};

/// These say which machine and which run of a pid wrote an entry, and neither is here to compare with.
const OF_THE_WRITER: [&str; 3] = ["pidDomain", "pidNs", "procStart"];
/// A number in this range is a time in milliseconds.
const WALL_CLOCK: std::ops::Range<Millis> = 1_000_000_000_000..10_000_000_000_000;

pub struct RecordedFiles {
    home: TempDir,
    config_dir: &'static str,
    registry_dir: &'static str,
    /// The simulated time of each wall-clock time that an entry has held.
    times: BTreeMap<Millis, Millis>,
}

impl RecordedFiles {
    pub fn new(agent: &dyn Agent) -> Result<Self> {
        let home = TempDir::with_prefix("burgee-replay-").context("cannot make a scratch home")?;
        let config_dir = agent.program().map_or("", |program| program.config_dir);
        create_private_dir(&home.path().join(config_dir))?;
        Ok(Self { home, config_dir, registry_dir: agent.registry_dir(), times: BTreeMap::new() })
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// Where a recorded path is kept. It cannot lead out of the scratch home.
    pub fn place(&self, recorded: &Path) -> PathBuf {
        let usual = recorded.ancestors().find(|dir| dir.ends_with(self.config_dir));
        match usual.and_then(|dir| recorded.strip_prefix(dir).ok()) {
            Some(rest) => within(&self.home().join(self.config_dir), rest),
            None => within(&self.home().join("elsewhere"), recorded),
        }
    }

    pub fn account(&self, line: &Value) -> PathBuf {
        self.place(line["config_dir"].as_str().unwrap_or(self.config_dir).as_ref())
    }

    pub fn write(&mut self, line: &Value, now: Millis) -> Result<()> {
        let (payload, mut options) = (&line["payload"], OpenOptions::new());
        let (path, text) = match (line["src"].as_str(), line["path"].as_str(), line["file"].as_str()) {
            (Some("transcript"), Some(path), _) if payload.is_object() => {
                let mut logged = payload.clone();
                logged["timestamp"] = jiff::Timestamp::from_millisecond(now)?.to_string().into();
                options.append(true);
                (self.place(path.as_ref()), format!("{logged}\n"))
            }
            (Some("registry"), _, Some(name)) => {
                let path = within(&self.account(line).join(self.registry_dir), name.as_ref());
                options.write(true).truncate(true);
                match (payload, payload["text"].as_str()) {
                    (Value::Null, _) => return Ok(_ = fs::remove_file(path)),
                    (_, Some(text)) => (path, text.into()),
                    (Value::Object(entry), _) => (path, self.on_this_clock(entry.clone(), now).to_string()),
                    _ => (path, payload.to_string()),
                }
            }
            _ => return Ok(()),
        };
        // A path that could not have been a file, such as one inside another, is passed over.
        let Ok(mut file) = open_private(&path, options.create(true)) else { return Ok(()) };
        file.write_all(text.as_bytes()).context("cannot write to the scratch home")?;
        Ok(file.set_modified(UNIX_EPOCH + Duration::from_millis(now.unsigned_abs()))?)
    }

    /// The entry's newest time is now, unless it has been seen before. The others keep their distance from the next.
    fn on_this_clock(&mut self, mut entry: Map<String, Value>, now: Millis) -> Value {
        entry.retain(|name, _| !OF_THE_WRITER.contains(&name.as_str()));
        let as_time = |value: &Value| value.as_i64().filter(|time| WALL_CLOCK.contains(time));
        let mut fields: Vec<_> =
            entry.values_mut().filter_map(|value| Some((as_time(value)?, value))).collect();
        fields.sort_by_key(|(stated, _)| -stated);
        let mut shift = fields.first().map_or(0, |(newest, _)| now - newest);
        for (stated, value) in fields {
            let simulated = *self.times.entry(stated).or_insert(stated + shift);
            (*value, shift) = (simulated.into(), simulated - stated);
        }
        entry.into()
    }
}

fn within(dir: &Path, path: &Path) -> PathBuf {
    dir.components().chain(path.components().filter(|part| matches!(part, Component::Normal(_)))).collect()
}
