//! A desktop notification: through SwiftBar, where a click jumps; else `osascript`; else `notify-send`.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::alerts::Notice;
use crate::store::Home;
use crate::tools::{program, swiftbar};
use crate::view::Row;

const DEADLINE: Duration = Duration::from_secs(10);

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

/// The body is markup, and notify-send resolves backslashes in it. The tag has a reminder replace the alert.
fn notify_send_args(notice: &Notice) -> Vec<String> {
    let body =
        notice.body.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let mut args = vec!["--app-name=burgee".into(), "--hint=boolean:suppress-sound:true".into()];
    let tag = |row: &Row| format!("--hint=string:x-canonical-private-synchronous:burgee-{}", row.id);
    args.extend(notice.session.as_ref().map(tag));
    args.extend(["--".into(), notice.title.clone(), body]);
    args
}
