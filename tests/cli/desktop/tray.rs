use std::fs::File;

use super::*;
use crate::alerts::answers::{Hook, answering, request};

impl Desktop<'_> {
    fn panel(&self) -> Running {
        let settings = ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml";
        self.home.write(settings, include_str!("xfce4-panel.xml"));
        Running::start(self.program("xfce4-panel", &["--disable-wm-check"]).stderr(Stdio::null()))
    }

    fn tray(&self) -> Running {
        Running::start(self.program(BURGEE, &["tray"]).stderr(File::create(self.home.path("said")).unwrap()))
    }

    fn call(&self, name: &str, path: &str, method: &str, args: &[&str]) -> String {
        self.output("gdbus", &[&["call", "-e", "-d", name, "-o", path, "-m", method, "--"], args].concat())
    }

    /// The bus names of the items that the panel shows.
    fn items(&self) -> Vec<String> {
        let watcher = "org.kde.StatusNotifierWatcher";
        let property = [watcher, "RegisteredStatusNotifierItems"];
        let listed =
            self.call(watcher, "/StatusNotifierWatcher", "org.freedesktop.DBus.Properties.Get", &property);
        listed.split('\'').skip(1).step_by(2).map(|item| item.split('/').next().unwrap().into()).collect()
    }

    fn ask_menu(&self, method: &str, args: &[&str]) -> String {
        let ask =
            |item: &String| self.call(item, "/MenuBar", &format!("com.canonical.dbusmenu.{method}"), args);
        self.items().iter().map(ask).collect()
    }

    /// The id of the item with this label, once the menu also has `beside`.
    #[track_caller]
    fn item(&self, label: &str, beside: &str) -> String {
        let label = format!(", {{'label': <'{label}'>");
        let layout = || self.ask_menu("GetLayout", &["0", "-1", "['label']"]);
        let layout = wait_for("the menu has it", layout, |it| it.contains(&label) && it.contains(beside));
        layout.split(&label).next().unwrap().rsplit('(').next().unwrap().into()
    }

    fn click(&self, id: &str) {
        self.ask_menu("Event", &[id, "clicked", "<0>", "0"]);
    }
}

#[test]
#[ignore = "needs xfce4-panel, Xvfb, xdotool and tmux"]
fn a_click_in_the_real_panel_jumps_and_the_menu_outlives_the_panel_and_the_watcher() {
    let home = Sandbox::unwatched();
    let (mut desktop, mut watcher, tmux) = (Desktop::start(&home), home.watch(), home.tmux("work"));
    let _terminal = tmux.attach();
    let pane = tmux.run(&["new-window", "-d", "-P", "-F", "#{pane_id}", "sh"]);
    let agent = home.claude("a", "shop").in_pane(&tmux, &pane);
    agent.prompt("Rename user_id").ask_to_run("cargo test");
    let mut first = desktop.tray();
    wait_until("it says what to install", || home.read("said").contains("AppIndicator"));

    let mut panel = desktop.panel();
    desktop.item("shop · Rename user__id", "");
    // The panel loads the menu in its own time. The third line is what the session waits for.
    let clicks = "key Escape mousemove 15 15 click 1 sleep 1 mousemove 120 96 sleep 0.3 click 1 sleep 0.5";
    wait_until("the click jumps", || {
        desktop.output("xdotool", &clicks.split(' ').collect::<Vec<_>>());
        tmux.run(&["display", "-p", "-t", "main", "#{pane_id}"]) == pane
    });

    desktop.output("xfce4-panel", &["--quit"]);
    panel.0.wait().unwrap();
    wait_until("the panel's tray has gone", || desktop.items().is_empty());
    watcher.kill();
    let (_panel, _watcher) = (desktop.panel(), home.watch());
    agent.finish_running("cargo test").prompt("Then the docs");
    desktop.item("Working", "Then the docs");

    let mut second = desktop.tray();
    wait_until("a second tray replaces the first", || first.0.try_wait().unwrap().is_some());
    desktop.item("Working", "");
    desktop.bus.kill();
    wait_until("it ends with the desktop", || second.0.try_wait().unwrap().is_some());
}

#[test]
#[ignore = "needs xfce4-panel and Xvfb"]
fn allow_and_deny_answer_only_the_request_that_was_shown() {
    let (home, _watcher) = answering();
    let desktop = Desktop::start(&home);
    let (_panel, mut tray) = (desktop.panel(), desktop.tray());
    let agent = home.claude("a", "shop");
    let hook = Hook::bash(&agent, "cargo test");
    request(&agent, true);
    let allow = desktop.item("Allow", "command: cargo test");
    desktop.click(&allow);
    assert!(hook.output().contains("\"allow\""));
    let hook = Hook::bash(&agent, "cargo publish");
    let deny = desktop.item("Deny", "command: cargo publish");
    desktop.click(&allow);
    desktop.click(&deny);
    assert!(hook.output().contains("\"deny\""));

    // A menu of the same shape, whose click differs.
    let menu = |id: &str| {
        let template = format!("top\n---\nAllow | {{{{run \"allow\" \"{id}\"}}}}\n{id}");
        home.write(".config/burgee/templates/swiftbar.hbs", template);
        desktop.item("Allow", id)
    };
    let (old, new) = (menu("aaaaaaaa"), menu("bbbbbbbb"));
    assert_ne!(old, new);
    desktop.click(&new);
    wait_until("a failed click says why", || {
        home.read("notify-send.calls").contains("no request 'bbbbbbbb'")
    });
    home.run(&["uninstall", "--yes"]);
    wait_until("uninstall ends it", || tray.0.try_wait().unwrap().is_some());
}
