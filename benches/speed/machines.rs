//! Twenty machines of twenty sessions, each a home of its own behind a real ssh and sshd.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{BURGEE, Sandbox, wait_for};
use crate::race::{median, race};
use crate::{renders, scene, screen, watcher};

const MACHINES: usize = 20;
const SESSIONS: usize = 20;
const ROUNDS: usize = 60;
const AT_REST: Duration = Duration::from_secs(120);

pub fn run() {
    let near = Sandbox::unwatched();
    let machines: Vec<_> = (0..MACHINES).map(|_| Sandbox::unwatched()).collect();
    let entries: String = machines.iter().zip(0..).map(|(far, number)| serve(&near, far, number)).collect();
    let _far_watchers: Vec<_> = machines.iter().map(Sandbox::watch).collect();
    let mut agents = Vec::new();
    for (far, number) in machines.iter().flat_map(|far| (0..SESSIONS).map(move |number| (far, number))) {
        let id = format!("{:08x}-0000-4000-8000-000000000000", agents.len());
        agents.push(far.claude(&id, &format!("project{}", number % 5)));
        let agent = agents[agents.len() - 1].prompt(&format!("Rewrite the fixture for case {number}"));
        match number % 10 {
            1 => agent.ask_to_run("cargo test --workspace"),
            0 | 2 | 3 => agent,
            _ => agent.hook("Stop", json!({"last_assistant_message": "word ".repeat(100)})),
        };
    }
    let (tmux, local) = (near.tmux("bench"), near.claude("local", "shop"));
    let local = local.in_pane(&tmux, "%0");
    local.prompt("go");
    tmux.run(&["set", "-g", "status-interval", "0", ";", "set", "-g", "status-right", "#{@burgee}"]);
    let (_client, drawn) = screen::attach(&near, &tmux);
    let _watcher = near.watch();

    for count in [1, MACHINES] {
        let entries: String = entries.split_inclusive("\n\n").take(count).collect();
        near.config(&format!("[alerts]\nenabled = false\n{entries}"));
        wait_for(
            "all are listed",
            || near.view()["counts"]["total"].take(),
            |it| *it == count * SESSIONS + 1,
        );
        let times = ["PermissionRequest", "PostToolUse"].iter().cycle().take(ROUNDS).map(|event| {
            let call =
                json!({"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "ls"}});
            let input = agents[0].payload(call).to_string();
            screen::until_drawn(&mut agents[0].burgee(&["hook", "claude"]), &input, &drawn, "[main]")
        });
        let took = median(times.collect());
        println!(
            "\nRemote hook start to local tmux screen, {count} x {SESSIONS} sessions\n  burgee  {took:>8.2} ms"
        );
    }
    let title = format!("Status line, {MACHINES} machines of {SESSIONS} sessions, new figures each time");
    let runners = renders::floor_and_burgee(&near, &local, &["statusline"]);
    race(&title, runners, |replies| local.payload(scene::status(replies)).to_string());
    rest(&near);
}

/// Returns the machine's entry in the config. ssh starts `sshd -i` as its proxy, so no port is opened.
///
/// sshd takes a home from the user database, so it runs in a user namespace with a database of its own. It is not root
/// there, and so does not change users.
fn serve(near: &Sandbox, far: &Sandbox, number: usize) -> String {
    let (keys, home) = (near.home().display(), far.home().display());
    if number == 0 {
        for key in ["host", "user"] {
            assert!(
                near.program("ssh-keygen")
                    .args(["-qt", "ed25519", "-N", "", "-f", key])
                    .status()
                    .unwrap()
                    .success()
            );
        }
        near.write("known_hosts", format!("* {}", near.read("host.pub")));
        near.script("ssh", &format!("exec /usr/bin/ssh -F {keys}/ssh_config \"$@\""));
    }
    fs::create_dir_all(far.path(".local/bin")).unwrap();
    std::os::unix::fs::symlink(BURGEE, far.path(".local/bin/burgee")).unwrap();
    far.write("passwd", format!("dev:x:1000:1000::{home}:/bin/sh\n"));
    let settings = format!("HostKey {keys}/host\nAuthorizedKeysFile {keys}/user.pub\nStrictModes no\n");
    far.write("sshd_config", settings + &format!("SetEnv BURGEE_AUTOSTART=0 TMUX_TMPDIR={home}\n"));
    let sshd = format!("unshare --map-user=1000 --map-group=1000 /usr/sbin/sshd -i -e -f {home}/sshd_config");
    let proxy = far.script("proxy", &format!("mount --bind {home}/passwd /etc/passwd && exec env -i {sshd}"));
    let host = format!(
        "Host m{number}\nUser dev\nIdentityFile {keys}/user\nIdentitiesOnly yes\nIdentityAgent none\n\
         UserKnownHostsFile {keys}/known_hosts\nGlobalKnownHostsFile /dev/null\nProxyCommand unshare -rm {}\n",
        proxy.display()
    );
    near.write("ssh_config", near.read("ssh_config") + &host);
    format!("[[machines]]\nname = 'm{number}'\n\n")
}

fn rest(near: &Sandbox) {
    std::thread::sleep(Duration::from_secs(10));
    let pid = watcher::pid(near);
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().map(|thread| thread.unwrap().path());
    let children: Vec<_> =
        threads.map(|thread| fs::read_to_string(thread.join("children")).unwrap()).collect();
    let is_ssh =
        |pid: &&str| fs::read_to_string(format!("/proc/{pid}/comm")).is_ok_and(|name| name == "ssh\n");
    let sshs: Vec<Value> =
        children.join(" ").split_whitespace().filter(is_ssh).map(|pid| pid.parse().unwrap()).collect();
    assert_eq!(sshs.len(), MACHINES);
    let spent = || [watcher::spent(&pid)[0], sshs.iter().map(|ssh| watcher::spent(ssh)[0]).sum()];
    let before = spent();
    std::thread::sleep(AT_REST);
    let [own, ssh] =
        [0, 1].map(|index| (spent()[index] - before[index]) as f64 / AT_REST.as_nanos() as f64 * 100.0);
    println!("\nWatcher at rest with {MACHINES} machines, over {AT_REST:?}");
    println!("  {:.3}% of a core: {own:.3}% its own, and {ssh:.3}% its ssh children's", own + ssh);
}
