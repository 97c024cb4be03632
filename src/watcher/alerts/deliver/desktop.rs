//! A desktop notification: through SwiftBar, else `osascript`, else `notify-send`. A click jumps, but for `osascript`.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::system::Home;
use crate::tools::{program, swiftbar};
use crate::view::Row;
use crate::watcher::alerts::Notice;

pub const DEADLINE: Duration = Duration::from_secs(10);

/// A notification whose program has to be kept running to hear of a click.
pub struct Clickable {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub session: String,
}

/// `None` if [`show`] would use something else than `notify-send`, or there is nowhere to jump to.
pub fn clickable(notice: &Notice, home: &Home) -> Option<Clickable> {
    let is_mac = program::find(home, "osascript").is_some() || swiftbar::is_running(home);
    let (program, row) =
        program::find(home, "notify-send").zip(notice.session.as_ref()).filter(|_| !is_mac)?;
    Some(Clickable { program, args: notify_send_args(notice), session: row.r#ref.clone() })
}

pub fn show(notice: &Notice, home: &Home) -> Result<&'static str> {
    let session = notice.session.as_ref().map(|row| row.r#ref.as_str());
    if swiftbar::is_running(home) && swiftbar::notify(home, &notice.title, &notice.body, session).is_ok() {
        return Ok("SwiftBar");
    }
    for (name, args) in [("osascript", osascript_args(notice)), ("notify-send", notify_send_args(notice))] {
        if let Some(program) = program::find(home, name) {
            return program::output(Command::new(program).args(args), DEADLINE).map(|_| name);
        }
    }
    bail!("cannot find notify-send; install libnotify, or set [alerts] desktop = false")
}

fn osascript_args(notice: &Notice) -> Vec<String> {
    let script =
        ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    let options = script.into_iter().flat_map(|line| ["-e", line]);
    options.chain(["--", &notice.title, &notice.body]).map(Into::into).collect()
}

/// The tag has a reminder replace the alert.
fn notify_send_args(notice: &Notice) -> Vec<String> {
    let tag = |row: &Row| format!("--hint=string:x-canonical-private-synchronous:burgee-{}", row.id);
    notify_send_line(notice.session.as_ref().map(tag), &notice.title, &notice.body)
}

/// The body is markup, and notify-send resolves backslashes in it.
pub fn notify_send_line(hint: Option<String>, title: &str, body: &str) -> Vec<String> {
    let body = body.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mut args = vec!["--app-name=burgee".into(), "--hint=boolean:suppress-sound:true".into()];
    args.extend(hint);
    args.extend(["--".into(), title.into(), body]);
    args
}
