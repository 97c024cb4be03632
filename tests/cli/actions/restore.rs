use serde_json::json;

use crate::harness::{Sandbox, wait_for, wait_until};

const ID: &str = "00eaa0d3-5d5c-4f0e-9d6b-0c1f6f1d7a42";

#[test]
fn resume_takes_a_conversation_that_was_never_listed() {
    let transcripts = [
        ("claude", format!(".claude/projects/-shop/{ID}.jsonl"), "--resume"),
        ("codex", format!(".codex/sessions/2027/01/15/rollout-2027-01-15T10-00-00-{ID}.jsonl"), "resume"),
    ];
    for (agent, path, flag) in transcripts {
        let home = Sandbox::new();
        let dir = home.write("src/shop/README", "").with_file_name("");
        let line = if agent == "claude" { json!({"cwd": dir}) } else { json!({"payload": {"cwd": dir}}) };
        home.write(&path, format!("{{}}\n{line}\n"));
        home.script(agent, "echo \"$(basename \"$PWD\")\" \"$@\"");
        assert_eq!(home.run(&["resume", "--here", &ID[..8]]), format!("shop {flag} {ID}\n"));
        assert!(home.fail(&["resume", "--here", "11eaa0d3"]).contains("no session"));
    }
}

#[test]
#[ignore = "needs tmux"]
fn resume_all_rebuilds_the_windows_of_a_server_that_is_gone() {
    let home = Sandbox::new();
    home.script("claude", "echo \"$2\" >> \"$HOME/resumed\"; exec sleep 600");
    let tmux = home.tmux("t");
    let mut agents = ["pay", "#S;", "quit"].map(|name| {
        let pane = tmux.run(&[
            "new-window",
            "-dP",
            "-F",
            "#{pane_id}",
            "-n",
            &name.replace('#', "##").replace(';', "\\;"),
        ]);
        let agent = home.claude(&format!("s{}", &pane[1..]), "shop").in_pane(&tmux, &pane);
        agent.prompt("go");
        wait_for("its window is known", || agent.row(), |row| row["tmux"]["window_name"] == name);
        agent
    });
    agents[1].stop();
    agents[2].hook("SessionEnd", json!({"reason": "prompt_input_exit"}));
    let server = tmux.run(&["display", "-p", "#{pid}"]);
    tmux.run(&["kill-server"]);
    wait_until("the server has gone", || std::os::unix::net::UnixStream::connect(&tmux.socket).is_err());
    agents.iter_mut().for_each(|agent| agent.process.kill());

    let resume = || home.burgee(&["resume", "--all"]).env("SHELL", "/bin/sh").output().unwrap();
    assert!(resume().status.success());
    assert_eq!(String::from_utf8(resume().stdout).unwrap().matches("is open already").count(), 2);
    assert_ne!(tmux.run(&["display", "-p", "#{pid}"]), server);
    assert_eq!(tmux.run(&["list-windows", "-a", "-F", "#S #W"]), "main pay\nmain #S;");
    wait_for("both are resumed", || home.read("resumed"), |ids| ids == "s1\ns2\n" || ids == "s2\ns1\n");
}
