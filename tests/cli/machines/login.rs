//! A watcher that starts at login, with none of the shell's variables.

use super::*;

#[test]
fn a_watcher_with_a_bare_path_finds_what_the_shell_would() {
    let (near, far) = (Sandbox::new(), Sandbox::new());
    entry(&near, "box", &far);
    near.script("own-docker", r#"[ "$DOCKER_HOST" = unix:///d ] && exec to-box "$@""#);
    near.script("own-bar", r#"echo "$HTTPS_PROXY" >"$HOME/bar""#);
    near.config("[[outputs]]\ntemplate = 'tmux'\ncommand = ['sh', '-c', 'own-bar']\n");
    let project = near.write("src/shop/.git/HEAD", "").ancestors().nth(2).unwrap().to_owned();
    let mut add = near.burgee(&["machine", "add", "box", "--", "own-docker"]);
    add.env("PATH", format!("{}/tools:{}:/usr/bin:/bin", project.display(), near.path("bin").display()));
    add.envs([("DOCKER_HOST", "unix:///d"), ("HTTPS_PROXY", "http://127.0.0.1:9"), ("ALL_PROXY", "http://me:hunter2@127.0.0.1:9")]);
    assert!(add.current_dir(project).output().unwrap().status.success());
    let stored = near.read(".local/state/burgee/shell.json");
    assert!(stored.contains("unix:///d") && !stored.contains("hunter2") && !stored.contains("shop"), "{stored}");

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
    wait_for("it shows", || near.read("said"), |said| said == "box: # Visit https://login.invalid/a/1a2b3c\n");
    near.write("visited", "");
    add.0.wait().unwrap();
}
