//! Codex's `hooks.json`. Trusting the hooks is left to the user, in Codex.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::install::doctor::Report;
use crate::install::hooks::{self, Found, Wanted};
use crate::install::json::{Dialect, Object};
use crate::install::{Machine, Part, change};
use crate::system::file;

const AGENT: &str = "codex";
const TRUST: &str = "start Codex and trust burgee's hooks when it asks, or type /hooks and press t";

const EVENTS: [&str; 13] = [
    "SessionStart",
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "PreModelRequest",
    "PreCompact",
    "PostCompact",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "Interrupt",
];

/// Any change here makes Codex ask every user for trust again.
fn wanted() -> [Wanted; EVENTS.len()] {
    EVENTS.map(|event| match event {
        // The most that Codex allows these.
        "SessionEnd" | "Interrupt" => (event, json!({"timeout": 3})),
        // Codex holds its dialog back until a synchronous hook exits.
        "PermissionRequest" => (event, json!({"timeout": hooks::TIMEOUT_SECONDS, "async": true})),
        _ => (event, json!({"timeout": hooks::TIMEOUT_SECONDS})),
    })
}

pub struct Codex;

impl Part for Codex {
    fn name(&self) -> &'static str {
        AGENT
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        machine.agent_files(AGENT, "hooks.json")
    }

    fn add(&self, machine: &Machine, text: &str) -> Result<String> {
        Dialect::Strict.edit(text, |settings| hooks::add(settings, machine, AGENT, &wanted()))
    }

    fn remove(&self, text: &str, original: &str) -> Result<String> {
        hooks::removed(Dialect::Strict, text, original, AGENT)
    }

    fn examine(&self, machine: &Machine, path: &Path, text: &str, report: &mut Report) -> Result<bool> {
        let settings = Dialect::Strict.read(text)?;
        let found = hooks::find(&settings, AGENT);
        if found.is_empty() {
            return Ok(false);
        }
        hooks::examine(machine, &found, &wanted(), report);
        if let Some(key) = settings.keys().find(|key| !["hooks", "description"].contains(&key.as_str())) {
            report.fault(format!("the key {key:?} makes Codex ignore the whole file"), "remove it");
        }
        let config = file::read_text(&path.with_file_name("config.toml"), 4 << 20)?.unwrap_or_default();
        // Not the parser's own message, which quotes the line: it may hold a token.
        let config: Value = toml::from_str(&config).ok().context("the config.toml beside it is not TOML")?;
        if config["features"]["hooks"] == false {
            report.fault("config.toml turns hooks off", "remove `hooks = false` under [features]");
        }
        let untrusted = found.iter().filter(|hook| !is_trusted(hook, path, &config)).count();
        match untrusted {
            0 => report.ok("Codex trusts them"),
            _ => report
                .fault(format!("{untrusted} of them are not trusted and enabled, so they do not run"), TRUST),
        }
        Ok(true)
    }

    fn next_step(&self) -> Option<&'static str> {
        Some(TRUST)
    }
}

fn is_trusted(hook: &Found, path: &Path, config: &Value) -> bool {
    let mut event = String::new();
    for letter in hook.event.chars() {
        if letter.is_uppercase() && !event.is_empty() {
            event.push('_');
        }
        event.push(letter.to_ascii_lowercase());
    }
    let (group, handler) = hook.place;
    let hash = trust_hash(hook, &event);
    let in_real_folder = path.parent().map(|folder| change::resolve(folder).join(file::name(path)));
    [Some(path.to_owned()), in_real_folder, Some(change::resolve(path))].iter().flatten().any(|path| {
        let state = &config["hooks"]["state"][format!("{}:{event}:{group}:{handler}", path.display())];
        state["trusted_hash"] == hash && state["enabled"] != false
    })
}

/// Codex hashes the hook, with its defaults filled in, as compact JSON with sorted keys.
fn trust_hash(hook: &Found, event: &str) -> String {
    let timeout = if ["SessionEnd", "Interrupt"].contains(&hook.event) { 1 } else { 600 };
    let mut handler = Object::from_iter([("async".into(), false.into()), ("timeout".into(), timeout.into())]);
    handler.extend(hook.handler.as_object().cloned().unwrap_or_default());
    let mut identity = json!({"event_name": event, "hooks": [handler]});
    if let Some(matcher) = hook.group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}
