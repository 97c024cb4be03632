use serde_json::json;

use super::{SETTINGS, Setup, assert_has, succeeds};
use crate::harness::BURGEE;

impl Setup {
    /// Requires doctor to find a fault that mentions `part`, and returns its report.
    #[track_caller]
    fn faults(&self, part: &str) -> String {
        let output = self.command_at(BURGEE.as_ref(), &["doctor"]).output().unwrap();
        let report = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(1), "{report}");
        assert!(report.lines().any(|line| line.contains("FAULT") && line.contains(part)), "{report}");
        report
    }

    #[track_caller]
    fn healthy(&self) -> String {
        succeeds(&mut self.command(&["doctor"]))
    }
}

fn installed() -> Setup {
    let setup = Setup::new();
    setup.install();
    setup
}

#[test]
fn nothing_installed_is_a_fault_that_install_mends() {
    let setup = Setup::new();
    assert_has(&setup.faults("nothing is connected"), "run `burgee install`");
    setup.install();
    assert_has(&setup.healthy(), "18 hooks");
}

#[test]
fn it_reports_events_and_the_watcher() {
    let setup = installed();
    let agent = setup.claude("a", "api");
    agent.prompt("hello");
    let report = setup.healthy();
    assert_has(&report, "Claude Code's hooks arrive");
    assert_has(&report, "not running, so there are no alerts");
    let _watcher = setup.watch();
    assert_has(&setup.healthy(), "ok     running");
}

#[test]
fn settings_rewritten_without_the_hooks_are_reported_and_not_mended_unasked() {
    let setup = installed();
    setup.write(SETTINGS, "{}");
    setup.faults("taken out since it was installed");
    assert_eq!(setup.read(SETTINGS), "{}");
}

#[test]
fn a_missing_doubled_or_disabled_hook_is_a_fault() {
    let setup = installed();
    setup.edit(SETTINGS, |settings| settings["hooks"]["Stop"] = json!([]));
    setup.faults("no hook for Stop");
    setup.edit(SETTINGS, |settings| {
        let group = &settings["hooks"]["PreCompact"][0];
        settings["hooks"]["Stop"] = json!([group, group]);
    });
    setup.faults("more than once for Stop");
    setup.install();
    setup.edit(SETTINGS, |settings| settings["disableAllHooks"] = true.into());
    setup.faults("disableAllHooks");
    setup.write(SETTINGS, "{\n,}");
    setup.faults("line 2");
}

#[test]
fn a_hook_that_claude_code_does_not_know_is_a_fault() {
    let setup = installed();
    setup.set_claude("2.1.332");
    setup.faults("does not know the Interrupt hook");
}

#[test]
fn a_path_that_is_gone_is_reported_wherever_it_was_written() {
    let setup = Setup::new();
    setup.write(".tmux.conf", "");
    setup.install();
    setup.move_burgee("elsewhere/burgee");
    let report = setup.faults("the hooks run");
    assert_eq!(report.matches("bin/burgee, which is gone").count(), 4, "{report}");
}

#[test]
fn an_agent_or_host_that_was_declined_is_only_noted() {
    let setup = installed();
    setup.write(".tmux.conf", "");
    assert_has(&setup.healthy(), "note   burgee is not in it");
}

#[test]
fn a_broken_config_or_template_is_a_fault() {
    let setup = installed();
    setup.config("[usage]\napii = true\n");
    setup.faults("apii");
    setup.config("");
    setup.write(".config/burgee/templates/tmux.hbs", "{{#if counts}}");
    assert_eq!(setup.faults("tmux.hbs").matches("FAULT").count(), 1);
    setup.write(".config/burgee/templates/tmux.hbs", "{{counts.needs_yuo}}");
    setup.faults("needs_yuo");
}

#[test]
fn codex_hooks_need_trust() {
    let setup = Setup::bare();
    setup.script("codex", "");
    setup.install();
    assert_has(&setup.faults("13 of them are not trusted"), "/hooks");

    // The hash that Codex 0.177.3 wrote for this hook.
    let hooks = setup.path(".codex/hooks.json");
    let stop = json!([{"hooks": [{"type": "command", "command": "burgee hook codex", "timeout": 10}]}]);
    setup.edit(".codex/hooks.json", |hooks| hooks["hooks"]["Stop"] = stop);
    let trust = format!(
        "[hooks.state.\"{}:stop:0:0\"]\ntrusted_hash = \"sha256:a3eb123738e2f157860dab683fcb4f4654c29c103989f4cde8b6872dd636c02a\"\n",
        hooks.display()
    );
    setup.write(".codex/config.toml", &trust);
    setup.faults("12 of them are not trusted");
    setup.write(".codex/config.toml", format!("{trust}enabled = false\n[features]\nhooks = false\n"));
    assert_has(&setup.faults("13 of them are not trusted"), "turns hooks off");
}

#[test]
fn a_projects_settings_that_override_ours_are_named() {
    let setup = installed();
    let line = |command: &str| json!({"statusLine": {"type": "command", "command": command}}).to_string();
    setup.write("src/shop/.claude/settings.json", line("echo team"));
    assert!(!setup.healthy().contains("shop"));
    let agent = setup.claude("a", "shop");
    agent.prompt("hello");
    assert_has(&setup.healthy(), "~/src/shop/.claude/settings.json replaces the status line");
    setup.write("src/shop/.claude/settings.local.json", line("burgee statusline --wrap 'echo team'"));
    assert!(!setup.healthy().contains("shop"));

    setup.write("src/shop/.claude/settings.json", "\u{feff}{\"disableAllHooks\": true}\r\n");
    setup.faults("~/src/shop/.claude/settings.json turns the hooks off");
    setup.write("src/shop/.claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    setup.healthy();
}

#[test]
fn the_project_that_doctor_runs_in_is_examined_for_each_agent() {
    let setup = Setup::new();
    let files = [
        (".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
        (".codex/config.toml", "[features]\nhooks = false\n"),
        (".gemini/settings.json", "// ours\n{\"hooksConfig\": {\"enabled\": false}}"),
    ];
    _ = ["codex", "gemini"].map(|agent| setup.script(agent, ""));
    setup.install();
    _ = files.map(|(name, text)| setup.write(&format!("shop/{name}"), text));
    setup.write("shop/.git/HEAD", "");
    let below = setup.write("shop/src/main.rs", "");
    let output = setup.command(&["doctor"]).current_dir(below.parent().unwrap()).output().unwrap();
    for (name, _) in files {
        assert_has(&String::from_utf8_lossy(&output.stdout), &format!("~/shop/{name} turns the hooks off"));
    }
}
