//! Where the token comes from, and where it must never go.

use super::*;

#[test]
fn each_account_has_its_own_token_and_back_off() {
    let home = OptedIn::new(Reply::with(429, "Retry-After: 3000\r\n", ""));
    home.refresh();
    home.server.answer(five_hours(5.0));
    home.log_in(".claude-work", "for-work");
    home.sandbox.write(".claude-bare/settings.json", "{}");
    home.refresh();
    assert_eq!(home.server.tokens(), [TOKEN, "for-work"]);
    let all = usage(&home.sandbox);
    assert_eq!([0, 1, 2].map(|index| all[index]["account"].clone()), ["default", "bare", "work"]);
    assert_eq!([0, 1, 2].map(|index| figures(&all[index])), ["", "", "5h 5"]);
    assert!(error(&all[0]).contains("429") && error(&all[1]).contains("no subscription login"), "{all}");
}

#[test]
fn a_login_kept_apart_from_its_config_folder_is_read_from_there() {
    const STORE: &str = "CLAUDE_SECURESTORAGE_CONFIG_DIR";
    let home = OptedIn::new(five_hours(1.0));
    let sandbox = &home.sandbox;
    home.log_in("vault", "in-vault");
    home.log_in(".claude-work", "for-work");
    usage_from(home.burgee(&["usage", "--refresh", "--json"]).env(STORE, sandbox.path("vault")));
    assert_eq!(home.server.tokens(), ["in-vault", "for-work"]);

    // The watcher lacks the shell's variables, and goes by each session's.
    let work = sandbox.claude("w", "api").with("CLAUDE_CONFIG_DIR", sandbox.path(".claude-work").display());
    let sessions =
        [sandbox.claude("a", "api").with(STORE, sandbox.path("vault").display()), work.with(STORE, "")];
    sessions.iter().for_each(|session| _ = session.prompt("go"));
    home.let_pass(HOUR);
    home.tick();
    assert_eq!(home.server.tokens()[2..], ["in-vault", TOKEN]);
}

#[test]
fn a_login_that_cannot_work_makes_no_request_and_is_left_alone() {
    let with = |key: &str, value: Value| {
        let mut login = credentials(TOKEN);
        login["claudeAiOauth"][key] = value;
        login.to_string()
    };
    let home = OptedIn::new(five_hours(1.0));
    for (stored, why) in [
        (with("expiresAt", json!(now_millis() - 1)), "waiting for Claude Code to renew it"),
        (with("scopes", json!(["user:inference"])), "this login cannot read usage"),
        (with("accessToken", json!("")), "no subscription login"),
        (json!({"mcpOAuth": {"a": {"accessToken": TOKEN}}}).to_string(), "no subscription login"),
        (credentials(TOKEN).to_string().replace('}', ""), "not valid JSON"),
    ] {
        home.sandbox.write(".claude/.credentials.json", &stored);
        let account = home.refresh();
        assert!(error(&account).contains(why), "{account}");
        assert_eq!((home.requests(), home.sandbox.read(".claude/.credentials.json")), (0, stored));
    }
    home.sandbox.write(".claude/.credentials.json", format!("\u{feff}{:#}\r\n", credentials(TOKEN)));
    assert_eq!(figures(&home.refresh()), "5h 1");
}

#[test]
fn a_command_may_print_a_bare_token_or_the_json() {
    let home = OptedIn::new(five_hours(1.0));
    home.log_in(".claude-my work", "unused");
    home.sandbox.write("vault/default", "bare-token\r\nurl: a note\r\n");
    home.sandbox.write("vault/my work", credentials("in-json").to_string());
    home.configure("token_source = ['cat', '~/vault/{account}']");
    home.refresh();
    assert_eq!(home.server.tokens(), ["bare-token", "in-json"]);
}

#[test]
fn a_command_that_names_no_account_serves_only_the_default_one() {
    let home = OptedIn::new(five_hours(1.0));
    home.log_in(".claude-work", "unused");
    home.configure("token_source = ['echo', 'mine']");
    home.refresh();
    assert_eq!(home.server.tokens(), ["mine"]);
    assert!(error(&usage(&home.sandbox)[1]).contains("put {account} or {dir} in it"));
}

#[test]
fn a_refusal_is_asked_again_only_by_the_user_or_for_another_source() {
    let home = OptedIn::new(five_hours(1.0));
    let session = home.sandbox.claude("a", "api");
    session.prompt("go");
    home.sandbox.script("vault", "echo >> asked; exit 1");
    home.configure("token_source = ['vault']");
    assert!(error(&home.tick()).contains("run `burgee usage --refresh` to ask again"));
    home.let_pass(24 * HOUR);
    assert!(error(&home.tick()).contains("vault failed"));
    assert_eq!(home.sandbox.read("asked").len(), 1);
    home.refresh();
    assert_eq!(home.sandbox.read("asked").len(), 2);
    home.configure("token_source = 'file'");
    home.let_pass(301);
    assert_eq!(figures(&home.tick()), "5h 1");
}

#[test]
fn a_read_that_hangs_has_a_deadline_and_keeps_the_figures() {
    let home = OptedIn::new(five_hours(42.0));
    home.refresh();
    home.let_pass(301);
    home.configure("token_source = ['sleep', '600']\ntimeout_seconds = 1");
    let account = home.refresh();
    assert!(figures(&account) == "5h 42" && error(&account).contains("did not finish"), "{account}");
}

#[test]
fn a_mistaken_source_is_explained_and_never_falls_back_to_the_default() {
    let home = OptedIn::new(five_hours(1.0));
    for (line, why) in [
        ("token_source = 'pass show claude'", "a command as a list"),
        ("token_sorce = 'keyring'", "did you mean"),
        ("token_source = ['pass'", "config.toml:3"),
    ] {
        home.configure(line);
        let output = home.burgee(&["usage", "--refresh", "--json"]).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains(why), "{output:?}");
        assert!(error(&usage(&home.sandbox)[0]).contains("no token is read") && home.requests() == 0);
    }
    home.configure("token_source = 'File'");
    assert_eq!(figures(&home.refresh()), "5h 1");
}

#[test]
fn a_new_login_drops_the_spend_and_the_models_but_not_the_wait() {
    let body = json!({"seven_day_opus": {"utilization": 9}, "extra_usage": {"used_credits": 100}});
    let home = OptedIn::new(Reply::json(body));
    home.sandbox.write(".claude.json", r#"{"oauthAccount":{"accountUuid":"one"}}"#);
    assert_eq!(home.refresh()["extra"]["text"], "$1.00");
    home.sandbox.write(".claude.json", r#"{"oauthAccount":{"accountUuid":"two"}}"#);
    assert_eq!((home.refresh(), home.requests()), (Value::Null, 1));
}

/// Everything that burgee prints, as one text.
pub fn every_output(home: &OptedIn) -> String {
    let commands = [
        "usage",
        "usage --json",
        "status",
        "status --json",
        "doctor",
        "render swiftbar",
        "render tmux",
        "render widget",
    ];
    let outputs = commands.map(|line| home.burgee(&line.split(' ').collect::<Vec<_>>()).output().unwrap());
    outputs.iter().map(|output| format!("{output:?}")).collect()
}

#[test]
fn the_token_is_in_no_file_log_or_output() {
    let home = OptedIn::new(five_hours(42.0));
    let session = home.sandbox.claude("a", "api");
    let mut printed = String::new();
    let quoting = |status| Reply::with(status, "", &json!({"error": {"message": TOKEN}}).to_string());
    for reply in [five_hours(42.0), quoting(200), quoting(500), Reply::Bytes(TOKEN.into()), quoting(401)] {
        home.server.answer(reply);
        printed += &format!("{:?}", home.burgee(&["usage", "--refresh"]).output().unwrap());
        printed += &(every_output(&home) + &session.prompt("go").statusline(json!({})));
        assert_eq!(files_with(home.sandbox.home(), TOKEN), [home.sandbox.path(".claude/.credentials.json")]);
        home.let_pass(301);
    }
    home.sandbox.script("leaky", "cat .claude/.credentials.json | tee /dev/stderr; exit 1");
    home.configure("token_source = ['leaky']");
    printed += &format!("{:?}", home.burgee(&["usage", "--refresh"]).output().unwrap());
    assert_eq!(home.server.tokens(), [TOKEN; 5]);
    for secret in [TOKEN, REFRESH_TOKEN] {
        assert!(printed.contains("42%") && !printed.contains(secret));
        assert_eq!(files_with(home.sandbox.home(), secret), [home.sandbox.path(".claude/.credentials.json")]);
    }
}
