use super::*;
use crate::harness::feed;

fn doctor(home: &Sandbox) -> String {
    String::from_utf8(home.burgee(&["doctor"]).output().unwrap().stdout).unwrap()
}

#[test]
fn add_copies_burgee_installs_it_and_keeps_the_rest_of_the_config() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    let (door, before) = (door(&near, "box", &far), "# mine\n[answers]\nenabled = true\n");
    near.config(before);
    far.write(".claude/settings.json", "{}");
    assert!(near.run(&["machine", "add", "box", "-n", "--", &door]).contains("could be copied"));
    let declined = feed(&mut near.burgee(&["machine", "add", "box", "--", &door]), "n\n");
    assert!(
        !declined.status.success() && String::from_utf8_lossy(&declined.stderr).contains("cargo install")
    );
    assert!(!far.path(".local/bin").exists() && near.read(".config/burgee/config.toml") == before);

    let output = feed(&mut near.burgee(&["machine", "add", "box", "--", &door]), "y\ny\n");
    assert!(output.status.success(), "{output:?}");
    assert!(
        far.path(".local/bin/burgee-net").exists()
            && far.read(".claude/settings.json").contains(".local/bin/burgee")
    );
    let added = format!("{before}\n[[machines]]\nname = \"box\"\ncommand = [\"{door}\"]\n");
    assert_eq!(near.read(".config/burgee/config.toml"), added);
    near.run(&["machine", "add", "box"]);
    assert_eq!(near.read(".config/burgee/config.toml"), added);

    let _watcher = near.watch();
    is_online(&near);
    assert!(near.run(&["machine"]).contains("online for"));
    let report = doctor(&near);
    assert!(
        report.contains("box answers") && report.contains("box's prompts cannot be answered"),
        "{report}"
    );
    far.write("down", "");
    assert!(doctor(&near).contains("FAULT  box is out of reach: no route to host"));
    assert!(near.fail(&["machine", "remove", "bx"]).contains("there is no machine 'bx'"));
    near.run(&["machine", "remove", "BOX"]);
    assert_eq!(near.read(".config/burgee/config.toml"), before);
}

#[test]
fn burgee_is_found_where_only_a_login_shell_has_it_and_an_old_one_is_named() {
    let (near, far) = (Sandbox::new(), Sandbox::new());
    let door = door(&near, "box", &far);
    std::fs::create_dir(far.path("from-profile")).unwrap();
    let old = far.script("old", "echo \"error: unrecognized subcommand '$1'\" >&2; exit 2");
    std::os::unix::fs::symlink(old, far.path("from-profile/burgee")).unwrap();
    assert!(near.run(&["machine", "add", "box", "-n", "--", &door]).contains("box has an older burgee"));
    std::fs::remove_file(far.path("from-profile/burgee")).unwrap();
    std::os::unix::fs::symlink(BURGEE, far.path("from-profile/burgee")).unwrap();
    assert!(near.run(&["machine", "add", "box", "--", &door]).contains("box answers"));
}

#[test]
fn another_platform_gets_the_command_to_run_and_no_copy() {
    let near = Sandbox::new();
    near.script("ssh", "echo burgee-is-missing FreeBSD riscv64 >&2; exit 127");
    let refusal = near.fail(&["machine", "add", "dev@box", "--yes"]);
    assert!(
        refusal.contains("not built for FreeBSD riscv64") && refusal.contains("cargo install"),
        "{refusal}"
    );
}

#[test]
fn an_entry_that_cannot_work_is_named_and_never_run() {
    let near = Sandbox::new();
    near.config(
        "machines = [{name = 'a b'}, {name = 'x', ssh = '-oProxyCommand=x'}, {name = 'y', ssh = 'y', command = ['y']},\
         {name = 'z', command = ['false']}, {name = 'Z'}]",
    );
    let view = near.view();
    for words in ["needs another name", "no destination", "has both", "given twice"] {
        assert!(view["problems"].to_string().contains(words), "{words}: {view}");
    }
    assert_eq!(view["machines"].as_array().unwrap().len(), 1);
}

#[test]
fn ssh_never_prompts_has_the_shells_agent_and_stays_away_after_a_refusal() {
    let near = Sandbox::unwatched();
    let _agent = std::os::unix::net::UnixListener::bind(near.path("agent.sock")).unwrap();
    let script = "echo \"$SSH_AUTH_SOCK $*\" >> \"$HOME/logins\"; echo 'dev@box: Permission denied (publickey).' >&2; exit 255";
    near.script("ssh", script);
    near.script("flaky", "echo >> \"$HOME/attempts\"; exit 1");
    near.config("[[machines]]\nname = 'box'\nssh = '-A -p 2222 dev@box'\n[[machines]]\nname = 'c'\ncommand = ['flaky']");
    near.burgee(&["ls"]).env("SSH_AUTH_SOCK", near.path("agent.sock")).output().unwrap();
    let _watcher = near.watch();
    wait_for(
        "it is refused",
        || machine(&near),
        |it| it["error"].as_str().is_some_and(|it| it.contains("ssh-add")),
    );
    wait_for("the other is tried again", || near.read("attempts").len(), |attempts| *attempts >= 3);
    let logins = near.read("logins");
    assert_eq!(logins.lines().count(), 1);
    assert!(
        logins.starts_with(&format!("{} -o BatchMode=yes", near.path("agent.sock").display())),
        "{logins}"
    );
    assert!(logins.contains(" -A -p 2222 -a -x -T -- dev@box ") && !logins.contains("HostKey"), "{logins}");
}
