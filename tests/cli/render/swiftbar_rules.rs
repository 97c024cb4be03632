//! What a menu must hold to in SwiftBar 2.0 and 2.1. From 2.1 an open menu is patched: an item is kept, and given
//! the new line, if it has the same `Shape` as one in the new output.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::template;
use crate::harness::Sandbox;

const SAMPLES: [&str; 4] = ["empty", "typical", "crowded", "awkward"];

#[derive(Default)]
struct Item {
    line: String,
    title: String,
    parameters: Vec<(String, String)>,
    children: Vec<Item>,
}

/// The title's start, the font, and whether there is a submenu.
type Shape = (String, Option<String>, bool);

impl Item {
    fn get(&self, key: &str) -> Option<&str> {
        self.parameters.iter().rfind(|pair| pair.0 == key).map(|pair| pair.1.as_str())
    }

    fn click(&self) -> Vec<&str> {
        let acts = |key: &str| key.starts_with("param") || key == "bash" || key == "href";
        self.parameters.iter().filter(|pair| acts(&pair.0)).map(|pair| pair.1.as_str()).collect()
    }

    fn shape(&self) -> Shape {
        let first_word = self.title.split(' ').next().unwrap();
        let start = self.title.find(':').map_or(first_word, |colon| &self.title[..=colon]);
        (start.into(), self.get("font").map(Into::into), !self.children.is_empty())
    }

    /// The session that its submenu hides, if it is a session's.
    fn session(&self) -> Option<&str> {
        let mut items = self.children.iter().flat_map(|child| {
            if child.title == "More" { &child.children[..] } else { std::slice::from_ref(child) }
        });
        items.find(|child| child.title == "Hide").and_then(|hide| hide.click().pop())
    }

    fn descendants(&self) -> Vec<&Item> {
        self.children.iter().flat_map(|child| [child].into_iter().chain(child.descendants())).collect()
    }
}

fn menu(sandbox: &Sandbox, sample: Option<&str>, appearance: &str) -> Item {
    let mut command = sandbox.burgee(&["render", "swiftbar"]);
    command.args(sample.map(|sample| format!("--sample={sample}"))).env("OS_APPEARANCE", appearance);
    let text = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(sample.is_some() || !text.contains(".hbs:"), "{text}");
    let mut root = Item::default();
    for line in text.lines().skip(1).filter(|line| !line.bytes().all(|byte| byte == b'-')) {
        let body = line.trim_start_matches("--");
        let (title, mut rest) = body.split_once('|').unwrap_or((body, ""));
        let mut item = Item { line: line.into(), title: title.trim().into(), ..Item::default() };
        while let Some((key, value)) = rest.split_once('=') {
            let (value, end) = value.strip_prefix('"').map_or((value, ' '), |quoted| (quoted, '"'));
            let (value, after) = value.split_once(end).unwrap_or((value, ""));
            item.parameters.push((key.trim().into(), value.into()));
            rest = after;
        }
        let depth = (line.len() - body.len()) / 2;
        (0..depth).fold(&mut root, |parent, _| parent.children.last_mut().unwrap()).children.push(item);
    }
    root
}

/// Sessions that look alike, as their states and figures change.
fn alike_over_time(sandbox: &Sandbox) -> Vec<Item> {
    let agents = ["first", "second"].map(|id| sandbox.claude(id, "shop"));
    let [first, second] = &agents;
    let changes: [&dyn Fn(); 6] = [
        &|| agents.iter().for_each(|agent| _ = agent.prompt("go")),
        &|| _ = first.ask_to_run("ls").becomes("permission"),
        &|| _ = second.ask_to_run("ls").becomes("permission"),
        &|| _ = first.finish_running("ls").stop().becomes("done"),
        &|| _ = second.statusline(json!({"cost": {"total_cost_usd": 11.35}})),
        &|| _ = sandbox.run(&["alerts", "remind", "permission", "1h"]),
    ];
    let after = |change: &dyn Fn()| {
        change();
        menu(sandbox, None, "Dark")
    };
    changes.map(after).into()
}

/// Any item of any of these menus may be patched into any other of its shape.
fn assert_patching_is_harmless(menus: &[Item]) {
    let mut seen: HashMap<Shape, &Item> = HashMap::new();
    for item in menus.iter().flat_map(Item::descendants) {
        let other = *seen.entry(item.shape()).or_insert(item);
        assert_eq!(item.click(), other.click(), "a click would change its meaning");
        assert_eq!(item.session(), other.session(), "an open submenu would become another session's");
        if !item.children.is_empty() {
            let [new, old] = [item, other].map(|item| item.line.trim_start_matches("--"));
            assert_eq!(new, old, "a submenu would go dead");
        }
    }
}

#[test]
fn every_menu_keeps_swiftbars_rules() {
    let sandbox = Sandbox::new();
    template(&sandbox, "swiftbar/extra", "{{> swiftbar/more-settings}}");
    let feed: Value = serde_json::from_str(&sandbox.run(&["render", "widget"])).unwrap();
    let color = |role: &str| feed["colors"][role]["dark"].as_str();
    let mut menus = alike_over_time(&sandbox);
    for grouping in ["state", "folder"] {
        sandbox.run(&["folder", "group", grouping]);
        for sample in SAMPLES {
            let [light, dark] = ["Light", "Dark"].map(|appearance| menu(&sandbox, Some(sample), appearance));
            for (light, dark) in light.descendants().into_iter().zip(dark.descendants()) {
                let Some(shade) = dark.get("color") else { continue };
                assert!(!shade.contains(',') && light.get("color") != Some(shade), "{}", dark.line);
                assert_eq!(dark.get("sfimage"), None, "hovering loses a coloured row's icon: {}", dark.line);
            }
            for row in dark.children.iter().filter(|row| row.get("color").is_some()) {
                let is_urgent = ["permission", "question", "error", "warn", "high"]
                    .map(color)
                    .contains(&row.get("color"));
                let is_folders_heading = grouping == "folder" && row.click().is_empty();
                assert!(is_urgent || is_folders_heading, "needlessly coloured: {}", row.line);
            }
            menus.push(dark);
        }
    }
    for parent in menus.iter().flat_map(Item::descendants).filter(|item| !item.children.is_empty()) {
        let is_plain = parent.click().is_empty() && parent.get("color").or(parent.get("refresh")).is_none();
        assert!(is_plain, "its submenu may not open: {}", parent.line);
    }
    assert_patching_is_harmless(&menus);
}

#[test]
fn a_menu_ejected_from_the_first_release_is_patched_harmlessly_too() {
    let sandbox = Sandbox::new();
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/release/templates/swiftbar");
    for file in std::fs::read_dir(released).unwrap().map(|entry| entry.unwrap().path()) {
        let name = format!("swiftbar/{}", file.file_stem().unwrap().display());
        template(&sandbox, &name, std::fs::read(&file).unwrap());
    }
    assert_patching_is_harmless(&alike_over_time(&sandbox));
}

#[test]
fn a_session_takes_few_lines() {
    let sandbox = Sandbox::new();
    let lines = || sandbox.run(&["render", "swiftbar"]).lines().count();
    assert!(lines() <= 25, "{}", lines());
    let agents: Vec<_> = (0..9).map(|n| sandbox.claude(&format!("s{n}"), &format!("project{n}"))).collect();
    for agent in &agents {
        agent.prompt("go").statusline(json!({"model": {"display_name": "Opus"}}));
    }
    assert!(lines() <= 140, "{}", lines());
}
