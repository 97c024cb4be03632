mod demo;
mod details;
mod faults;
mod figures;
mod formats;
mod git;
mod hook;
mod recordings;
mod registry;
mod secrets;
mod sequences;
mod shared_home;
mod states;
mod tmux;
mod transcripts;
mod watcher;

use serde_json::{Value, json};

/// A transcript's line for a typed prompt.
fn typed(text: &str) -> Value {
    json!({"type": "user", "turnOrigin": "human", "message": {"content": text}})
}

/// A transcript's line for one block of a reply.
fn reply(block: Value, input_tokens: u64) -> Value {
    let usage = json!({"input_tokens": input_tokens, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 100, "output_tokens": 7});
    json!({"type": "assistant", "message": {"id": "m", "model": "claude-opus-5-6", "content": [block], "usage": usage}})
}

fn tool_use(id: &str, name: &str, input: Value) -> Value {
    reply(json!({"type": "tool_use", "id": id, "name": name, "input": input}), 1)
}

fn turn_ended() -> Value {
    json!({"type": "system", "subtype": "turn_duration"})
}
