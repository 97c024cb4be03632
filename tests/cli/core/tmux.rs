//! The watcher's pushes, on real tmux servers.

use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::json;

use super::watcher::watcher_sees;
use crate::harness::{BURGEE, Sandbox, Tmux, wait_for, wait_until};

/// Templates that are easy to assert on.
fn plain_sandbox() -> Sandbox {
    let sandbox = Sandbox::unwatched();
    let counts = "{{#if counts.total}}asking={{counts.needs_you}} working={{counts.working}}{{/if}}";
    sandbox.write(".config/burgee/templates/tmux.hbs", counts);
    for name in ["tmux-window", "tmux-pane"] {
        sandbox.write(&format!(".config/burgee/templates/{name}.hbs"), "<{{sessions.0.state}}>");
    }
    sandbox
}

#[track_caller]
fn shows(tmux: &Tmux, pane: &str, format: &str, expected: &str) {
    wait_for(
        &format!("{format} is {expected}"),
        || tmux.run(&["display", "-p", "-t", pane, format]),
        |seen| seen == expected,
    );
}

fn set_up(tmux: &Tmux) {
    tmux.run(&["set", "-g", "@burgee-path", BURGEE]);
    tmux.run(&["run-shell", concat!(env!("CARGO_MANIFEST_DIR"), "/burgee.tmux")]);
}

#[test]
#[ignore = "needs tmux"]
fn an_attached_client_sees_the_counts_change_though_no_agent_runs_in_tmux() {
    let sandbox = plain_sandbox();
    let tmux = sandbox.tmux("a");
    tmux.run(&["set", "-g", "status-interval", "0"]);
    set_up(&tmux);
    let terminal = tmux.attach();
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go");
    wait_for("it shows work", || terminal.screen(), |screen| screen.contains("asking=0 working=1"));
    agent.ask_to_run("ls");
    wait_for("it shows the prompt", || terminal.screen(), |screen| screen.contains("asking=1 working=0"));
    sandbox.run(&["watch", "--stop"]);
    wait_for("it is cleared", || terminal.screen(), |screen| !screen.contains("asking"));
}

#[test]
#[ignore = "needs tmux"]
fn each_window_and_pane_shows_its_most_urgent_state_until_the_session_goes() {
    let sandbox = plain_sandbox();
    let tmux = sandbox.tmux("a");
    tmux.run(&["split-window", "sh"]);
    let _watcher = sandbox.watch();
    let (busy, asking) =
        (sandbox.claude("a", "shop").in_pane(&tmux, "%0"), sandbox.claude("b", "shop").in_pane(&tmux, "%1"));
    busy.prompt("go");
    asking.ask_to_run("ls");
    let marks = "#{@burgee_window}#{@burgee_pane}";
    shows(&tmux, "%0", marks, "<permission><working>");
    tmux.run(&["new-window", "sh"]);
    let later = sandbox.claude("c", "shop").in_pane(&tmux, "%2");
    later.prompt("go").stop();
    shows(&tmux, "%2", marks, "<done><done>");
    asking.hook("SessionEnd", serde_json::json!({}));
    shows(&tmux, "%1", marks, "<working>");
    tmux.run(&["break-pane", "-d", "-s", "%0"]);
    busy.stop();
    shows(&tmux, "%0", marks, "<done><done>");
    shows(&tmux, "%1", marks, "");
}

#[test]
#[ignore = "needs tmux"]
fn a_mark_follows_a_moved_pane_with_no_event_even_if_the_sweep_is_put_off() {
    let sandbox = plain_sandbox();
    let tmux = sandbox.tmux("a");
    tmux.run(&["split-window", "sh"]);
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    agent.ask_to_run("ls");
    shows(&tmux, "%1", "#{@burgee_window}", "<permission>");
    // The look is due at 30 s. A full refresh at 25 s moves the sweep to 55 s, which is after the wait ends.
    sleep(Duration::from_secs(18));
    tmux.run(&["break-pane", "-d", "-s", "%0"]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            sleep(Duration::from_secs(7));
            sandbox.view();
        });
        shows(&tmux, "%0", "#{@burgee_window}", "<permission>");
    });
    shows(&tmux, "%1", "#{@burgee_window}", "");
}

#[test]
#[ignore = "needs tmux"]
fn an_untouched_pane_follows_its_template_and_the_rest_of_the_view() {
    let sandbox = plain_sandbox();
    let tmux = sandbox.tmux("a");
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    agent.prompt("go");
    shows(&tmux, "%0", "#{@burgee_pane}", "<working>");
    sandbox.write(".config/burgee/templates/tmux-pane.hbs", "{{len projects}} projects");
    shows(&tmux, "%0", "#{@burgee_pane}", "1 projects");
    let elsewhere = sandbox.claude("b", "blog");
    elsewhere.prompt("go");
    shows(&tmux, "%0", "#{@burgee_pane}", "2 projects");
}

#[test]
#[ignore = "needs tmux"]
fn several_servers_are_served_and_a_restarted_one_gets_no_old_marks() {
    let sandbox = plain_sandbox();
    let (first, second) = (sandbox.tmux("a"), sandbox.tmux("b"));
    let _watcher = sandbox.watch();
    let (one, two) = (
        sandbox.claude("a", "shop").in_pane(&first, "%0"),
        sandbox.claude("b", "shop").in_pane(&second, "%0"),
    );
    one.prompt("go");
    two.ask_to_run("ls");
    let both = "#{@burgee} #{@burgee_pane}";
    shows(&first, "%0", both, "asking=1 working=1 <working>");
    shows(&second, "%0", both, "asking=1 working=1 <permission>");
    let socket = second.socket.clone();
    drop(second);
    wait_until("it has exited", || std::os::unix::net::UnixStream::connect(&socket).is_err());
    let restarted = sandbox.tmux("b");
    set_up(&restarted);
    shows(&restarted, "%0", both, "asking=1 working=1 ");
}

#[test]
#[ignore = "needs tmux"]
fn only_changes_are_pushed_and_a_killed_watchers_marks_are_cleared() {
    let sandbox = plain_sandbox();
    let tmux = sandbox.tmux("a");
    sandbox.script("tmux", r#"echo "$*" >>"$HOME/calls"; PATH=${PATH#*:} exec tmux "$@""#);
    let mut watcher = sandbox.watch();
    let mut agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    agent.prompt("go");
    shows(&tmux, "%0", "#{@burgee_pane}", "<working>");
    for number in 0..10 {
        agent.hook("PreToolUse", json!({"tool_name": format!("Tool{number}")}));
    }
    agent.stop();
    shows(&tmux, "%0", "#{@burgee_pane}", "<done>");
    assert_eq!(sandbox.read("calls").matches("set-option -qg @burgee ").count(), 2);
    watcher.kill();
    agent.process.kill();
    let _next = sandbox.watch();
    shows(&tmux, "%0", "#{@burgee}#{@burgee_window}#{@burgee_pane}", "");
}

#[test]
#[ignore = "needs tmux"]
fn a_hung_server_delays_nothing_else_and_catches_up() {
    let sandbox = plain_sandbox();
    let (hung, healthy) = (sandbox.tmux("hung"), sandbox.tmux("healthy"));
    sandbox.script("tmux", r#"case "$*" in *-N*hung.sock*) [ -e "$HOME/cured" ] || exec sleep 600 ;; esac; PATH=${PATH#*:} exec tmux "$@""#);
    let _watcher = sandbox.watch();
    let (one, two) = (
        sandbox.claude("a", "shop").in_pane(&hung, "%0"),
        sandbox.claude("b", "shop").in_pane(&healthy, "%0"),
    );
    one.prompt("go");
    two.ask_to_run("ls");
    watcher_sees(&sandbox, "b", "permission");
    shows(&healthy, "%0", "#{@burgee}", "asking=1 working=1");
    wait_until("it is logged", || sandbox.read(".local/state/burgee/burgee.log").contains("hung.sock"));
    sandbox.write("cured", "");
    shows(&hung, "%0", "#{@burgee}", "asking=1 working=1");
}

#[test]
#[ignore = "needs tmux"]
fn setting_up_twice_changes_nothing_and_keeps_the_users_choices() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("a");
    tmux.run(&["set", "-g", "status-left", "[#{burgee}]\\;"]);
    tmux.run(&["set", "-g", "status-right", "mine"]);
    tmux.run(&["bind", "g", "clock-mode"]);
    let everything = || {
        [&["show", "-g"][..], &["show", "-gw"], &["show-hooks", "-g"], &["list-keys"]]
            .map(|args| tmux.run(args))
    };
    set_up(&tmux);
    let once = everything();
    set_up(&tmux);
    assert_eq!(everything(), once);
    assert_eq!(
        ["status-left", "status-right"].map(|name| tmux.run(&["show", "-gv", name])),
        ["[#{@burgee}];", "mine"]
    );
    assert!(tmux.run(&["list-keys", "-T", "prefix", "g"]).contains("clock-mode"));
    assert!(tmux.run(&["list-keys", "-T", "prefix", "G"]).contains("pick --client"));
    assert!(sandbox.fail(&["tmux", "setup"]).contains("not running in tmux"));
}

/// Resumes the server however the test ends, since a stopped one could not be killed.
struct Stopped(Pid);

impl Stopped {
    fn new(tmux: &Tmux) -> Self {
        let pid = Pid::from_raw(tmux.run(&["display", "-p", "#{pid}"]).parse().unwrap()).unwrap();
        kill_process(pid, Signal::STOP).unwrap();
        Self(pid)
    }
}

impl Drop for Stopped {
    fn drop(&mut self) {
        _ = kill_process(self.0, Signal::CONT);
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_stopped_server_is_asked_one_thing_at_a_time_and_gets_every_option_when_it_returns() {
    let sandbox = plain_sandbox();
    let tmux = sandbox.tmux("a");
    sandbox.script(
        "tmux",
        r#"case "$*" in *-N*) echo "$$ $*" >>"$HOME/calls" ;; esac; PATH=${PATH#*:} exec tmux "$@""#,
    );
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    agent.prompt("go");
    let both = "#{@burgee} #{@burgee_pane}";
    shows(&tmux, "%0", both, "asking=0 working=1 <working>");
    tmux.run(&["set", "-g", "@burgee", "lost"]);
    let is_running = |call: &&str| {
        test_kill_process(Pid::from_raw(call.split(' ').next().unwrap().parse().unwrap()).unwrap()).is_ok()
    };
    let hang = |questions: usize| {
        let stopped = Stopped::new(&tmux);
        sandbox.write("calls", "");
        agent.ask_to_run("ls");
        wait_until("it is asked", || {
            sandbox.read("calls").matches("display-message -p .").count() >= questions
        });
        stopped
    };

    let stopped = hang(2);
    for _ in 0..3 {
        agent.stop();
        watcher_sees(&sandbox, "a", "done");
        agent.prompt("go on");
        watcher_sees(&sandbox, "a", "working");
    }
    let calls = sandbox.read("calls");
    assert!(calls.matches("list-panes").count() <= 2, "{calls}");
    assert!(calls.lines().filter(|call| call.ends_with("-p .")).filter(is_running).count() <= 1, "{calls}");
    drop(stopped);
    shows(&tmux, "%0", both, "asking=0 working=1 <working>");

    let _stopped = hang(1);
    sandbox.run(&["watch", "--stop"]);
    let calls = sandbox.read("calls");
    let asking = || calls.lines().filter(|call| call.ends_with("-p .")).find(is_running);
    wait_until("its question ends with it", || asking().is_none());
}

#[test]
#[ignore = "needs tmux"]
fn a_value_that_tmux_refuses_is_cleared_and_the_others_go_on() {
    let sandbox = plain_sandbox();
    let tmux = sandbox.tmux("a");
    let counts = format!("{{{{#if counts.needs_you}}}}{}{{{{/if}}}}calm", "x".repeat(20_000));
    sandbox.write(".config/burgee/templates/tmux.hbs", counts);
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0");
    let both = "#{@burgee}#{@burgee_pane}";
    agent.prompt("go");
    shows(&tmux, "%0", both, "calm<working>");
    agent.ask_to_run("ls");
    shows(&tmux, "%0", both, "<permission>");
    wait_until("it is logged", || {
        sandbox.read(".local/state/burgee/burgee.log").contains("is left empty: tmux failed")
    });
    agent.stop();
    shows(&tmux, "%0", both, "calm<done>");
}
