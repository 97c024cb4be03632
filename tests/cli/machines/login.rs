//! Reaching a machine: from a watcher that starts at login, past an ssh that waits, and within limits.

use super::*;

#[test]
fn a_watcher_with_a_bare_path_finds_what_the_shell_would() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    entry(&near, "box", &far);
    near.script("own-docker", r#"[ "$DOCKER_HOST" = unix:///d ] && exec to-box "$@""#);
    near.script("own-bar", r#"echo "$HTTPS_PROXY" >"$HOME/bar""#);
    near.config("[[outputs]]\ntemplate = 'tmux'\ncommand = ['sh', '-c', 'own-bar']\n");
    let project = near.write("src/shop/.git/HEAD", "").ancestors().nth(2).unwrap().to_owned();
    let mut add = near.burgee(&["machine", "add", "box", "--", "own-docker"]);
    add.env("PATH", format!("{}/tools:{}:/usr/bin:/bin", project.display(), near.path("bin").display()));
    add.envs([
        ("DOCKER_HOST", "unix:///d"),
        ("HTTPS_PROXY", "http://127.0.0.1:9"),
        ("ALL_PROXY", "http://me:hunter2@127.0.0.1:9"),
    ]);
    assert!(add.current_dir(project).output().unwrap().status.success());
    let stored = near.read(".local/state/burgee/shell.json");
    assert!(
        stored.contains("unix:///d") && !stored.contains("hunter2") && !stored.contains("shop"),
        "{stored}"
    );

    let mut watch = near.burgee(&["watch"]);
    watch.env("PATH", "/usr/bin:/bin:/usr/sbin:/sbin");
    let _watcher = near.watch_with(watch);
    is_online(&near);
    wait_for("the bar is told", || near.read("bar"), |bar| bar == "http://127.0.0.1:9\n");
}

#[test]
fn what_ssh_asks_for_shows_while_it_waits() {
    let near = Sandbox::new();
    let wait = r#"while [ -d "$HOME" ] && [ ! -e "$HOME/visited" ]; do sleep 0.1; done; exit 255"#;
    near.script("ssh", &format!("echo '# Visit https://login.invalid/a/1a2b3c' >&2; {wait}"));
    let said = std::fs::File::create(near.path("said")).unwrap();
    let mut add = crate::harness::Running::start(near.burgee(&["machine", "add", "box"]).stderr(said));
    wait_for(
        "it shows",
        || near.read("said"),
        |said| said == "box: # Visit https://login.invalid/a/1a2b3c\n",
    );
    near.write("visited", "");
    add.0.wait().unwrap();
}

#[test]
fn a_line_of_many_small_values_is_refused_before_it_is_parsed() {
    let near = Sandbox::unwatched();
    let (puppet, watcher) = (Puppet::new(&near, 0, ""), near.watch());
    puppet.print(format!("{{\"burgee_link\":1,\"rows\":[{}0]}}\n", "[0],".repeat(1_000_000)));
    wait_for("it is refused", || machine(&near), |it| it["error"].to_string().contains("too much at once"));
    let status = std::fs::read_to_string(format!("/proc/{}/status", watcher.pid())).unwrap_or_default();
    for peak in status.lines().filter_map(|line| line.strip_prefix("VmHWM:")) {
        assert!(peak.trim_end_matches("kB").trim().parse::<u32>().unwrap() < 80_000, "{peak}");
    }
}
