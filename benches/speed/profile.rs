//! Runs the commands that matter under callgrind, for `callgrind_annotate`.

use std::process::Command;

use crate::harness::{BURGEE, Sandbox, feed};
use crate::scene;

fn profiled(sandbox: &Sandbox, plain: &Command) -> Command {
    let name = plain.get_args().next().unwrap().display();
    let path = format!("{}/{name}", std::env::var("PROFILES").expect("set PROFILES"));
    let files = [format!("--callgrind-out-file={path}"), format!("--log-file={path}.log")];
    let mut valgrind = sandbox.program("valgrind");
    valgrind.args(["--tool=callgrind", "--demangle=no", "--compress-strings=no"]).args(files).arg(BURGEE);
    valgrind.args(plain.get_args()).envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
    valgrind
}

pub fn run() {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("bench");
    let mut watcher = sandbox.watch_with(profiled(&sandbox, &sandbox.burgee(&["watch"])));
    let agent = &scene::sessions(&sandbox, &tmux, 20)[0];
    for (args, input) in [
        (&["hook", "claude"][..], scene::tool_result(agent, 1000)),
        (&["statusline"], agent.payload(scene::status(1)).to_string()),
        (&["render", "swiftbar"], String::new()),
    ] {
        assert!(feed(&mut profiled(&sandbox, &agent.burgee(args)), input).status.success());
    }
    // Long enough for its alerts and a sweep.
    std::thread::sleep(std::time::Duration::from_secs(35));
    sandbox.run(&["watch", "--stop"]);
    watcher.0.wait().unwrap();
}
