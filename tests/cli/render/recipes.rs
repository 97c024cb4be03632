//! The docs' recipes for other programs, run as they are printed.

use serde_json::json;

use super::uncolored;
use crate::harness::{BURGEE, Sandbox, wait_for};

const COOKBOOK: &str = include_str!("../../../docs/cookbook.md");
const BARS: &str = include_str!("../../../docs/bars.md");

/// The first code block with this heading.
fn fence<'a>(page: &'a str, heading: &str) -> &'a str {
    page.split_once(&format!("```{heading}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
#[ignore = "needs starship"]
fn starship_names_who_needs_you_and_their_text_stays_text() {
    let sandbox = Sandbox::new();
    let starship = std::env::var("BURGEE_TEST_STARSHIP").unwrap_or("starship".into());
    sandbox.script("burgee", &format!("exec '{BURGEE}' \"$@\""));
    super::template(&sandbox, "prompt", fence(COOKBOOK, "handlebars templates/prompt.hbs"));
    sandbox.write(
        ".config/starship.toml",
        format!("command_timeout = 30000\n{}", fence(COOKBOOK, "toml starship")),
    );
    let prompt = || {
        let mut command = sandbox.program(&starship);
        let output =
            command.arg("prompt").env("STARSHIP_SHELL", "bash").env("TERM", "xterm").output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let agent = sandbox.claude("a", "$(shop)");
    agent.prompt("go");
    assert!(!prompt().contains("shop"));
    agent.ask_to_run("make");
    assert!(prompt().contains(r"◆ \$(shop)"), "{:?}", prompt());
}

#[test]
fn sketchybar_is_sent_each_change_as_one_argument() {
    let sandbox = Sandbox::unwatched();
    sandbox.script("sketchybar", r#"printf '[%s]' "$@" >"$HOME/sent""#);
    sandbox.write("sent", "");
    super::template(&sandbox, "sketchybar", fence(BARS, "handlebars templates/sketchybar.hbs"));
    sandbox.config(fence(BARS, "toml config.toml"));
    let _watcher = sandbox.watch();
    let (shop, api) = (sandbox.claude("a", "shop"), sandbox.claude("b", "api"));
    shop.prompt("go");
    api.ask_to_run("make");
    wait_for("it is sent", || sandbox.read("sent"), |sent| sent == "[--set][burgee][label=◆ 1  ● 1]");
}

/// `gh` needs GitHub, so its stand-in gives the filter to the real jq.
#[test]
#[ignore = "needs git and jq"]
fn the_values_show_a_kube_context_a_ci_run_and_an_id() {
    let sandbox = Sandbox::unwatched();
    sandbox.script("kubectl", "echo prod");
    sandbox.script(
        "gh",
        r#"[ "$4" = coupons ] && shift 9 && echo '[{"status": "in_progress", "conclusion": ""}]' | jq -r "$1""#,
    );
    sandbox.config(fence(COOKBOOK, "toml values"));
    let (shop, notes) = (sandbox.claude("a", "shop"), sandbox.claude("b", "notes"));
    let cwd = shop.payload(json!({}))["cwd"].as_str().unwrap().to_owned();
    for args in [&["init", "-qb", "coupons"][..], &["remote", "add", "origin", "."]] {
        assert!(sandbox.program("git").args(["-C", &cwd]).args(args).status().unwrap().success());
    }
    let _watcher = sandbox.watch();
    for (agent, expected) in
        [(&shop, "shop · coupons · prod · CI in_progress · a\n"), (&notes, "notes · prod · b\n")]
    {
        agent.prompt("go");
        wait_for("they show", || uncolored(&agent.statusline(json!({}))), |line| line == expected);
    }
}

/// The recipe's pattern goes to pgrep, which signals nothing, and only among this test's own children.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs pgrep"]
fn the_waybar_recipe_selects_only_the_bar() {
    let sandbox = Sandbox::new();
    let recipe =
        BARS.lines().find_map(|line| line.strip_prefix("command = [\"pkill\", \"-RTMIN+8\", ")).unwrap();
    let pattern: Vec<String> = serde_json::from_str(&format!("[{recipe}")).unwrap();
    let _programs = ["waybar", ".waybar-wrapped", "waybar_timer", "my-waybar"].map(|name| {
        std::os::unix::fs::symlink("/bin/sleep", sandbox.path(name)).unwrap();
        crate::harness::Running::start(sandbox.program(sandbox.path(name)).arg("60"))
    });
    let selected = || {
        let mut pgrep = sandbox.program("/usr/bin/pgrep");
        let listed =
            pgrep.args(["-l", "-P", &std::process::id().to_string()]).args(&pattern).output().unwrap();
        let listed = String::from_utf8(listed.stdout).unwrap();
        let mut names: Vec<_> = listed.split_whitespace().skip(1).step_by(2).map(String::from).collect();
        names.sort();
        names
    };
    wait_for("it selects the bar", selected, |names| names == &[".waybar-wrapped", "waybar"]);
}
