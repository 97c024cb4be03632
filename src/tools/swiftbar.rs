//! Talking to SwiftBar, through its URLs. That starts a program, so keep it off the watcher's loop.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::program;
use crate::system::Home;

/// SwiftBar names a plugin by its file, up to the first dot.
pub const PLUGIN: &str = "burgee";
const DEADLINE: Duration = Duration::from_secs(5);

/// Whether this is a Mac's home, going by its files so that it can be tested anywhere.
pub fn may_exist(home: &Home) -> bool {
    home.user.join("Library").is_dir()
}

pub fn ran_us() -> bool {
    std::env::var_os("SWIFTBAR").is_some()
}

/// Keeps a terminal or an agent that a click starts from taking its own commands for clicks.
pub fn forget(command: &mut Command) {
    let is_swiftbars = |name: &str| {
        ["SWIFTBAR", "OS_APPEARANCE", "OS_VERSION_", "OS_LAST_"].iter().any(|start| name.starts_with(start))
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_swiftbars)) {
        command.env_remove(name);
    }
    command.env_remove(super::tray::CLICK_VARIABLE);
}

/// Ask before opening a URL: that would start a SwiftBar that the user has quit. `pgrep` omits its own ancestors.
pub fn is_running(home: &Home) -> bool {
    may_exist(home) && (ran_us() || run(home, "pgrep", &["-x", "SwiftBar"]).is_ok())
}

pub fn open_url(home: &Home, url: &str) -> Result<()> {
    run(home, "open", &["-g", url])
}

/// A silent notification, where a click goes to the session that `jumps_to` names.
/// SwiftBar joins all the fields and parses them again as menu parameters, quoting those with a space.
pub fn notify(home: &Home, title: &str, body: &str, jumps_to: Option<&str>) -> Result<()> {
    let inert = |text: &str| {
        let text = text.replace('\'', "\u{2019}").replace('\\', "\u{2216}").replace('+', "\u{ff0b}");
        format!("\u{200b}{}\u{200b} ", text.replace('\n', " · "))
    };
    let mut fields = vec![("plugin", PLUGIN.into()), ("title", inert(title))];
    fields.extend((!body.is_empty()).then(|| ("body", inert(body))));
    fields.push(("silent", "true".into()));
    let survives = |word: &&str| word.chars().all(|c| c.is_alphanumeric() || " /._-@".contains(c));
    let binary = program::burgee(home)?;
    if let Some((binary, session)) = binary.to_str().filter(survives).zip(jumps_to.filter(survives)) {
        let click = [("bash", binary), ("param1", "jump"), ("param2", session), ("terminal", "false")];
        fields.extend(click.map(|(name, value)| (name, value.into())));
    }
    let pairs =
        fields.iter().map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)));
    open_url(home, &format!("swiftbar://notify?{}", pairs.collect::<Vec<_>>().join("&")))
}

/// Has SwiftBar run the plugin now.
pub fn refresh(home: &Home) -> Result<()> {
    open_url(home, &format!("swiftbar://refreshplugin?name={PLUGIN}"))
}

fn run(home: &Home, name: &str, args: &[&str]) -> Result<()> {
    program::output(program::command(home, name)?.args(args), DEADLINE).map(drop)
}
