//! A desktop notification: through SwiftBar, where a click jumps; else `osascript`; else `notify-send`.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::alerts::Notice;
use crate::store::Home;
use crate::tools::{program, swiftbar};
use crate::view::Row;

const DEADLINE: Duration = Duration::from_secs(10);

pub fn show(notice: &Notice, home: &Home) -> Result<&'static str> {
    if swiftbar::is_running(home)
        && swiftbar::open_url(home, &notify_url(notice, program::burgee(home)?.to_str())).is_ok()
    {
        return Ok("SwiftBar");
    }
    for (name, args) in [("osascript", osascript_args(notice)), ("notify-send", notify_send_args(notice))] {
        if let Some(program) = program::find(home, name) {
            return program::output(Command::new(program).args(args), DEADLINE).map(|_| name);
        }
    }
    bail!("cannot find notify-send; install libnotify, or set [alerts] desktop = false")
}

/// SwiftBar joins all the fields and parses them again as menu parameters, quoting those with a space.
fn notify_url(notice: &Notice, binary: Option<&str>) -> String {
    let inert = |text: &str| {
        let text = text.replace('\'', "\u{2019}").replace('\\', "\u{2216}").replace('+', "\u{ff0b}");
        format!("\u{200b}{}\u{200b} ", text.replace('\n', " · "))
    };
    let mut fields = vec![("plugin", swiftbar::PLUGIN.into()), ("title", inert(&notice.title))];
    fields.extend((!notice.body.is_empty()).then(|| ("body", inert(&notice.body))));
    fields.push(("silent", "true".into()));
    let session = notice.session.as_ref().map(|row| row.r#ref.clone());
    let survives = |path: &&str| path.chars().all(|c| c.is_alphanumeric() || " /._-@".contains(c));
    if let Some((binary, session)) =
        binary.filter(survives).zip(session.filter(|key| survives(&key.as_str())))
    {
        let click = [("bash", binary), ("param1", "jump"), ("param2", &session), ("terminal", "false")];
        fields.extend(click.map(|(name, value)| (name, value.into())));
    }
    let pairs =
        fields.iter().map(|(name, value)| format!("{name}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)));
    format!("swiftbar://notify?{}", pairs.collect::<Vec<_>>().join("&"))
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
