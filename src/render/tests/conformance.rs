//! What Handlebars.js accepts gives the same text here.

use std::collections::BTreeMap;
use std::process::Command;

use serde::Deserialize;
use serde_json::json;

use super::{Host, renderer_with};
use crate::render::eval::Run;
use crate::render::library::{SHIPPED, Template};
use crate::render::parse::parse;
use crate::render::to_value::to_value;

#[derive(Deserialize)]
struct Case {
    template: String,
    partials: BTreeMap<String, String>,
    data: serde_json::Value,
    expected: String,
}

fn draw(source: &str, partials: &[(&str, &str)], data: &serde_json::Value) -> String {
    let ((renderer, _folder), template) = (renderer_with(partials), Template::example(source));
    let stage = renderer.stage(Host::Plain, 0, renderer.screen);
    Run::render(&stage, &[], &template, to_value(data)).unwrap_or_else(|failure| failure.fault.to_string())
}

#[test]
#[ignore = "needs Node, and handlebars from npm in target/handlebars"]
fn generated_templates_give_what_handlebars_js_gives() {
    let root = env!("CARGO_MANIFEST_DIR");
    let output = Command::new("node")
        .args([&format!("{root}/tests/handlebars/generate.js"), "1", "1000"])
        .env("NODE_PATH", format!("{root}/target/handlebars/node_modules"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let cases: Vec<Case> = serde_json::from_slice(&output.stdout).unwrap();
    let difference = |Case { template, partials, data, expected }: &Case| {
        let partials: Vec<_> =
            partials.iter().map(|(name, source)| (name.as_str(), source.as_str())).collect();
        let drawn = draw(template, &partials, data);
        (drawn != *expected)
            .then(|| format!("{template:?}\n  with {partials:?}\n  want {expected:?}\n  got  {drawn:?}"))
    };
    let mut differences: Vec<_> = cases.iter().filter_map(difference).collect();
    differences.sort_by_key(String::len);
    assert!(!cases.is_empty());
    assert!(
        differences.is_empty(),
        "{} of {} differ:\n{}",
        differences.len(),
        cases.len(),
        differences.join("\n")
    );
}

#[test]
fn the_documented_differences() {
    let partials = [("bare", "a"), ("ended", "b\n"), ("rows", "{{#each rows}}{{word}}{{/each}}")];
    let data = json!({"rows": [{"word": "own"}, {"word": null}, {}], "none": [], "face": "🙂"});
    for (source, expected) in [
        ("{{> bare}}\n{{> bare}}\n({{> ended}})", "a\na\n(b)"),
        ("{{> rows word=\"given\"}}", "owngiven"),
        (
            "{{#with (len none)}}{{this}}{{else}}none{{/with}} {{#with none.length}}{{this}}{{/with}}",
            "none 0",
        ),
        (r#"{{#each [1, "a"]}}{{this}} {{/each}}{{concat "\u00e9\d\""}}"#, "1 a é\\d\""),
        ("{{face.length}}\r\n", "1\n"),
    ] {
        assert_eq!(draw(source, &partials, &data), expected, "{source}");
    }
}

#[test]
fn every_shipped_template_parses() {
    for shipped in SHIPPED {
        assert_eq!(parse(shipped.source).err(), None, "{}", shipped.name);
    }
}

#[test]
fn a_fault_in_any_part_of_a_template_is_placed_within_it() {
    let source = r#"é{{~#each (a "é\u00e9" [1, 2] b.[é]) k='é' as |é i|~}}\{{é}}{{else if ../é}}{{!--é--}}
        {{{{raw}}}}é{{{{/raw}}}}{{#> é}}{{{@é}}}{{/é}}{{^}}{{/each}}"#;
    assert!(parse(source).is_ok());
    let ends: Vec<_> = source.char_indices().map(|(end, _)| end).collect();
    for (index, start) in ends.iter().enumerate() {
        for end in &ends[index..] {
            let line = parse(&[&source[..*start], &source[*end..]].concat()).err().map_or(1, |(at, _)| at.0);
            assert!(line <= 2);
        }
    }
}
