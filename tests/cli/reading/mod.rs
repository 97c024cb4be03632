//! What a session said, which one it is, and what it asks to do.

mod inbox;
mod names;
mod picker;
mod replies;
mod show;

use serde_json::{Value, json};

use crate::alerts::answers::{Hook, answering, request};
use crate::harness::{Agent, Sandbox, wait_for, wait_until};

const REPLY: &str = "I added **coupons** to `cart.go`.\n\n3 tests FAIL, shall I mock it?";
const QUESTION: &str = "3 tests FAIL, shall I mock it?";

fn finish(agent: &Agent, title: &str, reply: &str) -> Value {
    agent.prompt(title).hook("Stop", json!({"last_assistant_message": reply})).becomes("done")
}

fn write_go(agent: &Agent, lines: usize) -> Hook {
    let content: String = (1..=lines).map(|line| format!("\tstep({line})\n")).collect();
    Hook::start(agent, "Write", json!({"file_path": "/src/shop/cart.go", "content": content}))
}
