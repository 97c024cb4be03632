//! Whatever happens to the watcher or the machine, an output is true or says that it is not.

use std::fs;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::harness::{Agent, Running, Sandbox, feed, wait_for, wait_until};

fn signal(watcher: &Running, signal: Signal) {
    kill_process(Pid::from_child(&watcher.0), signal).unwrap();
}

fn widget(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(".local/state/burgee/widget/feed.json")).unwrap_or_default()
}

fn wait_for_count(sandbox: &Sandbox, state: &str, count: usize) -> Value {
    wait_for(
        &format!("the feed counts {count} {state}"),
        || widget(sandbox),
        |feed| feed["counts"][state] == count,
    )
}

fn printed(mut command: Command) -> String {
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

/// The same command, started by `wrapper`.
fn through(sandbox: &Sandbox, wrapper: &[&str], plain: &Command) -> Command {
    let mut command = sandbox.program(wrapper[0]);
    command.args(&wrapper[1..]).arg(plain.get_program()).args(plain.get_args());
    command.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command
}

fn ask_through(sandbox: &Sandbox, wrapper: &[&str], agent: &Agent) {
    let call = json!({"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "make"}});
    let ran = feed(
        &mut through(sandbox, wrapper, &agent.burgee(&["hook", "claude"])),
        agent.payload(call).to_string(),
    );
    assert!(ran.status.success() && ran.stdout.is_empty() && ran.stderr.is_empty(), "{ran:?}");
}

#[test]
fn with_the_watcher_suspended_renders_are_true_the_feed_says_so_and_doctor_names_it() {
    let sandbox = Sandbox::unwatched();
    let watcher = sandbox.watch();
    let (own, asking, mut killed) =
        (sandbox.claude("a", "shop"), sandbox.claude("b", "api"), sandbox.claude("c", "gone"));
    for agent in [&own, &asking, &killed] {
        agent.prompt("go");
    }
    wait_for_count(&sandbox, "working", 3);

    signal(&watcher, Signal::STOP);
    asking.ask_to_run("rm -rf build");
    let feed = wait_for_count(&sandbox, "permission", 1);
    assert!(feed["problems"][0]["message"].as_str().unwrap().contains("suspended"), "{feed}");
    killed.process.kill();
    assert!(own.statusline(json!({})).contains("api"));
    let rendered: Value = serde_json::from_str(&sandbox.run(&["render", "widget"])).unwrap();
    assert_eq!(rendered["counts"]["total"], 2);
    assert!(sandbox.run(&["render", "swiftbar"]).contains("rm -rf build"));
    assert!(printed(sandbox.burgee(&["doctor"])).contains("is suspended"));

    signal(&watcher, Signal::CONT);
    wait_for(
        "it takes its outputs back",
        || widget(&sandbox),
        |feed| feed["problems"] == json!([]) && feed["counts"]["total"] == 2,
    );
}

#[test]
#[ignore = "needs tmux"]
fn a_suspended_watcher_is_replaced_and_leaves_its_successors_outputs_alone() {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[alerts]\ncommand = [\"sh\", \"-c\", \"cat >> alerts\"]");
    let tmux = sandbox.tmux("a");
    let mut watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop").in_pane(&tmux, "%0").with("BURGEE_AUTOSTART", "1");
    let mark = || tmux.run(&["show", "-pqv", "-t", "%0", "@burgee_pane"]);
    agent.prompt("go");
    wait_for("the mark", mark, |mark| mark.contains("working"));

    signal(&watcher, Signal::STOP);
    agent.ask_to_run("make");
    wait_for("the new mark", mark, |mark| mark.contains("permission"));
    wait_until("the alert", || sandbox.read("alerts").contains("permission"));
    signal(&watcher, Signal::CONT);
    assert!(watcher.0.wait().unwrap().success());
    assert!(mark().contains("permission"));
    assert!(sandbox.read(".local/state/burgee/burgee.log").contains("is suspended, so another takes over"));
}

#[test]
fn a_held_lock_keeps_no_output_from_the_truth() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go");
    wait_for_count(&sandbox, "working", 1);
    let lock = fs::File::create(sandbox.state("state.lock")).unwrap();
    lock.lock().unwrap();
    agent.ask_to_run("make");
    wait_for_count(&sandbox, "permission", 1);
    let view = wait_for(
        "it says so",
        || sandbox.view(),
        |view| view["problems"].to_string().contains("state.lock is held"),
    );
    assert_eq!(view["counts"]["permission"], 1);
    drop(lock);
    wait_for("it saves again", || widget(&sandbox), |feed| feed["problems"] == json!([]));
}

#[test]
fn an_event_that_cannot_be_stored_goes_to_the_watcher_or_is_said_to_be_lost() {
    const NO_ROOM: [&str; 4] = ["sh", "-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh"];
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go").becomes("working");
    ask_through(&sandbox, &NO_ROOM, &agent);
    assert!(sandbox.view()["problems"].to_string().contains("may be out of date"));
    agent.prompt("again");
    assert_eq!(sandbox.view()["problems"], json!([]));

    let _watcher = sandbox.watch();
    wait_for_count(&sandbox, "working", 1);
    ask_through(&sandbox, &NO_ROOM, &agent);
    wait_for_count(&sandbox, "permission", 1);
    assert_eq!(agent.row()["state"], "permission");
}

#[test]
fn with_too_few_descriptors_the_watcher_looks_for_itself_and_doctor_says_so() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch_with(through(
        &sandbox,
        &["sh", "-c", "ulimit -n 56; exec \"$@\"", "sh"],
        &sandbox.burgee(&["watch"]),
    ));
    let mut agents: Vec<_> = (0..40).map(|number| sandbox.claude(&format!("s{number}"), "shop")).collect();
    agents.iter().for_each(|agent| _ = agent.register("busy", json!({})));
    wait_for_count(&sandbox, "working", 40);
    agents[0].ask_to_run("make").register("waiting", json!({}));
    agents[39].process.kill();
    wait_for(
        "both show",
        || widget(&sandbox),
        |feed| feed["counts"]["permission"] == 1 && feed["counts"]["total"] == 39,
    );
    wait_for(
        "doctor says why",
        || printed(sandbox.burgee(&["doctor"])),
        |report| report.contains("FAULT  it is short of file descriptors"),
    );
}

#[test]
fn a_failed_read_never_empties_the_board() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    agent.register("busy", json!({})).becomes("working");
    // A link to itself fails for root too.
    let unreadable = |path: &std::path::Path, check: &dyn Fn()| {
        let away = sandbox.path("away");
        fs::rename(path, &away).unwrap();
        std::os::unix::fs::symlink(path, path).unwrap();
        check();
        fs::remove_file(path).unwrap();
        fs::rename(away, path).unwrap();
    };
    for path in [sandbox.path(".claude/sessions"), sandbox.path(".claude"), sandbox.state("spool")] {
        if !path.exists() {
            fs::create_dir(&path).unwrap();
        }
        unreadable(&path, &|| {
            let view = sandbox.view();
            assert!(view["counts"]["working"] == 1 && view["problems"] != json!([]), "{path:?}: {view}");
        });
    }
    assert_eq!(sandbox.view()["problems"], json!([]));
}

#[test]
fn a_slow_git_is_left_alone_and_its_old_flags_are_not_shown() {
    let sandbox = Sandbox::unwatched();
    sandbox.script("git", "case \"$*\" in *status*) if [ -e \"$HOME/slow\" ]; then echo >>\"$HOME/runs\"; exec sleep 60; fi; echo '? new';; esac");
    sandbox.write("src/shop/.git/HEAD", "ref: refs/heads/main\n");
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    let busy_row = || agent.prompt("go").row();
    wait_for("git has answered", busy_row, |row| row["git"]["dirty"] == true);
    sandbox.write("slow", "");
    wait_for("the flags go", busy_row, |row| row["git"].is_null());
    // The gap between checks would have passed twice over.
    let began = std::time::Instant::now();
    wait_until("time passes", || busy_row()["git"].is_null() && began.elapsed().as_secs() > 6);
    assert_eq!(sandbox.read("runs"), "\n");
}

/// A mount namespace of the test's own.
#[cfg(target_os = "linux")]
fn with_mounts(sandbox: &Sandbox, script: &str) -> (Running, [String; 4]) {
    let script = format!("{script} && : >mounted && exec sleep 600");
    let holder = Running::start(sandbox.program("unshare").args(["-m", "sh", "-c", &script]));
    wait_until("the mount is made", || sandbox.path("mounted").exists());
    let enter = ["nsenter", "-m", "-t", &holder.pid().to_string()].map(String::from);
    (holder, enter)
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root and FUSE"]
fn a_dead_mount_costs_only_its_own_rows_branch() {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[alerts]\ncommand = [\"sh\", \"-c\", \"cat >> alerts\"]");
    let (stuck, asking) = (sandbox.claude("a", "remote"), sandbox.claude("b", "api"));
    for name in ["remote", "api"] {
        sandbox.write(&format!("src/{name}/.git/HEAD"), "ref: refs/heads/main\n");
    }
    sandbox.write(".koryph/registry.d/p.json", json!({"project_id": "p", "root": stuck.cwd}).to_string());
    assert_eq!(stuck.prompt("go").row()["branch"], "main");
    let mount = "exec 9<>/dev/fuse && mount -ic -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 x \"$HOME/src/remote\"";
    let (holder, enter) = with_mounts(&sandbox, mount);
    let inside =
        |args: &[&str]| through(&sandbox, &enter.each_ref().map(String::as_str), &sandbox.burgee(args));
    let watcher = sandbox.watch_with(inside(&["watch"]));
    // Dropped first, which frees whatever is stuck on the mount.
    let _holder = holder;
    wait_for_count(&sandbox, "working", 1);

    asking.ask_to_run("make");
    wait_until("the alert", || sandbox.read("alerts").contains("api"));
    let branches = |view: &Value| json!([view["sessions"][0]["branch"], view["sessions"][1]["branch"]]);
    wait_for(
        "its branch goes",
        || branches(&widget(&sandbox)),
        |branches| *branches == json!(["main", null]),
    );
    assert!(printed(inside(&["doctor"])).contains("src/remote does not answer"));

    let threads = || fs::read_dir(format!("/proc/{}/task", watcher.pid())).unwrap().count();
    let before = threads();
    for number in 0..20 {
        // A record with no events has the watcher look at everything.
        let record =
            sandbox.write(&format!(".local/state/burgee/spool/{number}.json"), r#"{"version":1,"data":[]}"#);
        wait_until("it has looked", || !record.exists());
    }
    wait_until("no thread is left behind", || threads() <= before + 2);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn on_a_full_disk_every_output_is_true_or_gone() {
    let sandbox = Sandbox::unwatched();
    fs::create_dir_all(sandbox.state("")).unwrap();
    let (holder, enter) = with_mounts(&sandbox, "mount -t tmpfs -o size=256k x .local/state/burgee");
    let enter = enter.each_ref().map(String::as_str);
    let inside = |args: &[&str]| through(&sandbox, &enter, &sandbox.burgee(args));
    let state =
        std::path::PathBuf::from(format!("/proc/{}/root{}", holder.pid(), sandbox.state("").display()));
    let feed = || {
        serde_json::from_slice::<Value>(&fs::read(state.join("widget/feed.json")).unwrap_or_default())
            .unwrap_or_default()
    };
    let _watcher = Running::start(&mut inside(&["watch"]));
    wait_until("the watcher runs", || feed().is_object());

    assert!(fs::write(state.join("filler"), vec![1; 1 << 20]).is_err());
    let agent = sandbox.claude("a", "shop");
    ask_through(&sandbox, &enter, &agent);
    for command in [&["status", "--json"][..], &["render", "widget"]] {
        let view = wait_for(
            "it is true",
            || serde_json::from_str::<Value>(&printed(inside(command))).unwrap(),
            |view| view["counts"]["permission"] == 1,
        );
        assert_ne!(view["problems"], json!([]));
    }
    wait_until("the feed is true or gone", || feed().is_null() || feed()["counts"]["permission"] == 1);
    fs::remove_file(state.join("filler")).unwrap();
    wait_for("all is well again", feed, |feed| {
        feed["counts"]["permission"] == 1 && feed["problems"] == json!([])
    });
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root and FUSE"]
fn with_the_agents_files_stuck_hooks_still_count_and_no_row_is_invented() {
    let sandbox = Sandbox::unwatched();
    fs::create_dir_all(sandbox.path(".claude/sessions")).unwrap();
    let mount = "exec 9<>/dev/fuse && mount -ic -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 x \"$HOME/.claude/sessions\"";
    let (holder, enter) = with_mounts(&sandbox, mount);
    let inside =
        |args: &[&str]| through(&sandbox, &enter.each_ref().map(String::as_str), &sandbox.burgee(args));
    // A subagent's events are its parent's, which only the agent's own interpretation knows.
    let recording = include_str!("../../recordings/opencode/subagent.jsonl");
    let lines = recording.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let hooks: Vec<_> = lines.filter(|line| line["src"] == "hook").collect();
    for line in &hooks[..hooks.len() * 2 / 3] {
        feed(&mut sandbox.burgee(&["hook", "opencode"]), line["payload"].to_string());
    }
    let is_true = |view: &Value| view["sessions"].as_array().is_some_and(|rows| rows.len() == 1);
    let mut status =
        Running::start(inside(&["status", "--json"]).stdout(fs::File::create(sandbox.path("view")).unwrap()));
    let view = wait_for(
        "it prints",
        || serde_json::from_str(&sandbox.read("view")).unwrap_or_default(),
        Value::is_object,
    );
    assert!(is_true(&view) && view["problems"].to_string().contains("stuck"), "{view}");
    _ = status.0.kill();

    let _watcher = sandbox.watch_with(inside(&["watch"]));
    // Dropped first, which frees whatever is stuck on the mount.
    let _holder = holder;
    wait_for("the watcher agrees", || widget(&sandbox), is_true);
    sandbox.run(&["report", "job", "question"]);
    assert!(wait_for_count(&sandbox, "question", 1)["problems"].to_string().contains("stuck"));
}
