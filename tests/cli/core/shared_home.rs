//! One home, several machines or pid namespaces.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::harness::{BURGEE, Running, Sandbox, wait_for, wait_until};

/// A shell in namespaces of its own, with the same home.
struct Guest {
    shell: Running,
    output: BufReader<ChildStdout>,
}

impl Guest {
    fn start(sandbox: &Sandbox, flags: &[&str]) -> Self {
        let mut unshare = sandbox.program("unshare");
        unshare.args(flags).arg("sh").env("BURGEE", BURGEE).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut shell = Running::start(&mut unshare);
        let output = BufReader::new(shell.0.stdout.take().unwrap());
        Self { shell, output }
    }

    fn container(sandbox: &Sandbox) -> Self {
        Self::start(sandbox, &["-Urpf", "--mount-proc", "--kill-child"])
    }

    /// The same pids under another machine id, so a pid that is wrongly believed does lead to a process.
    fn machine(sandbox: &Sandbox) -> Self {
        sandbox.write("machine-id", "0123456789abcdef0123456789abcdef\n");
        let mut guest = Self::start(sandbox, &["-Urm"]);
        assert_eq!(guest.run("mount --bind machine-id /etc/machine-id"), "");
        guest
    }

    fn run(&mut self, command: &str) -> String {
        writeln!(self.shell.0.stdin.as_mut().unwrap(), "{{ {command}\n}} 2>&1 </dev/null; echo; echo END")
            .unwrap();
        let lines = self.output.by_ref().lines().map(Result::unwrap).take_while(|line| line != "END");
        lines.collect::<Vec<_>>().join("\n").trim().into()
    }

    fn view(&mut self) -> Value {
        serde_json::from_str(&self.run("$BURGEE status --json")).unwrap()
    }

    /// Starts a session, whose process is the shell, and has it ask for permission.
    fn asks(&mut self, id: &str) {
        for event in ["UserPromptSubmit", "PermissionRequest"] {
            self.hook(id, event);
        }
        wait_for("it asks", || states(&self.view()), |states| states.contains(&format!("{id} permission")));
    }

    fn hook(&mut self, id: &str, event: &str) {
        let payload = json!({"session_id": id, "hook_event_name": event, "cwd": "/", "prompt": "go",
            "tool_name": "Bash", "tool_input": {"command": "make"}});
        self.run(&format!("echo '{payload}' | CLAUDE_PID=$$ $BURGEE hook claude"));
    }
}

fn states(view: &Value) -> Vec<String> {
    let state = |row: &Value| format!("{} {}", row["id"].as_str().unwrap(), row["state"].as_str().unwrap());
    view["sessions"].as_array().unwrap().iter().map(state).collect()
}

fn feed(sandbox: &Sandbox) -> Vec<String> {
    let feed = serde_json::from_str(&sandbox.read(".local/state/burgee/widget/feed.json"));
    feed.as_ref().map(states).unwrap_or_default()
}

fn pid_domain() -> String {
    let machine = std::fs::read_to_string("/etc/machine-id").unwrap_or_default();
    format!("linux:{}:{}", machine.trim(), std::fs::read_link("/proc/self/ns/pid").unwrap().display())
}

#[test]
#[ignore = "needs unshare"]
fn each_side_sees_and_ends_only_its_own_sessions() {
    let has_machine_id = std::fs::metadata("/etc/machine-id").is_ok_and(|file| file.len() > 0);
    for start in [Guest::container, Guest::machine].iter().take(if has_machine_id { 2 } else { 1 }) {
        let sandbox = Sandbox::unwatched();
        let mut watcher = sandbox.watch();
        let mut host = sandbox.claude("host", "shop");
        host.prompt("go").ask_to_run("make").register("waiting", json!({"pidDomain": pid_domain()}));
        host.becomes("permission");

        let mut guest = start(&sandbox);
        assert_eq!(states(&guest.view()), [""; 0]);
        guest.asks("guest");
        guest.run("$BURGEE watch & :");
        wait_until("the guest has a feed", || sandbox.state("machines/1/widget/feed.json").exists());
        assert_eq!(states(&guest.view()), ["guest permission"]);
        guest.run("$BURGEE close host; $BURGEE watch --stop");

        assert_eq!(states(&sandbox.view()), ["host permission"]);
        wait_for("the feed is the host's", || feed(&sandbox), |feed| feed == &["host permission"]);
        assert!(host.process.0.try_wait().unwrap().is_none() && watcher.0.try_wait().unwrap().is_none());
        assert!(guest.run("$BURGEE doctor").contains("~/.local/state/burgee/machines/1"));
    }
}

#[test]
#[ignore = "needs unshare"]
fn the_first_command_makes_the_home_its_machines() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.register("busy", json!({"pidDomain": pid_domain()}));
    assert_eq!(states(&sandbox.view()), ["a working"]);
    assert_eq!(states(&Guest::container(&sandbox).view()), [""; 0]);
    assert_eq!(states(&sandbox.view()), ["a working"]);
}

#[test]
#[ignore = "needs unshare"]
fn containers_leave_each_other_alone_with_no_watcher_and_share_the_users_choices() {
    let sandbox = Sandbox::unwatched();
    let [mut first, mut second] = [Guest::container(&sandbox), Guest::container(&sandbox)];
    first.asks("a");
    second.asks("b");
    assert_eq!([states(&first.view()), states(&second.view())], [["a permission"], ["b permission"]]);
    assert_eq!(states(&sandbox.view()), [""; 0]);
    assert_eq!(states(&first.view()), ["a permission"]);

    second.run("$BURGEE folder add Work");
    assert_eq!([&first.view()["folders"][0]["name"], &sandbox.view()["folders"][0]["name"]], ["Work"; 2]);
    sandbox.run(&["uninstall", "--yes"]);
    assert!(!sandbox.state("machines").exists());
}

#[test]
#[ignore = "needs unshare"]
fn a_restarted_container_keeps_its_history_and_the_feed() {
    let sandbox = Sandbox::unwatched();
    // Both exist at once, so that the second cannot be given the first's namespace number.
    let [mut before, mut after] = [Guest::container(&sandbox), Guest::container(&sandbox)];
    before.asks("old");
    before.hook("old", "SessionEnd");
    before.run("$BURGEE status");
    drop(before);
    after.run("unset BURGEE_AUTOSTART");
    after.asks("new");
    assert_eq!(after.view()["recently_closed"][0]["id"], "old");
    wait_for("the feed has it", || feed(&sandbox), |feed| feed.contains(&"new permission".into()));
    after.run("$BURGEE watch --stop");
}

#[test]
#[ignore = "needs unshare"]
fn another_host_name_changes_nothing() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").becomes("working");
    let mut renamed = Guest::start(&sandbox, &["-Uru"]);
    assert_eq!(renamed.run("hostname renamed"), "");
    assert_eq!(states(&renamed.view()), ["a working"]);
}

#[test]
fn a_reboot_loses_nothing() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").becomes("working");
    let path = ".local/state/burgee/owner.json";
    let mut owner: Value = serde_json::from_str(&sandbox.read(path)).unwrap();
    owner["data"]["boot"] = "an earlier one".into();
    sandbox.write(path, owner.to_string());
    assert_eq!(states(&sandbox.view()), ["a working"]);
}

#[test]
fn a_registry_entry_from_elsewhere_is_not_listed_whatever_has_its_pid_here() {
    let ours = pid_domain();
    let elsewhere =
        ["darwin".into(), "linux::pid:[1]".into(), ours.replace("pid:[", "pid:[1"), "win32:box".into()];
    for domain in elsewhere {
        let sandbox = Sandbox::new();
        let mut agent = sandbox.claude("a", "shop");
        agent.register("busy", json!({"pidDomain": domain}));
        assert_eq!(states(&sandbox.view()), [""; 0], "{domain}");
        sandbox.fail(&["close", "a"]);
        assert!(agent.process.0.try_wait().unwrap().is_none());

        agent.register("busy", json!({"pidDomain": ours})).becomes("working");
        // The file is named for the pid alone, so the other side can write over it.
        agent.register("idle", json!({"pidDomain": domain, "sessionId": "b"}));
        assert_eq!(states(&sandbox.view()), ["a working"], "{domain}");
    }
}
