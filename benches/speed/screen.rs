//! From a hook's start until an attached tmux client has drawn the new state.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};
use serde_json::json;

use crate::harness::{Running, Sandbox, Tmux};
use crate::race::median;
use crate::{peers, scene};

const ROUNDS: usize = 60;

pub fn run() {
    let sandbox = Sandbox::unwatched();
    let tmux = sandbox.tmux("bench");
    let agents = scene::sessions(&sandbox, &tmux, 20);
    tmux.run(&["set", "-g", "status-interval", "0", ";", "set", "-g", "status-right", "#{@burgee}"]);
    let (_client, drawn) = attach(&sandbox, &tmux);
    let call = |event: &str| {
        let fields = json!({"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "ls"}});
        agents[0].payload(fields).to_string()
    };
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        let (event, status, icon) =
            [("PermissionRequest", "waiting", "💬"), ("PostToolUse", "working", "🤖")][round % 2];
        // Nothing else redraws this client, and burgee pushes the counts first.
        ours.push(until_drawn(&mut agents[0].burgee(&["hook", "claude"]), &call(event), &drawn, "[main]"));
        let workmux = peers::workmux(&sandbox, &tmux, "%0", status);
        theirs.extend(workmux.map(|mut workmux| until_drawn(&mut workmux, &call(event), &drawn, icon)));
    }
    println!("\nHook start to tmux screen, 20 sessions\n  burgee  {:>8.2} ms", median(ours));
    if !theirs.is_empty() {
        println!("  workmux {:>8.2} ms", median(theirs));
    }
}

/// A client on a terminal of ours, and what it draws with the time of each piece.
pub fn attach(sandbox: &Sandbox, tmux: &Tmux) -> (Running, Receiver<(Instant, Vec<u8>)>) {
    let terminal = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(&terminal).and_then(|()| unlockpt(&terminal)).unwrap();
    tcsetwinsize(&terminal, Winsize { ws_row: 40, ws_col: 240, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let name = ptsname(&terminal, Vec::new()).unwrap();
    let device = || File::options().read(true).write(true).open(name.to_str().unwrap()).unwrap();
    let mut client = sandbox.program("tmux");
    client.args(["-u", "-S"]).arg(&tmux.socket).arg("attach").env("TERM", "xterm-256color");
    let client = Running::start(client.stdin(device()).stdout(device()));
    let (sender, drawn) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut terminal, mut bytes) = (File::from(terminal), [0; 16_384]);
        while let Ok(length @ 1..) = terminal.read(&mut bytes) {
            _ = sender.send((Instant::now(), bytes[..length].to_vec()));
        }
    });
    (client, drawn)
}

pub fn until_drawn(
    hook: &mut Command,
    input: &str,
    drawn: &Receiver<(Instant, Vec<u8>)>,
    mark: &str,
) -> Duration {
    while drawn.recv_timeout(Duration::from_millis(300)).is_ok() {}
    let began = Instant::now();
    let mut child = hook.stdin(Stdio::piped()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let mut screen = Vec::new();
    let at = loop {
        let (at, bytes) = drawn.recv_timeout(Duration::from_secs(10)).expect("nothing was drawn");
        screen.extend(bytes);
        if String::from_utf8_lossy(&screen).contains(mark) {
            break at;
        }
    };
    child.wait().unwrap();
    at - began
}
