use serde_json::json;

use super::{column, recorder, runs};
use crate::harness::Sandbox;

#[test]
fn the_first_stored_formats_open_whole() {
    let sandbox = Sandbox::new();
    for name in ["tidy", "kept", "launches", "jumps"] {
        let fixture = format!("{}/tests/fixtures/v1/{name}.json", env!("CARGO_MANIFEST_DIR"));
        sandbox.write(&format!(".local/state/burgee/{name}.json"), std::fs::read(fixture).unwrap());
    }
    let agents = ["loose", "ruled"].map(|id| sandbox.claude(id, "blog"));
    agents.iter().for_each(|agent| _ = agent.ask_to_run("ls"));
    let view = sandbox.view();
    assert_eq!(column(&view["folders"], "name"), ["Work", "Blog"]);
    assert_eq!(column(&view["folders"], "color"), ["purple", "lime"]);
    assert_eq!(column(&view["folders"][0]["sessions"], "title"), ["Conversation 2", "The login fix"]);
    assert_eq!(column(&view["folders"][1]["sessions"], "id"), ["ruled"]);
    assert_eq!((&view["hidden"], &view["projects"][0]["pinned"]), (&json!(1), &json!(true)));

    recorder(&sandbox, "claude", "echo $CLAUDE_CONFIG_DIR");
    assert_eq!(sandbox.run(&["resume", "--here", "kept-2"]), "/home/dev/.claude-work\n");
    assert_eq!(runs(&sandbox, "claude", 1), ["--resume|kept-2"]);
    assert!(sandbox.fail(&["jump"]).contains("has not said which terminal"));
    sandbox.run(&["folder", "add", "Next"]);
    let view = sandbox.view();
    assert_eq!((&view["folders"][2]["id"], &view["problems"]), (&json!("folder-5"), &json!([])));
}
