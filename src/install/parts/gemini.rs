//! Gemini CLI's `settings.json`, which may have comments.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::install::doctor::Report;
use crate::install::hooks::{self, Wanted};
use crate::install::json::Dialect;
use crate::install::{Machine, Part};

const AGENT: &str = "gemini";
const HOOK_NAME: &str = "burgee";
const EVENTS: [&str; 7] =
    ["SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "Notification"];

fn wanted() -> [Wanted; EVENTS.len()] {
    EVENTS.map(|event| (event, json!({"name": HOOK_NAME, "timeout": hooks::TIMEOUT_SECONDS * 1000})))
}

pub struct Gemini;

impl Part for Gemini {
    fn name(&self) -> &'static str {
        AGENT
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        machine.agent_files(AGENT, "settings.json")
    }

    fn add(&self, machine: &Machine, text: &str) -> Result<String> {
        Dialect::WithComments.edit(text, |settings| hooks::add(settings, machine, AGENT, &wanted()))
    }

    fn remove(&self, text: &str, original: &str) -> Result<String> {
        hooks::removed(Dialect::WithComments, text, original, AGENT)
    }

    fn examine(&self, machine: &Machine, _: &Path, text: &str, report: &mut Report) -> Result<bool> {
        let settings = Dialect::WithComments.read(text)?;
        let found = hooks::find(&settings, AGENT);
        if found.is_empty() {
            return Ok(false);
        }
        hooks::examine(machine, &found, &wanted(), report);
        let switches = settings.get("hooksConfig").cloned().unwrap_or_default();
        let is_listed =
            switches["disabled"].as_array().is_some_and(|names| names.contains(&HOOK_NAME.into()));
        if switches["enabled"] == false || is_listed {
            report.fault("hooksConfig turns the hooks off", "turn them on in that file");
        }
        Ok(true)
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("restart any session that is open")
    }
}
