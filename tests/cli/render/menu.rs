use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use super::{template, typical};
use crate::harness::{BURGEE, Sandbox};

fn plugin(sandbox: &Sandbox, binary: &str) -> String {
    let script = include_str!("../../../swiftbar/burgee.10s.sh").replace("@BURGEE@", &format!("'{binary}'"));
    let output = sandbox.program("sh").arg(sandbox.write("plugin.sh", script)).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_plugin_always_prints_a_title() {
    let sandbox = Sandbox::new();
    assert!(plugin(&sandbox, BURGEE).starts_with("⚐ |"));
    assert!(plugin(&sandbox, "/gone/burgee").starts_with("⚐ !\n---\n"));
    template(&sandbox, "swiftbar", "\n");
    let menu = plugin(&sandbox, BURGEE);
    assert!(menu.starts_with("⚐  ! |") && menu.contains("swiftbar.hbs:1:1: there is no title"), "{menu}");
}

#[test]
fn a_real_prompt_shows_with_its_command_and_actions_carry_only_its_id() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("s1", "it's (a) dir");
    agent.prompt("--a|b :smile:").ask_to_run("cargo test").becomes("permission");
    let menu = sandbox.run(&["render", "swiftbar"]).replace('\u{200b}', "");
    assert!(menu.starts_with("◆ 1 |"), "{menu}");
    let row = menu.lines().find(|line| line.contains(":smile:")).unwrap();
    assert!(row.starts_with("it's (a) dir · --a∣b :smile: | emojize=false symbolize=false "), "{row}");
    let beneath = menu.lines().find(|line| line.starts_with("↳ $ cargo test · Claude · ")).unwrap();
    assert!(beneath.ends_with("param1=jump param2=claude/s1 terminal=false refresh=true"), "{beneath}");
    assert!(menu.contains("\n--command: cargo test |"), "{menu}");
    assert!(
        menu.lines().filter_map(|line| line.split_once(" bash=")).all(|(_, action)| !action.contains("(a)"))
    );
}

#[test]
fn clicks_run_the_installed_path_whatever_it_holds() {
    let sandbox = Sandbox::new();
    template(&sandbox, "swiftbar", "top | {{run \"jump\"}}");
    for (folder, quote) in [("it's $(a) dir", '"'), ("a \"b\"", '\'')] {
        let binary = sandbox.write(&format!("{folder}/burgee"), "").display().to_string();
        std::fs::set_permissions(&binary, Permissions::from_mode(0o755)).unwrap();
        sandbox.write(".local/state/burgee/bin-path", format!("{binary}\n"));
        let expected = format!("top | bash={quote}{binary}{quote} param1=jump terminal=false refresh=true\n");
        assert_eq!(typical(&sandbox, "swiftbar"), expected);
    }
}

#[test]
fn a_parameter_or_action_with_no_value_is_left_out() {
    let sandbox = Sandbox::new();
    template(
        &sandbox,
        "swiftbar",
        "top | badge={{nothing}} size=9 {{run \"hide\" nothing}} font={{nothing}}",
    );
    assert_eq!(typical(&sandbox, "swiftbar"), "top | size=9\n");
}

#[test]
fn fifty_sessions_fold_and_none_is_lost() {
    let sandbox = Sandbox::new();
    for (grouping, heading) in [("state", "\nWorking |"), ("folder", "\nWork |")] {
        sandbox.run(&["config", "set", "sessions.group_by", grouping]);
        let menu = sandbox.run(&["render", "swiftbar", "--sample", "crowded"]);
        assert!(menu.split(" |").next().unwrap().chars().count() < 30);
        assert!(menu.lines().filter(|line| !line.starts_with("--")).count() < 70, "{menu}");
        let targets = menu.split("param1=jump param2=").skip(1).filter_map(|rest| rest.split(' ').next());
        assert_eq!(targets.collect::<std::collections::BTreeSet<_>>().len(), 50);
        assert!(menu.contains(heading), "{menu}");
    }
}

#[test]
fn a_fold_holds_at_least_two_rows() {
    let sandbox = Sandbox::new();
    let mut agents = Vec::new();
    for (done, shown, fold) in [(3, 3, None), (4, 4, None), (5, 3, Some("2 more"))] {
        while agents.len() < done {
            let agent = sandbox.claude(&format!("s{}", agents.len()), "shop");
            agent.prompt("tidy up").stop();
            agents.push(agent);
        }
        let menu = sandbox.run(&["render", "swiftbar"]);
        let group =
            menu.lines().skip_while(|line| !line.starts_with("Done |")).take_while(|line| *line != "---");
        let top: Vec<_> = group.filter(|line| !line.starts_with("--")).collect();
        assert_eq!(top.iter().filter(|line| line.contains("shop")).count(), shown, "{menu}");
        assert_eq!(
            top.into_iter().filter_map(|line| line.split(" |").next()).find(|title| title.ends_with(" more")),
            fold
        );
    }
}

#[test]
fn the_menus_own_settings_work_when_clicked() {
    let sandbox = Sandbox::new();
    template(&sandbox, "swiftbar/extra", "{{> swiftbar/more-settings}}");
    let item = |title: &str| {
        typical(&sandbox, "swiftbar").lines().find(|line| line.contains(title)).unwrap().to_owned()
    };
    for title in ["--Gruvbox", "--Keep titles off"] {
        let before = item(title);
        let arguments: Vec<_> =
            before.split(" param").skip(1).filter_map(|pair| pair.split(['=', ' ']).nth(1)).collect();
        sandbox.run(&arguments);
        assert!(before.contains("checked=false") && item(title).contains("checked=true"), "{before}");
    }
}
