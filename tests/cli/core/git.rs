//! Branches and changes, against the real git.

use serde_json::{Value, json};

use crate::harness::{Agent, Sandbox, wait_for};

/// Runs `script` in a new repository with one commit, in `src/NAME`.
fn repository(sandbox: &Sandbox, name: &str, init: &str, script: &str) {
    sandbox.write(".gitconfig", "[user]\nname = A\nemail = a@example.com\n");
    sandbox.write(&format!("src/{name}/deep/file"), "abc");
    shell(sandbox, name, &format!("git init -q -b main {init}; git add .; git commit -qm one; {script}"));
}

/// `BURGEE_TEST_GIT` names one that is newer than the system's.
fn with_new_git() -> Sandbox {
    let sandbox = Sandbox::unwatched();
    if let Ok(git) = std::env::var("BURGEE_TEST_GIT") {
        sandbox.script("git", &format!("exec '{git}' \"$@\""));
    }
    sandbox
}

fn shell(sandbox: &Sandbox, name: &str, script: &str) {
    let mut sh = sandbox.program("sh");
    let output = sh.args(["-ec", script]).current_dir(sandbox.path("src").join(name)).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
}

fn changes(agent: &Agent) -> Value {
    wait_for("git is read", || agent.row()["git"].clone(), Value::is_object)
}

#[test]
#[ignore = "needs git 2.45"]
fn a_reftable_repository_has_its_branch_whatever_git_has_done_to_it() {
    let sandbox = with_new_git();
    for hash in ["sha1", "sha256"] {
        repository(&sandbox, hash, &format!("--ref-format=reftable --object-format={hash}"), "");
        let agent = sandbox.claude(hash, hash);
        for step in [
            "true",
            "git switch -qc fix/é",
            "for n in $(seq 600); do echo create refs/heads/b$n HEAD; done | git update-ref --stdin",
            "git update-ref AUTO_MERGE HEAD; git update-ref BISECT_HEAD HEAD; git pack-refs --all",
            "git update-ref -d AUTO_MERGE; git tag -am one v1; git commit -q --allow-empty -m two",
            "git switch -q --detach",
            "git switch -q --orphan unborn",
        ] {
            let name = "(git symbolic-ref -q --short HEAD || git rev-parse --short=7 HEAD) >../name";
            shell(&sandbox, hash, &format!("{step}; {name}"));
            wait_for(
                step,
                || agent.prompt("go").row(),
                |row| row["branch"] == sandbox.read("src/name").trim(),
            );
        }
    }
    shell(&sandbox, "sha1", "git worktree add -q -b spike ../tree main");
    let row = sandbox.claude("tree", "tree").prompt("go").row();
    assert_eq!([&row["project"], &row["branch"]], ["sha1", "spike"]);
}

#[test]
#[ignore = "needs git 2.45"]
fn the_watcher_follows_a_reftable_repository() {
    let sandbox = with_new_git();
    repository(&sandbox, "shop", "--ref-format=reftable", "touch new");
    let agent = sandbox.claude("a", "shop");
    agent.prompt("go");
    let _watcher = sandbox.watch();
    assert_eq!(changes(&agent), json!({"dirty": true, "ahead": 0, "behind": 0}));
}

#[test]
#[ignore = "needs git"]
fn a_filtered_file_is_dirty_only_when_that_is_certain() {
    let sandbox = Sandbox::unwatched();
    let filtered = "git config filter.up.clean 'tr a-z A-Z'; echo '*.bin filter=up' >.gitattributes
        printf abc >'deep/a *.bin'; printf abc >b.bin; touch -t 202001010000 deep/* b.bin
        git add .; git commit -qm two; touch deep/* b.bin";
    let cases = [
        ("touched", "true", false),
        ("grown", "printf d >>'deep/a *.bin'", true),
        ("other", "printf abd >deep/file", true),
        ("mode", "chmod +x b.bin", true),
        ("staged", "printf abd >b.bin; git add b.bin", true),
        ("deleted", "rm b.bin", true),
    ];
    let agents = cases.map(|(name, change, _)| {
        repository(&sandbox, name, "", &format!("{filtered}; {change}"));
        let agent = sandbox.claude(name, &format!("{name}/deep"));
        agent.prompt("go");
        agent
    });
    let _watcher = sandbox.watch();
    for (agent, (name, _, dirty)) in agents.iter().zip(cases) {
        assert_eq!(changes(agent)["dirty"], dirty, "{name}");
    }
}

#[test]
#[ignore = "needs git"]
fn no_program_that_a_repository_names_is_run() {
    let sandbox = Sandbox::unwatched();
    let trap = sandbox.script("trap", "pwd >>\"$HOME/ran\"; cat").display().to_string();
    let filter = |name: &str, file: &str, verb: &str| {
        format!(
            r#"n=$(printf '{name}'); echo "* filter=$n" >.git/info/attributes
            git config {file} "filter.$n.{verb}" {trap}; git config {file} "filter.$n.required" true"#
        )
    };
    let cases = [
        filter("x", "", "clean"),
        filter("x", "", "process"),
        filter("A.b=c", "", "clean"),
        filter(r"caf\351", "", "clean"),
        filter("x", "-f .git/more", "clean") + "; git config include.path more",
        "git config extensions.worktreeConfig true; ".to_owned() + &filter("x", "--worktree", "clean"),
        format!("git config core.fsmonitor {trap}; git config pager.status {trap}"),
        format!("cp {trap} .git/hooks/post-index-change"),
        format!(
            "git init -q sub; cd sub; echo 1 >f; git add .; git commit -qm one; cd ..; git add sub; git commit -qm two
            git config diff.ignoreSubmodules none; cd sub; {}; touch -t 202001010000 f; cd ..",
            filter("inner", "", "clean")
        ),
    ];
    let agents = cases.iter().enumerate().map(|(index, case)| {
        let name = format!("r{index}");
        repository(&sandbox, &name, "", &format!("{case}; touch -t 202001010000 deep/file"));
        let agent = sandbox.claude(&name, &name);
        agent.prompt("go");
        agent
    });
    let agents: Vec<_> = agents.collect();
    let _watcher = sandbox.watch();
    for (agent, case) in agents.iter().zip(&cases) {
        assert_eq!(changes(agent)["dirty"], false, "{case}");
    }
    assert_eq!(sandbox.read("ran"), "");
}
