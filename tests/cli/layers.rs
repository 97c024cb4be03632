//! The rules of the layout, checked on the source's text.

use std::fs;
use std::path::{Path, PathBuf};

use crate::circles::circles;

/// A folder may import only later ones.
const LAYERS: [&str; 14] = [
    "cli", "install", "watcher", "actions", "render", "engine", "view", "remote", "agents", "tools", "store",
    "config", "system", "session",
];

/// Signs of I/O, or of the clock.
const IMPURE: [&str; 18] = [
    "std::fs",
    "std::env",
    "std::io",
    "std::process",
    "std::thread",
    "std::net",
    "std::time",
    "system::clock",
    "system::file",
    "::now(",
    "::load(",
    ".save(",
    "log::",
    ".exists(",
    ".is_dir(",
    ".is_file(",
    ".metadata(",
    ".canonicalize(",
];

/// Made-up sessions, and config keys that were released with an agent's name in them.
const MAY_NAME_AGENTS: [&str; 4] = ["agents/mod.rs", "view/sample", "cli/demo/", "config/"];

fn source_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Each file's path under `src/`, and its code without comments or tests.
fn sources(dir: &Path) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
        if path.file_stem().unwrap() == "tests" {
            continue;
        }
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
            found.push((path.strip_prefix(source_dir()).unwrap().display().to_string(), code.join("\n")));
        }
    }
    found
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The top-level names that follow `crate::`, or enough `super::` to leave the folder.
fn imports(path: &str, code: &str) -> Vec<String> {
    let depth = path.trim_end_matches("/mod.rs").split('/').count();
    let code = code.replace(&"super::".repeat(depth), "crate::");
    let first_word = |text: &str| text.trim_start().split(|c| !is_word(c)).next().unwrap().to_owned();
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let Some(group) = rest.strip_prefix('{') else {
            names.push(first_word(rest));
            continue;
        };
        names.push(first_word(group));
        let mut depth = 0;
        for (at, c) in group.char_indices() {
            match c {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => names.push(first_word(&group[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

fn breaches(path: &str, code: &str, agents: &[String]) -> Vec<String> {
    let Some((folder, _)) = path.split_once('/').filter(|(folder, _)| *folder != "bin") else {
        return Vec::new();
    };
    let layer = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    let Some(own) = layer(folder) else { return vec![format!("{folder}/ is in no layer")] };

    let upward = imports(path, code)
        .into_iter()
        .filter(|name| name != folder && layer(name).is_none_or(|at| at <= own));
    let mut found: Vec<_> = upward.map(|name| format!("{path} imports {name}")).collect();
    if ["session", "view"].contains(&folder) {
        found.extend(
            IMPURE.iter().filter(|sign| code.contains(*sign)).map(|sign| format!("{path} uses {sign}")),
        );
    }
    // A serde name is part of a released format.
    let code: String =
        code.lines().filter(|line| !line.contains("serde(rename = ")).flat_map(|line| [line, "\n"]).collect();
    let code = code.to_lowercase();
    let words: Vec<_> = code.split(|c: char| !c.is_alphanumeric()).collect();
    for agent in agents.iter().filter(|_| !MAY_NAME_AGENTS.iter().any(|allowed| path.starts_with(allowed))) {
        if words.contains(&agent.as_str()) && !path.starts_with(&format!("agents/{agent}/")) {
            found.push(format!("{path} names {agent}"));
        }
    }
    for library in
        ["reqwest::", "keyring::", "ksni::", "zbus::"].iter().filter(|library| code.contains(*library))
    {
        found.push(format!("{path} uses {library}, which only a program in bin/ may"));
    }
    found
}

#[test]
fn imports_point_down_the_core_is_pure_and_agents_keep_to_their_folders() {
    let files = sources(&source_dir());
    let agents = files.iter().filter(|(_, code)| code.contains("impl Agent for"));
    let agents: Vec<_> = agents.filter_map(|(path, _)| Some(path.split('/').nth(1)?.to_owned())).collect();
    assert!(files.len() > 100 && agents.len() >= 7);
    let found: Vec<_> = files.iter().flat_map(|(path, code)| breaches(path, code, &agents)).collect();
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn each_kind_of_breach_is_caught() {
    let count = |path, code| breaches(path, code, &["codex".into()]).len();
    for (path, code) in [
        ("store/a.rs", "use crate::watcher::run;"),
        ("store/a.rs", "use crate::{session::{Key, Board}, view};"),
        ("store/a.rs", "super::super::cli::print()"),
        ("render/a.rs", "use crate::actions;"),
        ("view/a.rs", "Arrangement::load(home)"),
        ("session/a.rs", "use std::fs;"),
        ("actions/a.rs", "agent == \"codex\""),
        ("agents/other/a.rs", "env::var(\"CODEX_HOME\")"),
        ("watcher/a.rs", "reqwest::get(url)"),
        ("new/a.rs", ""),
    ] {
        assert_eq!(count(path, code), 1, "{path}: {code}");
    }
    assert_eq!(count("agents/codex/a.rs", "use crate::{session, store}; \"codex\""), 0);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let found = circles(&sources(&source_dir()));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_is_found_however_it_is_spelled() {
    let count = |root: &str, one: &str, two: &str| {
        let files = [("lib.rs", "mod a;"), ("a/mod.rs", root), ("a/one.rs", one), ("a/two.rs", two)];
        circles(&files.map(|(file, code)| (file.into(), code.into()))).len()
    };
    let uses_one = "use super::one::One;";
    assert_eq!(count("", "use super::two::Two;", uses_one), 1);
    assert_eq!(count("", "use crate::{a::{two as other}}; fn f() { other::g() }", uses_one), 1);
    assert_eq!(count("pub use two::Two;", "fn f(_: super::Two) {}", uses_one), 1);
    assert_eq!(count("const NAME: u8 = two::N;", "use super::NAME;", uses_one), 1);
    assert_eq!(count("pub use two::Two; const NAME: u8 = 0;", "use super::NAME;", uses_one), 0);
    assert_eq!(count("", r#"const S: &str = "super::two::Two";"#, uses_one), 0);
}
