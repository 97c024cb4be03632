//! Any agent's settings file, going by its description.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{project, status_line};
use crate::agents::setup::{Check, Installed, Object, Setup, Version};
use crate::agents::{self, Agent};
use crate::install::Machine;
use crate::install::hooks::{self, Wanted};
use crate::install::part::Part;
use crate::install::report::Report;
use crate::session::Board;

pub struct Settings {
    agent: &'static dyn Agent,
    setup: &'static Setup,
}

impl Settings {
    pub fn all() -> impl Iterator<Item = Self> {
        agents::ALL.iter().filter_map(|&agent| Some(Self { agent, setup: agent.setup()? }))
    }

    fn version(&self, machine: &Machine) -> Option<Version> {
        machine.versions.of(&(self.setup.program)(&machine.home)?)
    }

    /// When the version is unknown, newer hooks that an earlier install found safe stay.
    fn wanted(&self, machine: &Machine, settings: &Object) -> Vec<Wanted> {
        let found = hooks::find(settings, self.name());
        let is_known = |(event, since): &&(&str, Version)| match self.version(machine) {
            Some(version) => *since <= version,
            None => *since <= self.setup.assumed_version || found.iter().any(|hook| hook.event == *event),
        };
        self.setup
            .events
            .iter()
            .filter(is_known)
            .map(|(event, _)| (*event, (self.setup.handler_keys)(event)))
            .collect()
    }

    fn files_present(&self, machine: &Machine) -> Vec<PathBuf> {
        machine.agent_files(self.name(), self.setup.file)
    }
}

impl Part for Settings {
    fn name(&self) -> &'static str {
        self.agent.name()
    }

    fn title(&self) -> &'static str {
        self.agent.program().map_or(self.agent.name(), |program| program.title)
    }

    /// With no sign of any agent, the default one is meant: its editor extensions put nothing on PATH.
    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        let is_meant = self.name() == agents::DEFAULT.name()
            && Self::all().all(|part| part.files_present(machine).is_empty())
            && super::plugin::Script::all().all(|script| script.dirs(machine).is_empty());
        match self.agent.program().filter(|_| is_meant) {
            Some(program) => vec![machine.home.user.join(program.config_dir).join(self.setup.file)],
            None => self.files_present(machine),
        }
    }

    fn add(&self, machine: &Machine, _: &Path, text: &str) -> Result<String> {
        self.setup.dialect.edit(text, |settings| {
            let wanted =
                if (self.setup.has_plugin)(settings) { Vec::new() } else { self.wanted(machine, settings) };
            hooks::add(settings, machine, self.name(), self.setup, &wanted)?;
            if self.setup.status_line { status_line::add(settings, machine) } else { Ok(()) }
        })
    }

    fn remove(&self, text: &str, original: &str) -> Result<String> {
        let original = self.setup.dialect.read(original).unwrap_or_default();
        self.setup.dialect.edit(text, |settings| {
            hooks::remove(settings, &original, self.name());
            if self.setup.status_line {
                status_line::remove(settings, &original);
            }
            Ok(())
        })
    }

    fn examine(&self, machine: &Machine, path: &Path, text: &str, report: &mut Report) -> Result<bool> {
        let settings = &self.setup.dialect.read(text)?;
        let found = &hooks::find(settings, self.name());
        match (found.is_empty(), (self.setup.has_plugin)(settings)) {
            (true, false) => return Ok(false),
            (true, true) => report.ok("hooks come from the burgee plugin"),
            (false, _) => hooks::examine(machine, found, &self.wanted(machine, settings), report),
        }
        let is_too_new = |(event, since): &&(&str, Version)| {
            self.version(machine).is_some_and(|version| version < *since)
                && found.iter().any(|hook| hook.event == *event)
        };
        if let Some((event, _)) = self.setup.events.iter().find(is_too_new) {
            report.needs_install(format!("this version of {} does not know the {event} hook", self.title()));
        }
        for check in (self.setup.check)(&Installed { path, settings, hooks: found })? {
            match check {
                Check::Ok(message) => report.ok(message),
                Check::Fault(message, fix) => report.fault(message, fix),
            }
        }
        if self.setup.status_line {
            status_line::examine(settings, machine, report);
        }
        Ok(true)
    }

    fn examine_projects(&self, machine: &Machine, board: &Board, report: &mut Report) {
        project::examine(machine, board, self.name(), self.setup, report);
    }

    fn summary(&self, before: &str, after: &str) -> Option<Vec<String>> {
        let [before, after] = [before, after].map(|text| self.setup.dialect.read(text).unwrap_or_default());
        let mut lines = hooks::summary(&before, &after, self.name());
        lines.extend(status_line::summary(&before, &after));
        Some(lines).filter(|lines| !lines.is_empty())
    }

    fn wraps_status_line(&self, text: &str) -> bool {
        self.setup.dialect.read(text).is_ok_and(|settings| status_line::wrapped(&settings).is_some())
    }

    fn next_step(&self) -> Option<&'static str> {
        self.setup.next_step
    }
}
