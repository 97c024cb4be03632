//! Whether the user is at this machine, going by their last input.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::{program, tmux};
use crate::session::Millis;
use crate::system::{Home, clock};

/// The latest input to the system or to a client of these tmux servers; `None` if nothing can tell.
pub fn last_input<'a>(home: &Home, sockets: impl IntoIterator<Item = &'a Path>) -> Option<Millis> {
    // A control client is a program, and its commands are nobody's typing.
    let list = ["list-clients", "-F", "#{?client_control_mode,,#{client_activity}}"];
    let listings =
        sockets.into_iter().filter_map(|socket| tmux::Server::at(home, socket).ok()?.run(list).ok());
    listings.filter_map(|clients| clients.lines().filter_map(client_input).max()).chain(system_input()).max()
}

/// Reads `#{client_activity}`, which is rounded down to a second.
pub fn client_input(activity: &str) -> Option<Millis> {
    Some(activity.parse::<Millis>().ok()?.saturating_mul(1000).saturating_add(999))
}

/// The latest use of the keyboard or mouse, on macOS.
pub fn system_input() -> Option<Millis> {
    if !cfg!(target_os = "macos") {
        return None;
    }
    let mut ioreg = Command::new("/usr/sbin/ioreg");
    let output =
        program::run(ioreg.args(["-r", "-d", "1", "-c", "IOHIDSystem"]), &[], Duration::from_secs(2));
    Some(clock::now() - idle_time(&String::from_utf8_lossy(&output.ok()?.stdout))?)
}

fn idle_time(ioreg: &str) -> Option<Millis> {
    let values = ioreg.lines().filter_map(|line| line.split_once("\"HIDIdleTime\" = "));
    values
        .filter_map(|(_, nanoseconds)| nanoseconds.trim().parse::<i64>().ok())
        .min()
        .map(|idle| idle / 1_000_000)
}

#[cfg(test)]
mod tests {
    use super::idle_time;

    #[test]
    fn the_idle_time_is_in_nanoseconds() {
        let listing =
            "+-o IOHIDSystem  <class IOHIDSystem>\n    {\n      \"HIDIdleTime\" = 125400000000\n    }\n";
        assert_eq!(idle_time(listing), Some(125_400));
        assert_eq!(idle_time(""), None);
    }
}
