//! Codex's `hooks.json`. Trusting the hooks is left to the user, in Codex.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::agents::setup::{
    ANY_VERSION, Check, Installed, InstalledHook, Object, Setup, TIMEOUT_SECONDS, Version,
};
use crate::system::file;

const TRUST: &str = "start Codex and trust burgee's hooks when it asks, or type /hooks and press t";

const EVENTS: [(&str, Version); 13] = [
    ("SessionStart", ANY_VERSION),
    ("SessionEnd", ANY_VERSION),
    ("UserPromptSubmit", ANY_VERSION),
    ("PreToolUse", ANY_VERSION),
    ("PermissionRequest", ANY_VERSION),
    ("PostToolUse", ANY_VERSION),
    ("PreModelRequest", ANY_VERSION),
    ("PreCompact", ANY_VERSION),
    ("PostCompact", ANY_VERSION),
    ("SubagentStart", ANY_VERSION),
    ("SubagentStop", ANY_VERSION),
    ("Stop", ANY_VERSION),
    ("Interrupt", ANY_VERSION),
];

/// Any change here makes Codex ask every user for trust again.
fn keys(event: &str) -> Value {
    match event {
        // The most that Codex allows these.
        "SessionEnd" | "Interrupt" => json!({"timeout": 3}),
        // Codex holds its dialog back until a synchronous hook exits.
        "PermissionRequest" => json!({"timeout": TIMEOUT_SECONDS, "async": true}),
        _ => json!({"timeout": TIMEOUT_SECONDS}),
    }
}

pub const SETUP: Setup = Setup {
    file: "hooks.json",
    events: &EVENTS,
    handler_keys: keys,
    asks_for_trust: true,
    project_files: &[".codex/config.toml"],
    turns_hooks_off,
    next_step: Some(TRUST),
    check,
    ..Setup::USUAL
};

fn turns_hooks_off(config: &Value) -> Option<bool> {
    config["features"]["hooks"].as_bool().map(|on| !on)
}

fn check(&Installed { path, settings, hooks }: &Installed) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    if let Some(key) = settings.keys().find(|key| !["hooks", "description"].contains(&key.as_str())) {
        checks.push(Check::Fault(format!("the key {key:?} makes Codex ignore the whole file"), "remove it"));
    }
    let config = file::read_text(&path.with_file_name("config.toml"), 4 << 20)?.unwrap_or_default();
    // Not the parser's own message, which quotes the line: it may hold a token.
    let config: Value = toml::from_str(&config).ok().context("the config.toml beside it is not TOML")?;
    if turns_hooks_off(&config) == Some(true) {
        checks.push(Check::Fault(
            "config.toml turns hooks off".into(),
            "remove `hooks = false` under [features]",
        ));
    }
    checks.push(match hooks.iter().filter(|hook| !is_trusted(hook, path, &config)).count() {
        0 => Check::Ok("Codex trusts them"),
        untrusted => Check::Fault(
            format!("{untrusted} of them are not trusted and enabled, so they do not run"),
            TRUST,
        ),
    });
    Ok(checks)
}

fn is_trusted(hook: &InstalledHook, path: &Path, config: &Value) -> bool {
    let mut event = String::new();
    for letter in hook.event.chars() {
        if letter.is_uppercase() && !event.is_empty() {
            event.push('_');
        }
        event.push(letter.to_ascii_lowercase());
    }
    let (group, handler) = hook.place;
    let hash = trust_hash(hook, &event);
    let in_real_folder = path.parent().map(|folder| file::resolve(folder).join(file::name(path)));
    [Some(path.to_owned()), in_real_folder, Some(file::resolve(path))].iter().flatten().any(|path| {
        let state = &config["hooks"]["state"][format!("{}:{event}:{group}:{handler}", path.display())];
        state["trusted_hash"] == hash && state["enabled"] != false
    })
}

/// Codex hashes the hook, with its defaults filled in, as compact JSON with sorted keys.
fn trust_hash(hook: &InstalledHook, event: &str) -> String {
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
