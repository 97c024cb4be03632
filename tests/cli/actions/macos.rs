//! What differs on macOS. On Linux these run with `--features darwin-rules`.

use std::fs::File;
use std::io::Read;
use std::os::unix::process::CommandExt;

use rustix::pty;
use serde_json::json;

use super::{end, finish, recorder, runs};
use crate::harness::{Running, Sandbox, wait_for, wait_until};

#[test]
fn an_agent_that_its_shell_has_not_reaped_has_ended() {
    let sandbox = Sandbox::new();
    let mut agent = sandbox.claude("a", "shop");
    finish(&agent);
    agent.process.0.kill().unwrap();
    agent.becomes("ended");
}

#[test]
fn a_leftover_entry_whose_pid_is_now_another_users_is_not_listed() {
    let sandbox = Sandbox::new();
    let is_root = rustix::process::geteuid().is_root();
    let other =
        is_root.then(|| Running::start(sandbox.program("/bin/sleep").arg("600").current_dir("/").uid(65534)));
    let pid = other.as_ref().map_or(1, Running::pid);
    let agent = sandbox.claude("a", "shop");
    agent.register("waiting", json!({"pid": pid, "waitingFor": "permission prompt"}));
    std::fs::rename(agent.registry_file(), agent.registry_file().with_file_name(format!("{pid}.json")))
        .unwrap();
    assert_eq!(sandbox.view()["sessions"], json!([]));
}

#[test]
fn a_resumed_agent_has_the_shells_environment_and_none_of_swiftbars() {
    let sandbox = Sandbox::new();
    sandbox.script("claude", r#"echo "$FROM_PROFILE|$SWIFTBAR$SWIFTBAR_VERSION|$*" >>"$HOME/claude.log""#);
    sandbox.script("wezterm", r#"while [ "$1" != -- ]; do shift; done; shift; "$@""#);
    sandbox.write(".profile", r#"export FROM_PROFILE=yes PATH="$HOME/bin:$PATH""#);
    sandbox.config("[sessions]\nterminal = ['env']");
    let agents = [sandbox.claude("a1", "shop").with("TERM_PROGRAM", "WezTerm"), sandbox.claude("a2", "shop")];
    for (index, agent) in agents.iter().enumerate() {
        end(agent);
        let mut click = sandbox.burgee(&["resume", &agent.id]);
        click.envs([("SHELL", "/bin/sh"), ("SWIFTBAR", "1"), ("SWIFTBAR_VERSION", "2.1.1")]);
        assert!(click.status().unwrap().success());
        assert_eq!(runs(&sandbox, "claude", index + 1)[index], format!("yes||--resume {}", agent.id));
    }
}

#[test]
fn ghostty_1_3_finds_the_tab_by_a_passing_directory_and_gets_the_real_one_back() {
    let sandbox = Sandbox::new();
    let mut screen = File::from(pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap());
    pty::grantpt(&screen).and_then(|()| pty::unlockpt(&screen)).unwrap();
    let device = pty::ptsname(&screen, Vec::new()).unwrap().into_string().unwrap();
    let mut tab = sandbox.program(sandbox.native("claude", ""));
    tab.env("PWD", "/src/my shop").stdin(File::options().read(true).write(true).open(device).unwrap());
    #[allow(unsafe_code)]
    // SAFETY: between fork and exec it makes only system calls.
    unsafe {
        tab.pre_exec(|| {
            rustix::process::setsid()?;
            Ok(rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?)
        });
    }
    let tab = Running::start(&mut tab);
    let agent = sandbox.claude("a", "shop").with("CLAUDE_PID", tab.pid()).with("TERM_PROGRAM", "ghostty");
    agent.prompt("go");
    let no_tty = r#"case $2 in *"whose tty"*) echo "The variable tty is not defined" >&2; exit 1;; esac"#;
    sandbox.script("osascript", &format!("{no_tty}\necho \"$4\" >>osascript.log"));
    recorder(&sandbox, "open", "");

    assert_eq!(sandbox.run(&["jump", "a"]), "");
    let marker = runs(&sandbox, "osascript", 1).remove(0);
    let expected = format!("\x1b]7;file://localhost{marker}\x07\x1b]7;file://localhost/src/my%20shop\x07");
    rustix::io::ioctl_fionbio(&screen, true).unwrap();
    let mut written = String::new();
    let read = || {
        _ = screen.read_to_string(&mut written);
        written.clone()
    };
    wait_for("the tab is marked and restored", read, |written| *written == expected);

    sandbox.script("osascript", &format!("{no_tty}\necho 'no tab holds it' >&2; exit 1"));
    assert!(sandbox.run(&["jump", "a"]).ends_with("not its tab: osascript failed: no tab holds it\n"));
}

#[test]
fn an_agents_folder_that_appears_later_is_noticed() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let feed = || sandbox.read(".local/state/burgee/widget/feed.json");
    wait_until("the first feed is written", || !feed().is_empty());
    let agent = sandbox.claude("late", "shop");
    agent.register("busy", json!({}));
    wait_until("the feed has it", || feed().contains("claude/late"));
}

/// On Linux there is no `security`, so reaching for it shows as an error.
#[test]
#[cfg(target_os = "linux")]
fn only_a_home_with_a_keychain_leads_to_one() {
    let error = |has_keychain: bool, source: &str| {
        let sandbox = Sandbox::new();
        sandbox.config(&format!("[usage]\napi = true\ntoken_source = '{source}'"));
        sandbox.write(".claude/.credentials.json", "{}");
        has_keychain.then(|| sandbox.write("Library/Keychains/login.keychain-db", ""));
        sandbox.run(&["usage", "--refresh"])
            + &String::from_utf8_lossy(&sandbox.burgee(&["doctor"]).output().unwrap().stdout)
    };
    assert!(error(true, "auto").contains("/usr/bin/security"));
    assert!(error(false, "auto").contains("no subscription login"));
    assert!(error(false, "keyring").contains("this home has no keychain"));
}
