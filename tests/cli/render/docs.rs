//! The docs say what the binary does. `INSTA_UPDATE=always cargo test` rewrites the generated parts.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::harness::Sandbox;

const GENERATED: &str = "<!-- Generated from here on: INSTA_UPDATE=always cargo test render::docs -->\n\n";

fn in_project(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(file)
}

#[track_caller]
fn ends_with_generated(file: &str, generated: &str) {
    let kept = fs::read_to_string(in_project(file)).unwrap_or_default();
    let expected = kept
        .split_once(GENERATED)
        .map_or(generated.into(), |(head, _)| [head, GENERATED, generated].concat());
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return fs::write(in_project(file), expected).unwrap();
    }
    assert!(kept == expected, "{file} is out of date; run INSTA_UPDATE=always cargo test render::docs");
}

#[test]
fn the_reference_page_describes_every_variable_and_helper() {
    let page = Sandbox::new().run(&["template", "vars", "--sample", "typical", "--markdown"]);
    assert_eq!(page.lines().find(|line| line.ends_with("`: ") || line.contains("example:1:")), None);
    ends_with_generated("docs/template-reference.md", &page);
}

/// A list item for each key that takes a value, with its default.
fn keys(prefix: &str, schema: &Value, defaults: &Value, rows: &mut String) {
    let forms = [schema].into_iter().chain(schema["anyOf"].as_array().into_iter().flatten());
    for (name, field) in forms.filter_map(|form| form["properties"].as_object()).flatten() {
        let about =
            field["description"].as_str().unwrap_or_else(|| panic!("{prefix}{name} has no description"));
        let default = defaults.get(name).unwrap_or(&field["default"]);
        let is_empty = default.is_null() || default.is_object() || *default == Value::Array(Vec::new());
        let shown = if is_empty { String::new() } else { format!(" (`{default}`)") };
        if field["properties"].is_null() {
            *rows += &format!("- `{prefix}{name}`{shown}: {}\n", about.replace('\n', " "));
        }
        keys(&format!("{prefix}{name}."), field, default, rows);
        keys(&format!("{prefix}{name}[]."), &field["items"], &Value::Null, rows);
    }
}

#[test]
fn the_schema_and_the_config_page_describe_every_key() {
    let schema = Sandbox::new().run(&["config", "schema"]);
    ends_with_generated("config.schema.json", &schema);
    let mut table = String::new();
    keys("", &serde_json::from_str(&schema).unwrap(), &Value::Null, &mut table);
    ends_with_generated("docs/config.md", &table);
}

/// The names and descriptions that a help text lists under each heading.
fn listed(help: &str) -> Vec<(&str, Vec<(&str, &str)>)> {
    let sections = help.split("\n\n").filter_map(|section| section.split_once(":\n"));
    sections
        .filter(|(heading, _)| !["Options", "Arguments", "Examples"].contains(heading))
        .map(|(heading, lines)| {
            (heading, lines.lines().filter_map(|line| line.trim().split_once("  ")).collect())
        })
        .collect()
}

#[test]
fn the_commands_page_lists_what_help_does() {
    let (sandbox, mut page) = (Sandbox::new(), Vec::new());
    sandbox.write(".koryph/registry.d/.keep", "");
    for (heading, commands) in listed(&sandbox.run(&["--help"])) {
        let mut table = format!("## {heading}\n\n");
        for (names, about) in commands {
            let help = sandbox.run(&[names.split(',').next().unwrap(), "-h"]);
            let inner = listed(&help).into_iter().filter(|list| list.0 == "Commands").flat_map(|list| list.1);
            let inner: Vec<_> = inner.filter(|it| it.0 != "help").map(|it| format!("`{}`", it.0)).collect();
            let inner = if inner.is_empty() { String::new() } else { format!(" ({})", inner.join(", ")) };
            table += &format!("- `{names}`: {}{inner}\n", about.trim());
        }
        page.push(table);
    }
    assert_eq!(page.len(), 5);
    ends_with_generated("docs/commands.md", &page.join("\n"));
}

/// A fence that names a file is a recipe, and a `text NAME` fence is part of that output's preview after it.
#[test]
fn every_recipe_passes_the_check_and_draws_what_its_page_shows() {
    let mut shown = 0;
    for page in ["cookbook", "bars", "config"] {
        let page = fs::read_to_string(in_project(&format!("docs/{page}.md"))).unwrap();
        let mut sandbox = Sandbox::new();
        for (heading, body) in page.split("```").skip(1).step_by(2).filter_map(|fence| fence.split_once('\n'))
        {
            match heading.split_once(' ') {
                Some(("text", name)) => {
                    assert_eq!(sandbox.run(&["template", "check"]), "No faults.\n");
                    sandbox.run(&["config"]);
                    let preview = sandbox.run(&["template", "preview", name, "--sample", "typical"]);
                    // A page has no room for the whole of a fill.
                    let mut parts = body.lines().flat_map(|line| line.split("          "));
                    assert!(parts.all(|part| preview.contains(part)), "{body}\nis not in\n{preview}");
                    (sandbox, shown) = (Sandbox::new(), shown + 1);
                }
                Some((_, file)) => _ = sandbox.write(&format!(".config/burgee/{file}"), body),
                None => {}
            }
        }
    }
    assert!(shown >= 8);
}
