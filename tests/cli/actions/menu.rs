//! The tmux menu, as a client draws it.

use serde_json::json;

use super::{end, finish, new_pane, recorder, runs, shown_pane};
use crate::harness::{BURGEE, Running, Sandbox, Tmux, wait_for, wait_until};

fn attached<'a>(tmux: &Tmux<'a>, columns: &str, lines: &str) -> Tmux<'a> {
    let terminal = tmux.attach();
    terminal.run(&["resize-window", "-x", columns, "-y", lines]);
    let size = || tmux.run(&["list-clients", "-F", "#{client_width} #{client_height}"]);
    wait_until("the client is resized", || size() == format!("{columns} {lines}"));
    tmux.run(&["run-shell", &format!("{BURGEE} tmux setup")]);
    // The key opens the picker where there is an fzf.
    tmux.run(&["bind-key", "G", "run-shell", "-b", &format!("{BURGEE} menu --client #{{q:client_name}}")]);
    terminal
}

#[track_caller]
fn shows(terminal: &Tmux, text: &str) -> String {
    wait_for(&format!("the screen shows {text}"), || terminal.screen(), |screen| screen.contains(text))
}

/// Returns the screen once the whole menu is drawn.
#[track_caller]
fn open_menu(terminal: &Tmux) -> String {
    terminal.run(&["send-keys", "C-b", "G"]);
    shows(terminal, "┘")
}

#[test]
#[ignore = "needs tmux"]
fn the_menu_draws_names_as_text_and_jumps_or_resumes() {
    let sandbox = Sandbox::new();
    recorder(&sandbox, "claude", "");
    let tmux = sandbox.tmux("t");
    let terminal = attached(&tmux, "120", "20");
    let pane = new_pane(&tmux, &["new-window"]);
    let title = "#S ## #[fg=red] #(touch x) %H it's \"a\";";
    let agent = sandbox.claude("a", "-#Pro").in_pane(&tmux, &pane);
    agent.prompt(title).stop();
    end(&sandbox.claude("b", "blog").in_pane(&tmux, "%0"));
    let screen = open_menu(&terminal);
    assert!(screen.contains(&format!("-#Pro · {title}")), "{screen}");
    terminal.run(&["send-keys", "1"]);
    agent.becomes("idle");
    assert_eq!(shown_pane(&tmux), pane);
    open_menu(&terminal);
    terminal.run(&["send-keys", "2"]);
    assert_eq!(runs(&sandbox, "claude", 1), ["--resume|b"]);
}

#[test]
#[ignore = "needs tmux"]
fn a_small_terminal_gets_pages_and_keeps_the_start_of_each_row() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("t");
    let terminal = attached(&tmux, "40", "8");
    let agents: Vec<_> = (0..8).map(|n| sandbox.claude(&format!("s{n}"), &format!("project-{n}"))).collect();
    agents.iter().for_each(|agent| _ = agent.prompt(&"日本語 ".repeat(10)).ask_to_run("ls"));
    let first = open_menu(&terminal);
    assert!(first.contains("3 more…") && first.contains("(5)"), "{first}");
    terminal.run(&["send-keys", "Up", "Enter"]);
    let second = wait_for(
        "the next page",
        || terminal.screen(),
        |screen| screen.contains('┘') && !screen.contains("more…"),
    );
    assert!((0..8).all(|n| format!("{first}{second}").contains(&format!("project-{n}"))), "{first}{second}");
}

/// Starts the hook of a permission prompt, which waits for an answer.
fn ask(sandbox: &Sandbox, agent: &crate::harness::Agent, command: &str) -> Running {
    let call = json!({"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": command}});
    let input = std::fs::File::open(sandbox.write("call", agent.payload(call).to_string())).unwrap();
    let output = std::fs::File::create(sandbox.path("answer")).unwrap();
    let hook = Running::start(agent.burgee(&["hook", "claude"]).stdin(input).stdout(output));
    wait_until("it can be allowed", || agent.row()["request"]["can_allow"] == true);
    hook
}

#[test]
#[ignore = "needs tmux"]
fn allow_is_offered_only_beneath_the_whole_input() {
    let sandbox = Sandbox::unwatched();
    sandbox.config("[answers]\nenabled = true");
    let _watcher = sandbox.watch();
    let tmux = sandbox.tmux("t");
    let terminal = attached(&tmux, "60", "14");
    let agent = sandbox.claude("a", "shop").with("CLAUDE_CODE_SESSION_ATTENDED", 1);
    finish(&agent);

    let command = format!("echo '#{{pane_id}}#[x]{}' {}; ls end-of-it", "#".repeat(45), "日本語".repeat(9));
    let mut hook = ask(&sandbox, agent.prompt("go"), &command);
    let screen = open_menu(&terminal);
    let drawn: String = screen.chars().filter(|c| !c.is_whitespace() && !"│┆".contains(*c)).collect();
    assert!(drawn.contains(&command.replace(' ', "")) && screen.contains("Allow"), "{screen}");
    terminal.run(&["send-keys", "Up", "Up", "Enter"]);
    hook.0.wait().unwrap();
    assert!(sandbox.read("answer").contains(r#""behavior":"allow""#));

    let mut hook = ask(&sandbox, agent.stop().prompt("go"), &"ls\n".repeat(12));
    let screen = open_menu(&terminal);
    assert!(screen.contains("Deny") && !screen.contains("  Allow"), "{screen}");
    assert!(screen.contains("│ > ls") && screen.contains("too long; see burgee show"), "{screen}");
    terminal.run(&["send-keys", "Up", "Enter"]);
    hook.0.wait().unwrap();
    assert!(sandbox.read("answer").contains(r#""behavior":"deny""#));
}

#[test]
#[ignore = "needs tmux"]
fn no_row_of_a_narrow_menu_ends_in_tmuxs_own_mark_of_a_cut() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("t");
    let terminal = attached(&tmux, "60", "20");
    for length in (20..40).step_by(3) {
        sandbox.run(&["report", &format!("r{length}"), "error", "--title", &"x".repeat(length)]);
    }
    let screen = open_menu(&terminal);
    let rows: Vec<_> = screen.lines().filter(|line| line.contains('✕') && line.contains("xxx")).collect();
    assert!(rows.len() == 7 && !rows.concat().contains('>'), "{screen}");
}
