//! Whether alerts reach the desktop and `[alerts.push] url`. Nothing is sent from here.

use std::time::Duration;

use crate::install::report::{Level, Report};
use crate::render::format;
use crate::session::seconds;
use crate::system::{Document, clock};
use crate::tools::net::{self, Request};
use crate::tools::program;
use crate::view::Snapshot;
use crate::watcher::alerts::deliver::{Channel, LastPush};

/// Three ways to ask the desktop which program shows its notifications.
const ASK_BUS: [&str; 3] = [
    "gdbus call --session -d org.freedesktop.Notifications -o /org/freedesktop/Notifications -m org.freedesktop.Notifications.GetServerInformation",
    "dbus-send --session --print-reply --dest=org.freedesktop.Notifications /org/freedesktop/Notifications org.freedesktop.Notifications.GetServerInformation",
    "busctl --user call org.freedesktop.Notifications /org/freedesktop/Notifications org.freedesktop.Notifications GetServerInformation",
];

pub fn desktop(Snapshot { home, config, .. }: &Snapshot, report: &mut Report) {
    if !config.alerts.enabled || !config.alerts.desktop || program::find(home, "osascript").is_some() {
        return;
    }
    let ask = |line: &&str| {
        let (name, args) = line.split_once(' ')?;
        Some(program::output(
            program::command(home, name).ok()?.args(args.split(' ')),
            Duration::from_secs(5),
        ))
    };
    let has_desktop = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    let (lack, fix) = match program::find(home, "notify-send") {
        None => ("notify-send is missing", "install libnotify (libnotify-bin on Debian)"),
        Some(_) if !has_desktop => ("this terminal has no desktop", "use [alerts.push]"),
        Some(_) => match ASK_BUS.iter().find_map(ask) {
            Some(Err(_)) => {
                ("nothing shows notifications", "start a notification daemon, such as dunst or mako")
            }
            _ => return report.ok("notifications go through notify-send"),
        },
    };
    report.add(
        if has_desktop { Level::Fault } else { Level::Note },
        format!("{lack}, so no desktop alert can arrive"),
        Some(&format!("{fix}, or set [alerts] desktop = false")),
    );
}

pub fn push(Snapshot { home, config, .. }: &Snapshot, report: &mut Report) {
    if !Channel::Push.is_on(&config.alerts) {
        return;
    }
    let last = LastPush::load(home).unwrap_or_default();
    let ago = last.at.map(|at| format::duration(seconds(clock::now() - at), 1));
    let address = Request::CheckUrl(config.alerts.push.url.trim().into());
    match (net::ask(&address, Duration::from_secs(10)), ago, last.failure) {
        (Err(error), ..) => report.needs_install(format!("{error:#}")),
        (Ok(Err(_)), ..) => {
            report.fault("[alerts.push] url cannot be used", "give an https address, or http on this machine")
        }
        (_, Some(ago), Some(failure)) => report.fault(
            format!("the last push failed {ago} ago: {failure}"),
            "check [alerts.push] url, then run `burgee alerts test`",
        ),
        (_, Some(ago), None) => report.ok(format!("the last push went {ago} ago")),
        (_, None, _) => report.advise("nothing has been pushed yet", "`burgee alerts test` sends a sample"),
    }
}
