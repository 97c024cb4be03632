//! A Linux desktop: the real Conky and xfce4-panel, under Xvfb and on a private D-Bus.

mod conky;
mod tray;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::harness::{BURGEE, Running, Sandbox, wait_for, wait_until};

struct Desktop<'a> {
    home: &'a Sandbox,
    display: String,
    bus_address: String,
    bus: Running,
    screen: Running,
}

/// Starts a server that prints its address once it listens.
fn serve(command: &mut Command) -> (Running, String) {
    let mut server = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
    let address = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, address)
}

impl<'a> Desktop<'a> {
    fn start(home: &'a Sandbox) -> Self {
        let xvfb = ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1200x800x24"];
        let (screen, number) = serve(home.program("Xvfb").args(xvfb));
        let socket = format!("--address=unix:path={}", home.path("bus").display());
        let (bus, bus_address) =
            serve(home.program("dbus-daemon").args(["--session", "--print-address", &socket]));
        Self { home, display: format!(":{number}"), bus_address, bus, screen }
    }

    fn program(&self, name: &str, args: &[&str]) -> Command {
        let mut command = self.home.program(name);
        command.args(args).env("DISPLAY", &self.display).env("DBUS_SESSION_BUS_ADDRESS", &self.bus_address);
        command.env("NO_AT_BRIDGE", "1");
        command
    }

    /// What it prints, whether or not it succeeds.
    fn output(&self, name: &str, args: &[&str]) -> String {
        String::from_utf8(self.program(name, args).output().unwrap().stdout).unwrap()
    }
}

impl Drop for Desktop<'_> {
    /// Gently, so that Xvfb removes its socket.
    fn drop(&mut self) {
        _ = self.home.program("kill").arg(self.screen.pid().to_string()).status();
        _ = self.screen.0.wait();
    }
}

const WIDGET_FILES: [&str; 2] =
    [".local/state/burgee/widget/card.html", ".local/state/burgee/widget/conky.txt"];

#[test]
fn a_widget_is_rendered_only_once_it_is_used_and_obeys_privacy() {
    let home = Sandbox::unwatched();
    let _watcher = home.watch();
    let agent = home.claude("a", "shop");
    agent.prompt("Fix the login test").ask_to_run("cargo test");
    wait_until("the feed shows it", || home.read(".local/state/burgee/widget/feed.json").contains("cargo"));
    assert!(WIDGET_FILES.iter().all(|file| !home.path(file).exists()));

    home.write("Library/Application Support/Übersicht/widgets/other.jsx", "");
    home.script("conky", "");
    home.run(&["install", "--yes"]);
    for file in WIDGET_FILES {
        let text = wait_for("it is drawn", || home.read(file), |text| text.contains("cargo test"));
        let stamp: Vec<i64> =
            text.lines().next().unwrap().split(' ').filter_map(|it| it.parse().ok()).collect();
        assert!(text.contains("Fix the login test") && stamp[1] == stamp[0] + 180, "{text}");
    }
    home.config("[widget]\nprivate = true");
    for (file, name) in WIDGET_FILES.into_iter().zip(["card", "conky"]) {
        let kept = wait_for("it is private", || home.read(file), |text| !text.contains("login"));
        for text in [kept, home.run(&["render", name])] {
            assert!(text.contains("shop") && !text.contains("cargo") && !text.contains("login"), "{text}");
        }
    }
}

#[test]
fn install_offers_what_the_desktop_has_keeps_the_users_choices_and_uninstall_removes_it() {
    let home = Sandbox::new();
    let burgee = home.path("my 100% $bin/burgee");
    std::fs::create_dir_all(burgee.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(BURGEE, &burgee).unwrap();
    let run = |verb: &str, display: &str| {
        let mut command = home.program(&burgee);
        command.args([verb, "--yes"]).env("DISPLAY", display);
        command.env("PATH", format!("{}:{}", home.path("bin").display(), burgee.parent().unwrap().display()));
        command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", home.path("no-bus").display()));
        let output = command.output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let (config, entry) = (".config/conky/burgee.conf", ".config/autostart/burgee-tray.desktop");
    run("install", "");
    assert!(!home.path(".config").exists());

    home.script("conky", "");
    assert!(run("install", ":none").contains("cannot reach the desktop's D-Bus"));
    let exec = format!("Exec=\"{}/my 100%% \\\\$bin/burgee\" tray\n", home.home().display());
    assert!(home.read(entry).contains(&exec), "{}", home.read(entry));
    assert!(home.read(".config/autostart/burgee-conky.desktop").contains("Exec=conky -c /"));
    assert!(home.path(WIDGET_FILES[1]).exists() && !home.path(WIDGET_FILES[0]).exists());

    let (moved, off) =
        (home.read(config).replace("top_right", "bottom_left"), home.read(entry) + "Hidden=true\n");
    home.write(config, moved.clone() + "-- from an older release\n");
    home.write(entry, &off);
    run("install", ":none");
    assert_eq!((home.read(config), home.read(entry)), (moved, off));
    run("uninstall", "");
    assert!(!home.path(".config").exists() && !home.state("widget").exists());
}
