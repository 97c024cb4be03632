//! The real fzf in a real tmux popup. `BURGEE_TEST_FZF` names another fzf than the system's.

use super::*;
use crate::harness::{BURGEE, Tmux};

struct Desk<'a> {
    tmux: Tmux<'a>,
    terminal: Tmux<'a>,
}

impl<'a> Desk<'a> {
    fn new(home: &'a Sandbox) -> Self {
        if let Ok(fzf) = std::env::var("BURGEE_TEST_FZF") {
            home.script("fzf", &format!("exec '{fzf}' \"$@\""));
        }
        let tmux = home.tmux("work");
        // None of these may reach the picker.
        tmux.run(&[
            "set-environment",
            "-g",
            "FZF_DEFAULT_OPTS",
            "--tac --print-query --select-1 --color dark",
        ]);
        tmux.run(&["run-shell", &format!("{BURGEE} tmux setup")]);
        let terminal = tmux.attach();
        Self { tmux, terminal }
    }

    fn press(&self, keys: &[&str]) -> &Self {
        self.terminal.run(&[&["send-keys", "-t", "%0"], keys].concat());
        self
    }

    fn open(&self) -> &Self {
        self.press(&["C-b", "G"]).shows("^y allow")
    }

    #[track_caller]
    fn shows(&self, text: &str) -> &Self {
        wait_for(text, || self.terminal.screen(), |screen| screen.contains(text));
        self
    }

    #[track_caller]
    fn lacks(&self, text: &str) -> &Self {
        wait_for(&format!("{text} goes"), || self.terminal.screen(), |screen| !screen.contains(text));
        self
    }

    /// The key is refused while a request is new.
    fn allow(&self, agent: &Agent) {
        wait_until("it is allowed", || {
            self.press(&["C-y"]);
            std::thread::sleep(std::time::Duration::from_millis(300));
            agent.row()["state"] == "working"
        });
    }
}

#[test]
#[ignore = "needs tmux and fzf"]
fn it_filters_stays_current_and_goes_there() {
    let home = Sandbox::new();
    let desk = Desk::new(&home);
    desk.tmux.run(&["new-window", "-d", "sh"]);
    desk.open();
    let (api, shop) = (home.claude("a", "api"), home.claude("b", "shop").in_pane(&desk.tmux, "%1"));
    finish(&api, "Fix the login", "It was a race.\n\nFixed.");
    desk.shows("It was a race.");
    shop.ask_to_run("make");
    desk.shows("◆ permission").press(&["C-s"]).shows("Marked api seen").shows("○ idle");
    desk.press(&["C-y"])
        .shows("api is not asking")
        .press(&["shop"])
        .shows("command: make")
        .lacks("Fix the login");
    desk.press(&["C-y"]).shows("answering is off").press(&["Enter"]).lacks("^y allow");
    wait_until("it is in view", || desk.tmux.run(&["list-clients", "-F", "#{pane_id}"]) == "%1");
}

#[test]
#[ignore = "needs tmux and fzf"]
fn a_long_file_is_read_and_allowed_while_other_rows_change() {
    let (home, _watcher) = answering();
    let desk = Desk::new(&home);
    let (shop, api) = (home.claude("a", "shop"), home.claude("b", "api"));
    let hook = write_go(&shop, 30);
    request(&shop, true);
    desk.open().shows("step(1)").lacks("step(30)");
    desk.press(&["C-f"]).lacks("step(1)");
    let other = Hook::bash(&api, "make");
    request(&api, true);
    desk.shows("$ make");
    wait_until("the end is reached", || desk.press(&["NPage"]).terminal.screen().contains("step(30)"));
    finish(&home.claude("c", "docs"), "Write", "Written.");
    desk.shows("Write  ").shows("step(30)").allow(&shop);
    assert!(hook.output().contains("allow"));

    // It now sorts below the other, but keeps its place under the cursor.
    desk.shows("● shop").press(&["Down"]).shows("command: make").press(&["C-x"]).shows("Denied api: $ make");
    assert!(other.output().contains("deny"));
    desk.press(&["Escape"]).lacks("^y allow");
}

#[test]
fn only_the_request_in_the_preview_is_allowed() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let step = |step: &str, id: &str| home.run(&["pick-step", "--dir", ".", step, &format!("claude/a {id}")]);
    let _first = Hook::bash(&agent, "ls");
    let first = request(&agent, true);
    assert!(step("allow", &first).contains("read it"));
    step("preview", &first);
    wait_until("it has been on show long enough", || step("allow", &first).contains("Allowed shop: $ ls"));

    let _second = Hook::bash(&agent, "rm -rf build");
    let second = request(&agent, true);
    assert!(step("allow", &first).contains("is waiting") && step("allow", &second).contains("read it"));
    assert_eq!(agent.row()["request"]["id"], second);
}

#[test]
#[ignore = "needs tmux and fzf"]
fn a_key_resumes_a_closed_conversation() {
    let home = Sandbox::new();
    home.script("claude", "echo \"$@\" > ~/resumed; exec sleep 600");
    let desk = Desk::new(&home);
    let agent = home.claude("a", "shop").in_pane(&desk.tmux, "%0");
    finish(&agent, "Add coupons", REPLY);
    agent.log(json!({})).hook("SessionEnd", json!({})).becomes("ended");
    desk.open().shows("I added coupons").press(&["C-r"]).shows("Resumed shop").shows("^y allow");
    wait_for("it is resumed", || home.read("resumed"), |args| args == "--resume a\n");
}

#[test]
#[ignore = "needs tmux"]
fn without_a_usable_fzf_the_key_opens_the_menu() {
    let home = Sandbox::new();
    let desk = Desk::new(&home);
    home.script("fzf", "echo '0.29 (devel)'");
    let agent = home.claude("a", "shop");
    finish(&agent, "Add coupons", REPLY);
    desk.press(&["C-b", "G"]).shows(QUESTION).shows("(1)");
    assert!(home.fail(&["pick"]).contains("is 0.29; upgrade it"));
}

#[test]
fn a_request_is_allowed_only_once_every_line_has_been_on_screen() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let hook = Hook::bash(&agent, &format!("{}rm -rf last", "echo step\n".repeat(40)));
    let item = format!("claude/a {}", request(&agent, true));
    let step = |step: &str| {
        let mut command = home.burgee(&["pick-step", "--dir", ".", step, &item]);
        let output = command.env("FZF_PREVIEW_LINES", "10").env("FZF_PREVIEW_COLUMNS", "200").output();
        String::from_utf8(output.unwrap().stdout).unwrap().lines().take(10).collect::<String>()
    };
    step("preview");
    wait_until("it is refused for its length", || step("allow").contains("has not been on screen"));
    // Pages that fzf had no time to draw do not count.
    (0..9).for_each(|_| _ = step("page-down"));
    while !step("preview").contains("rm -rf last") {
        assert!(step("allow").contains("has not been on screen"));
        step("page-down");
    }
    assert!(step("allow").contains("Allowed") && hook.output().contains("allow"));
}

#[test]
#[ignore = "needs tmux and fzf"]
fn questions_are_answered_and_a_result_is_kept_unread_in_its_own_pane() {
    let (home, _watcher) = answering();
    let desk = Desk::new(&home);
    let agent = home.claude("a", "shop").in_pane(&desk.tmux, "%0");
    let hook = Hook::start(&agent, "AskUserQuestion", super::inbox::questions());
    request(&agent, false);
    desk.open().shows("About Browser").press(&["C-t"]).shows("Question 1 of 2").press(&["9", "Enter"]);
    desk.shows("has options 1 to 3")
        .press(&["Duck DB", "Enter"])
        .shows("Question 2 of 2")
        .press(&["1,3", "Enter"]);
    desk.shows("Answered shop: Which database?");
    let answers = json!({"Which  database?": "Duck DB", "Which checks?": "Lint, Browser"});
    assert_eq!(hook.decision()["updatedInput"]["answers"], answers);

    desk.press(&["Escape"]).lacks("^y allow");
    desk.tmux.run(&[
        "set",
        "-gF",
        "@burgee_focused_client",
        &desk.tmux.run(&["list-clients", "-F", "#{client_name}"]),
    ]);
    home.run(&["session", "seen", &agent.stop().id]);
    desk.open()
        .shows("○ idle")
        .press(&["C-s"])
        .shows("Marked shop unread")
        .press(&["Escape"])
        .lacks("^y allow");
    home.run(&["session", "seen", "--in-view"]);
    assert_eq!(agent.row()["state"], "done");
    desk.tmux.run(&["new-window", "sh"]);
    home.run(&["session", "seen", "--in-view"]);
    desk.tmux.run(&["select-window", "-t", "%0"]);
    home.run(&["session", "seen", "--in-view"]);
    agent.becomes("idle");
}

#[test]
#[ignore = "needs tmux"]
fn the_tmux_menu_asks_its_questions_in_a_popup() {
    let (home, _watcher) = answering();
    let desk = Desk::new(&home);
    home.script("fzf", "echo 0.29");
    let agent = home.claude("a", "shop");
    let hook = Hook::start(&agent, "AskUserQuestion", super::inbox::questions());
    request(&agent, false);
    desk.press(&["C-b", "G"]).shows("Answer…").press(&["Up", "Enter"]).shows("Question 1 of 2");
    desk.press(&["1", "Enter", "3", "Enter"]);
    assert_eq!(hook.decision()["updatedInput"]["answers"]["Which checks?"], "Browser");
}
