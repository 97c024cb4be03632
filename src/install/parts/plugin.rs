//! The script that an agent with no hooks loads, and the entry that names it, going by its description.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::agents::plugin::{List, Plugin};
use crate::agents::setup::{Dialect, Object, Version};
use crate::agents::{self, Program};
use crate::install::json::or_insert;
use crate::install::part::Part;
use crate::install::report::Report;
use crate::install::{Machine, user_file};
use crate::tools::program;

const FIRST_WORDS: &str = "// burgee for ";
const DIALECT: Dialect = Dialect::WithTrailingCommas;

pub struct Script {
    agent: &'static str,
    program: &'static Program,
    plugin: &'static Plugin,
}

struct Entry {
    name: String,
    script: Rc<Script>,
    list: &'static List,
}

/// Each script comes before the entry that names it.
pub(super) fn all() -> Vec<Rc<dyn Part>> {
    let mut parts = Vec::<Rc<dyn Part>>::new();
    for script in Script::all().map(Rc::new) {
        parts.push(script.clone());
        if let Some(list) = &script.plugin.list {
            parts.push(Rc::new(Entry { name: format!("{}-entry", script.agent), script, list }));
        }
    }
    parts
}

impl Script {
    pub fn all() -> impl Iterator<Item = Self> {
        agents::ALL.iter().filter_map(|agent| {
            let (program, plugin) = (agent.program()?, agent.plugin()?);
            Some(Self { agent: agent.name(), program, plugin })
        })
    }

    /// The agent's config folders; none if it is absent.
    pub fn dirs(&self, machine: &Machine) -> Vec<PathBuf> {
        match (self.plugin.moved_dir)() {
            Some(dir) if dir.is_dir() || program::on_path(self.program.command).is_some() => vec![dir],
            Some(_) => Vec::new(),
            None => machine.agent_dirs(self.agent),
        }
    }

    /// Another version may not load the script, or may refuse the whole file that names it.
    fn paths(&self, machine: &Machine, file: &str) -> Vec<PathBuf> {
        let dirs = if self.misfit(machine).is_some() { Vec::new() } else { self.dirs(machine) };
        dirs.iter().map(|dir| dir.join(file)).collect()
    }
}

impl Part for Script {
    fn name(&self) -> &str {
        self.agent
    }

    fn title(&self) -> &'static str {
        self.program.title
    }

    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        self.paths(machine, self.plugin.file)
    }

    fn misfit(&self, machine: &Machine) -> Option<String> {
        let Plugin { noun, oldest, too_new, .. } = self.plugin;
        let version = machine.versions.of(&program::on_path(self.program.command)?);
        let version = version.filter(|version| !self.plugin.fits(*version))?;
        let spelled = |[major, minor, patch]: Version| format!("{major}.{minor}.{patch}");
        let limit = too_new.map_or(String::new(), |limit| format!(", before {}", spelled(limit)));
        Some(format!(
            "version {} has another {noun} interface, so its sessions are not listed; burgee knows {} and later{limit}",
            spelled(version),
            spelled(*oldest)
        ))
    }

    fn add(&self, _: &Machine, _: &Path, text: &str) -> Result<String> {
        ensure!(
            text.is_empty() || text.starts_with(FIRST_WORDS),
            "it is not burgee's, and needs another name"
        );
        Ok(self.plugin.text())
    }

    fn remove(&self, text: &str, _: &str) -> Result<String> {
        Ok(if text.starts_with(FIRST_WORDS) { String::new() } else { text.into() })
    }

    fn examine(&self, machine: &Machine, _: &Path, text: &str, report: &mut Report) -> Result<bool> {
        let noun = self.plugin.noun;
        if !text.starts_with(FIRST_WORDS) {
            return Ok(false);
        } else if program::installed(&machine.home).is_none() {
            report.needs_install(format!("the {noun} has not been told where burgee is on this machine"));
        } else if text.replace("\r\n", "\n") == self.plugin.text() {
            report.ok(format!("the {noun}"));
        } else {
            report.could_install(format!("the {noun} is edited, or from another release"));
        }
        Ok(true)
    }

    fn own_file(&self) -> Option<u32> {
        Some(0o644)
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("restart any session that is open")
    }
}

impl Entry {
    /// An entry can also be a pair of a path and its options.
    fn is_ours(&self, entry: &Value) -> bool {
        entry.get(0).unwrap_or(entry) == self.list.entry
    }

    fn is_in(&self, settings: &Object) -> bool {
        let entries = settings.get(self.list.key).and_then(Value::as_array);
        entries.is_some_and(|entries| entries.iter().any(|entry| self.is_ours(entry)))
    }

    /// The user's settings that the agent would have moved to this file, had burgee not made it first.
    fn stranded(&self, path: &Path, text: &str) -> Object {
        let only_ours = json!({self.list.key: [self.list.entry]});
        if !text.is_empty()
            && !DIALECT.read(text).is_ok_and(|settings| Some(&settings) == only_ours.as_object())
        {
            return Object::new();
        }
        let read = |name: &&str| {
            let text = user_file::read(&path.with_file_name(name)).ok()??;
            DIALECT.read(user_file::split_bom(&text).1).ok()
        };
        self.list
            .older_files
            .iter()
            .filter_map(read)
            .flat_map(|older| (self.list.moved_settings)(&older))
            .collect()
    }
}

impl Part for Entry {
    fn name(&self) -> &str {
        &self.name
    }

    fn title(&self) -> &'static str {
        self.script.title()
    }

    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        self.script.paths(machine, self.list.file)
    }

    fn add(&self, _: &Machine, path: &Path, text: &str) -> Result<String> {
        let List { key, entry, .. } = self.list;
        DIALECT.edit(text, |settings| {
            settings.extend(self.stranded(path, text));
            if !self.is_in(settings) {
                let entries = or_insert(settings, key, json!([])).as_array_mut();
                entries.with_context(|| format!("{key} is not a list"))?.push(json!(entry));
            }
            Ok(())
        })
    }

    fn remove(&self, text: &str, original: &str) -> Result<String> {
        let key = self.list.key;
        let had_list = DIALECT.read(original).is_ok_and(|original| original.contains_key(key));
        DIALECT.edit(text, |settings| {
            if let (true, Some(Value::Array(entries))) = (self.is_in(settings), settings.get_mut(key)) {
                entries.retain(|entry| !self.is_ours(entry));
                if entries.is_empty() && !had_list {
                    settings.shift_remove(key);
                }
            }
            Ok(())
        })
    }

    fn examine(&self, _: &Machine, path: &Path, text: &str, report: &mut Report) -> Result<bool> {
        let is_in = self.is_in(&DIALECT.read(text)?);
        if is_in && !self.stranded(path, text).is_empty() {
            report.needs_install(format!("it hides your settings in {}", self.list.older_files[0]));
        } else if is_in {
            report.ok(format!("it names the {}", self.script.plugin.noun));
        }
        Ok(is_in)
    }

    fn summary(&self, before: &str, after: &str) -> Option<Vec<String>> {
        let (before, after) = (DIALECT.read(before).ok()?, DIALECT.read(after).ok()?);
        let verb = if self.is_in(&after) { "+ add" } else { "- remove" };
        let entry = format!("{verb} the entry that loads burgee's {}", self.script.plugin.noun);
        let entry = (self.is_in(&before) != self.is_in(&after)).then_some(entry);
        let copied = after.keys().filter(|key| *key != self.list.key && !before.contains_key(*key));
        Some(
            entry
                .into_iter()
                .chain(copied.map(|key| format!("+ copy your {key} from {}", self.list.older_files[0])))
                .collect(),
        )
    }
}
