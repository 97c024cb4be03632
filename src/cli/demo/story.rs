//! What the made-up agents do.

use anyhow::Result;
use serde_json::{Value, json};

use super::actors::{API, DOCS, SHOP, WEB};
use super::stage::Stage;

pub struct Scene {
    pub caption: &'static str,
    pub play: fn(&Stage) -> Result<()>,
}

pub const SCENES: [Scene; 5] = [
    Scene { caption: "Four agents are at work.", play: begin },
    Scene { caption: "One stops to ask. The others' status lines say so too.", play: ask },
    Scene { caption: "Another finishes, and a third hits a limit.", play: finish_and_fail },
    Scene { caption: "You approve the command, and retry the failed turn.", play: approve },
    Scene { caption: "All done. Nothing needs you.", play: end },
];

fn tests() -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": "cargo test --workspace"}})
}

fn begin(stage: &Stage) -> Result<()> {
    for (actor, prompt, call) in [
        (
            &API,
            "Fix the login test",
            json!({"tool_name": "Edit", "tool_input": {"file_path": "src/auth.rs"}}),
        ),
        (
            &DOCS,
            "Rewrite the install guide",
            json!({"tool_name": "Read", "tool_input": {"file_path": "install.md"}}),
        ),
        (
            &SHOP,
            "Speed up checkout",
            json!({"tool_name": "Bash", "tool_input": {"command": "npm run bench"}}),
        ),
        (&WEB, "Add a dark mode", json!({"tool_name": "Grep", "tool_input": {"pattern": "background"}})),
    ] {
        stage.hook(actor, "UserPromptSubmit", json!({"prompt": prompt}))?;
        stage.hook(actor, "PreToolUse", call)?;
    }
    plan(stage, 1)
}

fn ask(stage: &Stage) -> Result<()> {
    stage.hook(&API, "PostToolBatch", json!({}))?;
    stage.hook(&API, "PreToolUse", tests())?;
    stage.hook(&API, "PermissionRequest", tests())
}

fn finish_and_fail(stage: &Stage) -> Result<()> {
    stage.hook(
        &SHOP,
        "Stop",
        json!({"last_assistant_message": "Checkout is twice as fast. Shall I open a pull request?"}),
    )?;
    stage.hook(&DOCS, "StopFailure", json!({"error": "rate_limit"}))?;
    plan(stage, 2)
}

fn approve(stage: &Stage) -> Result<()> {
    stage.hook(&API, "PostToolUse", tests())?;
    stage.hook(&DOCS, "UserPromptSubmit", json!({"prompt": "Rewrite the install guide"}))
}

fn end(stage: &Stage) -> Result<()> {
    plan(stage, 3)?;
    [API, DOCS, WEB].iter().try_for_each(|actor| stage.hook(actor, "Stop", json!({})))
}

fn plan(stage: &Stage, done: usize) -> Result<()> {
    let steps = ["Find the colours", "Add the palette", "Add the switch"].into_iter().enumerate();
    let todo = |(index, step)| json!({"content": step, "status": if index < done { "completed" } else { "pending" }});
    let todos: Vec<_> = steps.map(todo).collect();
    stage.hook(&WEB, "PostToolUse", json!({"tool_name": "TodoWrite", "tool_input": {"todos": todos}}))
}
