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
use std::io::{Read, Seek};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use failure::Failure;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wire::{Answer, Ask, Frame};

use crate::config::Config;
use crate::config::machines::Machine;
use crate::session::text;
use crate::store::{Document, Home};
use crate::system::domain::Domain;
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
    let run = || -> Result<_> {
        let mut errors = tempfile::tempfile().context("cannot make a temporary file")?;
        let mut command = route::burgee(machine, &["link", "--once"], false).command(home)?;
        let request = serde_json::to_string(ask)? + "\n";
        let output = program::run_with_stderr(
            command.stderr(errors.try_clone()?),
            request.as_bytes(),
            ANSWERS_WITHIN,
        )?;
        let mut complaint = Vec::new();
        errors.seek(std::io::SeekFrom::Start(
            errors.metadata()?.len().saturating_sub(failure::MAX_BYTES as u64),
        ))?;
        errors.read_to_end(&mut complaint)?;
        Ok((output, complaint))
    };
    let (output, complaint) = run().map_err(|error| match error.is::<TimedOut>() {
        true => Failure::silent(),
        false => Failure::other(error),
    })?;
    let frame = output.stdout.split(|byte| *byte == b'\n').find_map(Frame::parse);
    frame.unwrap_or_else(|| Err(Failure::of(&complaint, output.status.code())))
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
