//! The commands that run on every event and every redraw.

use serde_json::json;

use crate::harness::{Agent, Sandbox, Tmux, feed, wait_for};
use crate::race::{Runner, race};
use crate::{peers, scene};

const MB: usize = 1_000_000;

fn with_sessions(count: usize, measure: impl FnOnce(&Sandbox, &Tmux, &Agent)) {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("bench");
    measure(&sandbox, &tmux, &scene::sessions(&sandbox, &tmux, count)[0]);
}

pub fn floor_and_burgee(sandbox: &Sandbox, agent: &Agent, args: &[&str]) -> Vec<Runner> {
    let mut burgee = agent.burgee(args);
    burgee.env("COLUMNS", "160");
    // An absolute path, as burgee's is, so that neither pays for a search.
    vec![("cat", sandbox.program("/bin/cat")), ("burgee", burgee)]
}

pub fn hook() {
    for (count, transcript, sizes) in
        [(20, 0, &[("1 KB", 1000), ("1 MB", MB)][..]), (200, 500 * MB, &[("1 KB", 1000)])]
    {
        with_sessions(count, |sandbox, tmux, agent| {
            scene::grow_transcript(agent, transcript);
            for (size, bytes) in sizes {
                let mut runners = floor_and_burgee(sandbox, agent, &["hook", "claude"]);
                runners.extend(
                    peers::workmux(sandbox, tmux, "%0", "working").map(|command| ("workmux", command)),
                );
                let input = scene::tool_result(agent, *bytes);
                race(&format!("Hook, {size}, {count} sessions"), runners, |_| input.clone());
            }
        });
    }
}

pub fn statusline() {
    for (count, sizes) in
        [(20, &[("100 KB", MB / 10), ("50 MB", 50 * MB)][..]), (200, &[("500 MB", 500 * MB)])]
    {
        with_sessions(count, |sandbox, _, agent| {
            let input = |replies| {
                let mut input = agent.payload(scene::status(replies));
                input["workspace"] =
                    json!({"current_dir": agent.cwd, "project_dir": agent.cwd, "added_dirs": []});
                input.to_string()
            };
            for (size, bytes) in sizes {
                scene::grow_transcript(agent, *bytes);
                let mut runners = floor_and_burgee(sandbox, agent, &["statusline"]);
                runners.extend(peers::status_lines(sandbox).into_iter().filter(|_| count == 20));
                let title = format!("Status line, {size} transcript, {count} sessions");
                race(&format!("{title}, new figures each time"), runners, input);
                race(
                    &format!("{title}, a redraw"),
                    floor_and_burgee(sandbox, agent, &["statusline"]),
                    |_| input(0),
                );
            }
        });
    }
}

/// Five values of the user's own, one of them for each session, in a template of the user's own.
pub fn customized() {
    let sandbox = Sandbox::unwatched();
    let names = ["one", "two", "three", "four", "five"];
    let value = |name: &str| format!("[[values]]\nname = '{name}'\nevery = '5s'\ncommand = 'echo {name}'\n");
    sandbox.write(".config/burgee/config.toml", names.map(value).concat() + "per = 'session'\n");
    let segments =
        names.map(|name| format!("{{{{#segment 50}}}}{{{{values.{name}}}}}{{{{/segment}}}}")).concat();
    let shipped =
        "{{#line}}{{> statusline/session}}{{> statusline/usage}}{{/line}}\n{{> statusline/waiting}}";
    let template = format!("{shipped}\n{{{{#line}}}}{segments}{{{{/line}}}}\n");
    sandbox.write(".config/burgee/templates/statusline.hbs", template);
    let tmux = sandbox.tmux("bench");
    let agent = &scene::sessions(&sandbox, &tmux, 20)[0];
    let input = |replies| agent.payload(scene::status(replies)).to_string();
    let drawn = || feed(&mut agent.burgee(&["statusline"]), input(0)).stdout;
    let has_all = |line: &String| names.iter().all(|name| line.contains(name));
    wait_for("the values", || String::from_utf8_lossy(&drawn()).into_owned(), has_all);
    let runners = floor_and_burgee(&sandbox, agent, &["statusline"]);
    race("Status line, five values and the user's template, 20 sessions", runners, input);
}

pub fn swiftbar() {
    for count in [20, 200] {
        with_sessions(count, |sandbox, _, agent| {
            let rows = sandbox.run(&["render", "swiftbar"]).lines().count();
            let runners = floor_and_burgee(sandbox, agent, &["render", "swiftbar"]);
            race(&format!("SwiftBar, {count} sessions, {rows} lines"), runners, |_| String::new());
        });
    }
}

/// Each run reads the board and compiles the templates itself.
pub fn without_watcher() {
    for count in [20, 200] {
        with_sessions(count, |sandbox, _, agent| {
            sandbox.run(&["watch", "--stop"]);
            for (name, args) in [("Status line", &["statusline"][..]), ("SwiftBar", &["render", "swiftbar"])]
            {
                let mut runners = floor_and_burgee(sandbox, agent, args);
                runners.iter_mut().for_each(|(_, command)| _ = command.env("BURGEE_AUTOSTART", "0"));
                let input = |replies| {
                    if args.len() == 1 {
                        agent.payload(scene::status(replies)).to_string()
                    } else {
                        String::new()
                    }
                };
                race(&format!("{name} with no watcher, {count} sessions"), runners, input);
            }
        });
    }
}
