//! Other machines: running burgee there, and what is heard from it. Rows travel, never events, and all that
//! arrives is untrusted text.

mod clean;
pub mod failure;
pub mod listeners;
pub mod report;
pub mod route;
pub mod ssh_agent;
pub mod wire;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use failure::Failure;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wire::{Answer, Ask, Frame};

use crate::config::Config;
use crate::config::machines::Machine;
use crate::session::text;
use crate::system::domain::Domain;
use crate::system::{Document, Home};
use crate::tools::program::{self, TimedOut};

/// A login, and then an agent that takes its time to end.
const ANSWERS_WITHIN: Duration = Duration::from_secs(30);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clocks {
    /// By machine, the seconds to add to its times. Kept, so that a new watcher gives its rows the same times.
    pub shifts: BTreeMap<String, i64>,
}

impl Document for Clocks {
    const FILE: &str = "clocks.json";
    const VERSION: u32 = 1;
}

/// A container that has its host's config has no use for the host's list.
pub fn configured<'a>(home: &Home, config: &'a Config) -> &'a [Machine] {
    let is_the_hosts = !config.machines.is_empty() && home.is_guest() && Domain::current().is_container();
    if is_the_hosts { &[] } else { &config.machines }
}

pub fn named<'a>(config: &'a Config, name: &str) -> Result<&'a Machine> {
    let found = config.machines.iter().find(|machine| machine.is_named(name));
    found.with_context(|| {
        format!("there is no machine '{}'; `burgee machine list` names them", text::flatten(name))
    })
}

/// Tells one burgee from another, and says nothing else about it.
pub fn identity(home: &Home) -> String {
    let Domain { machine, namespace, boot, .. } = Domain::current();
    // Machines that were cloned from one image can have the same id.
    let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
    let host = if cfg!(target_os = "macos") { "" } else { &host };
    let machine = if machine.is_empty() { boot } else { machine };
    hex::encode(&Sha256::digest(format!("{machine} {host} {namespace} {}", home.state.display()))[..12])
}

/// One request, on a connection of its own. It goes by standard input, so none of it meets a shell.
pub fn exchange(home: &Home, machine: &Machine, ask: &Ask) -> Result<Frame, Failure> {
    let prepare = || -> Result<_> {
        let errors = tempfile::tempfile().context("cannot make a temporary file")?;
        let mut command = route::burgee(machine, &["link", "--once"], false).command(home)?;
        command.stderr(errors.try_clone()?);
        Ok((command, serde_json::to_string(ask)? + "\n", errors))
    };
    let (mut command, request, errors) = prepare().map_err(Failure::other)?;
    let output = std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel();
        scope.spawn(|| show_while_waiting(&machine.name, &errors, ended));
        program::run_with_stderr(&mut command, request.as_bytes(), ANSWERS_WITHIN)
    });
    let output = output.map_err(|error| match error.is::<TimedOut>() {
        true => Failure::silent(&end_of(&errors)),
        false => Failure::other(error),
    })?;
    let frame = output.stdout.split(|byte| *byte == b'\n').find_map(Frame::parse);
    frame.unwrap_or_else(|| Err(Failure::of(&end_of(&errors), output.status.code())))
}

/// ssh may be asking for a touch of a key, or a visit to an address.
fn show_while_waiting(name: &str, errors: &File, ended: Receiver<()>) {
    let mut shown = Vec::new();
    while ended.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
        let lines = failure::lines(&end_of(errors));
        for line in lines.iter().filter(|line| !shown.contains(*line) && !line.contains(failure::MISSING)) {
            _ = writeln!(std::io::stderr(), "{name}: {line}");
        }
        shown = lines;
    }
}

fn end_of(errors: &File) -> Vec<u8> {
    let mut end = vec![0; failure::MAX_BYTES];
    let start = errors.metadata().map_or(0, |file| file.len().saturating_sub(end.len() as u64));
    let length = errors.read_at(&mut end, start).unwrap_or(0);
    end.truncate(length);
    end
}

/// Has a machine act, and returns its answer, cleaned.
pub fn ask(home: &Home, config: &Config, name: &str, ask: &Ask) -> Result<Answer> {
    let machine = named(config, name)?;
    let name = &machine.name;
    let frame = exchange(home, machine, ask).map_err(|failure| anyhow!("cannot reach {name}: {failure}"))?;
    let mut answer = frame.answer.with_context(|| format!("{name} gave no answer; update burgee there"))?;
    let clean = |raw: String| text::sanitize(&raw, text::DETAIL);
    if let Some(error) = answer.error.take() {
        bail!("on {name}: {}", clean(error).unwrap_or("it failed".into()));
    }
    answer.said = answer.said.and_then(clean);
    Ok(answer)
}
