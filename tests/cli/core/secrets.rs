use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use crate::harness::{Sandbox, wait_until};

/// `¶` is a secret's name, and `§` its value.
const SHAPES: [&str; 14] = [
    "db:\n  ¶: §\n  host: db",
    "¶:\n  §",
    "¶: |\n  §",
    "env:\n  - name: ¶\n    value: \"§\"",
    "kind: Secret\nstringData:\n  url: §",
    "{\n  \"name\": \"¶\",\n  \"value\": \"§\"\n}",
    "<add key=\"¶\" value=\"§\"/>",
    "| Name | Value |\n|---|---|\n| `¶` | `§` |",
    "| User | ¶ | Role |\n|---|---|---|\n| me | § | admin |",
    "user,¶,role\nme,§,admin",
    "setx ¶ § /M",
    "net user bob § /add",
    "$env:¶ = '§'",
    "Set-Cookie: sid=§; HttpOnly",
];

fn stored(folder: &Path) -> String {
    let read = |path: std::path::PathBuf| match path.is_dir() {
        true => stored(&path),
        false => std::fs::read_to_string(path).unwrap_or_default(),
    };
    std::fs::read_dir(folder).unwrap().flatten().map(|entry| read(entry.path())).collect()
}

#[test]
fn a_planted_secret_reaches_no_output_or_file_and_the_text_around_it_survives() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    let name = prop::sample::select(&["password", "DB_PASSWORD", "api_key", "clientSecret"][..]);
    let secret = "[a-z]{10,16}|[1-9][0-9]{11}|[A-Z][a-z]{6}[0-9]{3}!|[A-Za-z0-9]{24}";
    let plants = prop::collection::vec((name, secret), SHAPES.len());
    let case = (plants, Just(SHAPES).prop_shuffle(), any::<bool>(), any::<bool>(), 0..u32::MAX);
    let config = Config {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&case, |(plants, shapes, is_fenced, is_crlf, round)| {
        let fence = if is_fenced { "```\n" } else { "" };
        let block = |(at, (shape, (name, secret))): (usize, (&&str, &(&str, String)))| {
            format!("{fence}{}\n{fence}\nPart {at} ends.\n\n", shape.replace('¶', name).replace('§', secret))
        };
        let question = format!("Shall I start round {round}?");
        let text = shapes.iter().zip(&plants).enumerate().map(block).collect::<String>() + &question;
        let text = if is_crlf { text.replace('\n', "\r\n") } else { text };
        let check = |kept: &str| {
            let shown =
                [&["show", "a"][..], &["status", "--json"], &["render", "swiftbar"], &["log", "--json"]];
            let everything = shown.map(|args| sandbox.run(args)).concat() + &stored(&sandbox.state(""));
            for (shape, (_, secret)) in shapes.iter().zip(&plants) {
                assert!(!everything.contains(secret), "{shape}: {kept}");
            }
            assert!((0..SHAPES.len()).all(|at| kept.contains(&format!("Part {at} ends."))), "{kept}");
        };
        let write = json!({"tool_name": "Write", "tool_input": {"file_path": "/a", "content": text}});
        agent.prompt(&text).hook("PermissionRequest", write);
        check(&agent.becomes("permission")["input"].to_string());
        let row = agent.hook("Stop", json!({"last_assistant_message": text})).becomes("done");
        wait_until("the journal has the reply", || sandbox.run(&["log", "--json"]).contains(&question));
        check(&row["reply"].to_string());
        assert_eq!(row["reply_end"], question);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_reply_of_any_length_keeps_its_start_and_its_question() {
    let sandbox = Sandbox::new();
    let reply = format!("I audited it.\n\n{}\nShall I go on?", "This module looks right.\n".repeat(40_000));
    let agent = sandbox.claude("a", "shop");
    let row = agent.prompt("audit").hook("Stop", json!({"last_assistant_message": reply})).becomes("done");
    assert_eq!([&row["reply_lines"][0], &row["reply_end"]], ["I audited it.", "Shall I go on?"]);
}

#[test]
fn a_mistake_in_the_config_does_not_repeat_an_address_or_a_command() {
    let sandbox = Sandbox::new();
    for config in [
        "[alerts]\npush = 'https://ntfy.invalid/swordfish'",
        "[alerts]\ncommand = 'notify swordfish'",
        "[alerts.push]\nformat = 'https://ntfy.invalid/swordfish'",
        "[alerts]\naway_after = 'https://ntfy.invalid/swordfish'",
        "[[machines]]\nname = 'box'\ncommand = 'connect swordfish'",
        "[alerts.push]\nurl = https://ntfy.invalid/swordfish",
    ] {
        sandbox.config(config);
        let problems = sandbox.view()["problems"].to_string();
        assert!(problems.contains("config.toml:") && !problems.contains("swordfish"), "{config}: {problems}");
    }
    sandbox.config("");
    let refusal = sandbox.fail(&["config", "set", "alerts.push", "https://ntfy.invalid/swordfish"]);
    assert!(refusal.contains("alerts.push") && !refusal.contains("swordfish"), "{refusal}");
}

#[test]
fn no_secret_is_shown_or_kept_wherever_it_comes_from_and_wherever_the_cut_falls() {
    let sandbox = Sandbox::unwatched();
    let agent = sandbox.claude("a", "shop");
    let secrets = [
        "sk-ant-api03-Zq9Zq9Zq9Zq9",
        "ghp_Zq9Zq9Zq9Zq9Zq9Zq9Zq9",
        "curl -H 'authorization: bearer Zq9Zq9Zq9Zq9Zq9'",
        "DB_PASSWORD=Zq9Zq9",
        "deploy --token \\\r\n  Zq9Zq9",
        "mysql -u root \\\n  -pZq9Zq9 db",
        "echo Zq9Zq9 | sudo -S ls",
        "login --token Zq9Zq9",
        "https://me:Zq9Zq9@example.com",
        "-----BEGIN RSA PRIVATE KEY-----\nZq9Zq9Zq9\n-----END RSA PRIVATE KEY-----",
        "eyJZq9Zq9Zq9Zq9.eyJZq9Zq9Zq9Zq9.Zq9Zq9Zq9Zq9",
    ];
    for (secret, padding) in
        secrets.iter().flat_map(|secret| [0, 45, 66, 385].map(|padding| (secret, padding)))
    {
        let text = format!("{} {secret} end", "w".repeat(padding));
        agent.prompt(&text).log(json!({"type": "ai-title", "aiTitle": text}));
        agent.hook(
            "PostToolUse",
            json!({"tool_name": "TodoWrite", "tool_input": {"todos": [{"content": text}]}}),
        );
        agent.hook("SubagentStart", json!({"agent_id": "c", "agent_type": text})).ask_to_run_as("t", &text);
        let spool = std::fs::read_dir(sandbox.state("spool")).unwrap();
        let spooled: String =
            spool.map(|record| std::fs::read_to_string(record.unwrap().path()).unwrap()).collect();
        let view = sandbox.view();
        assert_eq!(view["counts"]["permission"], 1);
        let everything = format!("{spooled}{view}{}", sandbox.read(".local/state/burgee/state.json"));
        assert!(!everything.contains("Zq9"), "{secret} after {padding}: {everything}");
    }
}

#[test]
fn ordinary_text_is_shown_as_it_was_written() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("a", "shop");
    let prompt = "Make the tests pass: revert 0a1b2c3d4e5f67890a1b2c3d4e5f678901234567";
    let row = agent.prompt(prompt).ask_to_run("docker login ghcr.io\n  cp -p a b").row();
    assert_eq!(row["title"], prompt);
    assert!(row["activity"].as_str().unwrap().ends_with("docker login ghcr.io cp -p a b"), "{row}");
}
