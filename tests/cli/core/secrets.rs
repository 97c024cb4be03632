use serde_json::json;

use crate::harness::Sandbox;

#[test]
fn no_secret_is_shown_or_kept_wherever_it_comes_from_and_wherever_the_cut_falls() {
    let sandbox = Sandbox::new();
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
