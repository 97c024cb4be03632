mod config;
mod customize;
mod docs;
mod files;
mod looks;
mod menu;
mod recipes;
mod snapshots;
mod statusline;
mod swiftbar_rules;
mod templates;
mod tmux;

use crate::harness::Sandbox;

fn template(sandbox: &Sandbox, name: &str, source: impl AsRef<[u8]>) {
    sandbox.write(&format!(".config/burgee/templates/{name}.hbs"), source);
}

#[track_caller]
fn typical(sandbox: &Sandbox, name: &str) -> String {
    sandbox.run(&["render", name, "--sample", "typical"])
}

fn problems(sandbox: &Sandbox) -> Vec<String> {
    let view = sandbox.view();
    view["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["message"].as_str().unwrap().into())
        .collect()
}

fn uncolored(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    parts.next().into_iter().chain(parts.map(|part| part.split_once('m').unwrap().1)).collect()
}
