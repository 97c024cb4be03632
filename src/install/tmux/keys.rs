//! The prefix keys.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::settings::Settings;
use crate::tools::program;
use crate::tools::tmux::{DEADLINE, escape};

const CLIENT: &str = "#{q:client_name}";

struct Binding {
    /// The user chooses its key with `@burgee-NAME-key`.
    name: &'static str,
    default: &'static str,
    /// What follows burgee's path in a `run-shell -b`, before `--client`.
    arguments: &'static str,
    purpose: &'static str,
}

const BINDINGS: [Binding; 2] = [
    Binding { name: "jump", default: "g", arguments: "jump", purpose: "going to whoever needs you" },
    Binding { name: "menu", default: "G", arguments: "pick", purpose: "the list of sessions" },
];

/// What `run-shell` takes to run burgee for the client that pressed the key.
pub fn line(binary: &Path, arguments: &str) -> Result<String> {
    let binary = binary.to_str().context("burgee's path is not UTF-8; move it")?;
    Ok(format!("{} {arguments} --client {CLIENT}", escape::unexpanded(&shlex::try_quote(binary)?)))
}

pub fn bind(settings: &Settings, binary: &Path) -> Result<()> {
    // One key that tmux does not know leaves the other working.
    BINDINGS.map(|binding| binding.bind(settings, binary)).into_iter().collect()
}

pub fn unbind(settings: &Settings) -> Result<()> {
    BINDINGS.iter().try_for_each(|binding| binding.unbind(settings))
}

/// Notes each key that runs burgee already, so that it can be given back.
pub fn adopt(settings: &Settings) -> Result<()> {
    BINDINGS.iter().try_for_each(|binding| {
        let ours =
            binding.wanted(settings)?.filter(|key| bound(settings, key).is_some_and(|it| is_ours(&it)));
        ours.map_or(Ok(()), |key| settings.set(&binding.notes()[0], &key))
    })
}

/// Each key that burgee wants and something else has, with the way out.
pub fn taken(settings: &Settings) -> Result<Vec<(String, String)>> {
    let mut notes = Vec::new();
    for binding in &BINDINGS {
        let Some(key) = binding.wanted(settings)? else { continue };
        if bound(settings, &key).is_some_and(|command| !is_ours(&command)) {
            let (purpose, option) = (binding.purpose, binding.option());
            notes.push((
                format!("prefix {key} is taken, so there is no key for {purpose}"),
                format!("choose one with `set -g {option} KEY` in your tmux config"),
            ));
        }
    }
    Ok(notes)
}

impl Binding {
    fn option(&self) -> String {
        format!("@burgee-{}-key", self.name)
    }

    /// The options that note the key that we bound, and the command that restores what it did before.
    fn notes(&self) -> [String; 2] {
        ["bound", "was"].map(|what| format!("@burgee-{what}-{}-key", self.name))
    }

    fn wanted(&self, settings: &Settings) -> Result<Option<String>> {
        let chosen = settings.get(&self.option())?;
        let key = if chosen.is_empty() { self.default } else { chosen.trim() };
        Ok((!settings.is_off(&self.option())?).then(|| key.into()))
    }

    fn bind(&self, settings: &Settings, binary: &Path) -> Result<()> {
        let [bound_note, was_note] = self.notes();
        let wanted = self.wanted(settings)?;
        let before = settings.get(&bound_note)?;
        if !before.is_empty() && wanted.as_ref() != Some(&before) {
            self.unbind(settings)?;
        }
        let Some(key) = wanted else { return Ok(()) };
        if let Some(theirs) = bound(settings, &key).filter(|command| !is_ours(command)) {
            // A default key never displaces one of the user's.
            if settings.get(&self.option())?.is_empty() {
                return Ok(());
            }
            settings.set(&was_note, &with_description(settings, &key, &theirs))?;
        }
        let (description, word) = (format!("burgee {}", self.name), escape::argument(&key));
        let line = line(binary, self.arguments)?;
        let done =
            settings.server.run(["bind-key", "-N", &description, "--", &word, "run-shell", "-b", &line]);
        done.with_context(|| {
            format!("cannot bind '{key}'; set {} to a key that tmux knows, or to off", self.option())
        })?;
        settings.set(&bound_note, &key)
    }

    fn unbind(&self, settings: &Settings) -> Result<()> {
        let [bound_note, was_note] = self.notes();
        let key = Some(settings.get(&bound_note)?).filter(|key| !key.is_empty());
        if let Some(key) = key.filter(|key| bound(settings, key).is_some_and(|command| is_ours(&command))) {
            settings.server.run(["unbind-key", "--", &escape::argument(&key)])?;
            let before = settings.get(&was_note)?;
            if !before.is_empty() {
                let mut source = settings.server.command();
                let done = program::run(source.args(["source-file", "-"]), before.as_bytes(), DEADLINE)?;
                ensure!(done.status.success(), "tmux would not take back `{before}`");
            }
        }
        [bound_note, was_note].iter().try_for_each(|note| settings.unset(note))
    }
}

/// The `bind-key` command that made the key's binding.
fn bound(settings: &Settings, key: &str) -> Option<String> {
    settings
        .read(&["list-keys", "-T", "prefix", "--", &escape::argument(key)])
        .ok()
        .filter(|line| !line.is_empty())
}

/// `list-keys` leaves a binding's description out of its command.
fn with_description(settings: &Settings, key: &str, command: &str) -> String {
    let listed = settings.read(&["list-keys", "-N", "-P", "", "-T", "prefix", "--", &escape::argument(key)]);
    match listed.unwrap_or_default().trim_start().split_once(' ') {
        Some((_, text)) => {
            command.replacen("bind-key", &format!("bind-key -N {}", escape::quoted(text.trim())), 1)
        }
        None => command.into(),
    }
}

fn is_ours(command: &str) -> bool {
    command.contains("burgee") && command.contains(CLIENT)
}
