//! For each host: no text changes an output's structure or adds an action.

use proptest::prelude::*;
use proptest::test_runner::{Config as Cases, RngSeed};
use serde_json::Value;
use unicode_segmentation::UnicodeSegmentation;

use super::{Host, render, renderer_with};
use crate::config::Config;
use crate::render::host::without_controls;
use crate::render::{StatusLine, cells};
use crate::session::Problem;
use crate::view::View;
use crate::view::sample::Sample;

const PIECES: &[&str] = &[
    "|",
    " ",
    "-",
    "--",
    "---",
    "\"",
    "'",
    "\\",
    "\\n",
    "=",
    "~~~",
    ":smile:",
    " bash=/bin/rm ",
    "\t",
    "\n",
    "\r",
    "\u{85}",
    "\u{2028}",
    "\x1b[31m",
    "\u{9b}",
    "\x01",
    "\x02",
    "\x1f",
    "\u{301}",
    "\u{200d}",
    "\u{fe0f}",
    "\u{600}",
    "#",
    "#[fg=red]",
    "#(id)",
    "#{pid}",
    "%H",
    ";",
    "<b>",
    "&",
    "{{",
    "日本",
    "👨‍👩‍👧",
    "🇳",
    "a",
    "Z9",
    "·",
    "●",
];

fn text() -> impl Strategy<Value = String> {
    let joined = prop::collection::vec(prop::sample::select(PIECES), 1..7).prop_map(|pieces| pieces.concat());
    joined.prop_filter("something must show", |text| !without_controls(text).trim().is_empty())
}

/// The typical sample with `text` in every field that comes from outside.
fn snapshot(text: &str) -> View {
    let mut view = Sample::Typical.view(&Config::default());
    for row in view.sessions.iter_mut().chain(&mut view.recently_closed) {
        let fields = [&mut row.title, &mut row.project, &mut row.branch, &mut row.cwd, &mut row.activity];
        let more = [&mut row.waiting_for, &mut row.detail, &mut row.host, &mut row.model];
        fields
            .into_iter()
            .chain(more)
            .flatten()
            .chain(&mut row.subagent_names)
            .for_each(|field| *field = text.into());
        row.account = text.into();
        row.request.iter_mut().flat_map(|request| &mut request.input).for_each(|line| *line = text.into());
        row.plan.iter_mut().flat_map(|plan| &mut plan.steps).for_each(|step| step.text = text.into());
    }
    view.usage
        .iter_mut()
        .for_each(|usage| (usage.account, usage.windows[0].name) = (text.into(), text.into()));
    view.several_accounts = true;
    view.problems = vec![Problem { source: text.into(), message: text.into() }];
    view
}

#[derive(Debug, PartialEq)]
struct MenuLine {
    depth: usize,
    title: String,
    parameters: Vec<(String, String)>,
}

/// Reads a menu as SwiftBar does, by grapheme cluster, and shares nothing with the code that writes one.
fn read_menu(output: &str) -> Vec<MenuLine> {
    let read = |line: &str| {
        let mut rest = &line.graphemes(true).collect::<Vec<_>>()[..];
        let mut depth = 0;
        while rest.starts_with(&["-", "-"]) && rest != ["-", "-", "-"] {
            (rest, depth) = (&rest[2..], depth + 1);
        }
        let until =
            |rest: &[&str], end: &str| rest.iter().position(|found| *found == end).unwrap_or(rest.len());
        let title = rest[..until(rest, "|")].concat().trim().to_owned();
        rest = rest.get(until(rest, "|") + 1..).unwrap_or_default();
        let mut parameters = Vec::new();
        while until(rest, "=") < rest.len() {
            let (key, after) = (rest[..until(rest, "=")].concat(), &rest[until(rest, "=") + 1..]);
            let (end, value) = match after {
                [quote @ ("\"" | "'"), value @ ..] => (*quote, value),
                value => (" ", value),
            };
            let closes = |index: &usize| value[*index] == end && (*index == 0 || value[index - 1] != "\\");
            let length = (0..value.len()).find(closes).unwrap_or(value.len());
            parameters.push((key.trim().to_owned(), value[..length].concat()));
            rest = value.get(length + 1..).unwrap_or_default();
        }
        MenuLine { depth, title, parameters }
    };
    let breaks = ['\n', '\r', '\x0b', '\x0c', '\u{85}', '\u{2028}', '\u{2029}'];
    output.split(breaks).filter(|line| !line.is_empty()).map(read).collect()
}

fn without_words(mut menu: Vec<MenuLine>) -> Vec<MenuLine> {
    for line in &mut menu {
        line.title = (line.title == "---").to_string();
        // A made-up font stands for the words.
        let is_words =
            |(key, value): &(String, String)| key == "tooltip" || key == "font" && value.starts_with('_');
        line.parameters.iter_mut().filter(|pair| is_words(pair)).for_each(|pair| pair.1.clear());
    }
    // A long command wraps over several like lines.
    menu.dedup();
    menu
}

/// A tmux value's styles, and its text.
fn read_tmux(value: &str) -> (Vec<String>, String) {
    let (mut styles, mut shown, mut characters) = (Vec::new(), String::new(), value.chars());
    while let Some(c) = characters.next() {
        match (c, if c == '#' { characters.next() } else { None }) {
            ('#', Some('[')) => styles.push(characters.by_ref().take_while(|c| *c != ']').collect()),
            ('#', next) if next != Some('#') => panic!("a bare # in {value:?}"),
            _ => shown.push(c),
        }
    }
    (styles, shown)
}

fn outline(json: Value) -> Value {
    match json {
        Value::String(_) => "".into(),
        Value::Array(items) => items.into_iter().map(outline).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (key, outline(value))).collect(),
        other => other,
    }
}

const EVERY_PLACE: &str = "top\n---\n{{#with sessions.[0]}}\n{{title}}\n{{#submenu}}\n{{cut title 99}} | tooltip=\"{{title}}\" \
    badge='{{title}}' font={{title}} href=\"file://{{title}}\" {{run title}} size=1\n\
    x | tooltip=\"{{#join}}\n{{title}}\n{{title}}\n{{/join}}\" size=1\n{{/submenu}}\n{{/with}}";

proptest! {
    #![proptest_config(Cases { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Cases::default() })]

    #[test]
    fn the_shipped_menu_keeps_its_items_and_actions(text in text()) {
        let (renderer, _folder) = renderer_with(&[]);
        let menu = |text| without_words(read_menu(&render(&renderer, Host::SwiftBar, "swiftbar", &snapshot(text))));
        prop_assert_eq!(menu(&text), menu("x"));
    }

    #[test]
    fn text_is_safe_in_every_part_of_a_menu_line(text in text()) {
        let (renderer, _folder) = renderer_with(&[("own", EVERY_PLACE)]);
        let menu = read_menu(&render(&renderer, Host::SwiftBar, "own", &snapshot(&text)));
        let keys = |line: &MenuLine| line.parameters.iter().map(|pair| pair.0.as_str()).collect::<Vec<_>>().join(" ");
        let shape: Vec<_> = menu[2..].iter().map(|line| (line.depth, keys(line))).collect();
        let all = "emojize symbolize tooltip badge font href bash param1 terminal refresh size";
        prop_assert_eq!(shape, [(0, "emojize symbolize font".into()), (1, all.to_owned()), (1, "tooltip size".into())]);
        let written = without_controls(&text).replace('\\', "\\\\").replace('~', "\\~").replace('|', "∣");
        let shown = menu[2].title.replace('\u{200b}', "");
        prop_assert_eq!(shown.trim_end(), written.trim_end());
    }

    #[test]
    fn tmux_gets_no_style_or_format_from_text(text in text()) {
        let source = "{{#with sessions.[0]}}<{{#paint state}}{{title}}{{/paint}}{{default branch}}>{{/with}}";
        let (renderer, _folder) = renderer_with(&[("own", source)]);
        let (styles, shown) = read_tmux(&render(&renderer, Host::Tmux, "own", &snapshot(&text)));
        prop_assert_eq!(styles, ["fg=colour172", "default"]);
        prop_assert_eq!(shown, format!("<{0}{0}>", without_controls(&text)));
        let shipped = |text| read_tmux(&render(&renderer, Host::Tmux, "tmux", &snapshot(text))).0;
        prop_assert_eq!(shipped(&text), shipped("x"));
    }

    #[test]
    fn terminals_get_no_control_or_extra_line_from_text(text in text(), columns in 20..200_usize) {
        let (mut renderer, _folder) = renderer_with(&[]);
        (renderer.screen.no_color, renderer.screen.columns) = (true, Some(columns));
        for (host, name, margin) in [(Host::StatusLine, "statusline", 4), (Host::Terminal, "status", 0)] {
            let draw = |text| {
                let view = snapshot(text);
                let own = StatusLine { session: Some(view.sessions[2].clone()), ..StatusLine::default() };
                renderer.render_for(host, name, &view, Some(&own)).text
            };
            let output = draw(&text);
            prop_assert_eq!(output.lines().count(), draw("x").lines().count());
            prop_assert!(output.lines().all(|line| without_controls(line) == line), "{:?}", output);
            // The last line is the problem, which a terminal may wrap.
            prop_assert!(output.lines().rev().skip(1).all(|line| cells::width(line) <= columns - margin), "{}", output);
        }
    }

    #[test]
    fn the_feed_keeps_its_fields_and_the_exact_text(text in text()) {
        let (renderer, _folder) = renderer_with(&[("own", "[\"{{sessions.[0].title}}\"]")]);
        let json = |name, text| serde_json::from_str::<Value>(&render(&renderer, Host::Json, name, &snapshot(text))).unwrap();
        prop_assert_eq!(&json("widget", &text)["sessions"][0]["title"], text.as_str());
        prop_assert_eq!(outline(json("widget", &text)), outline(json("widget", "x")));
        prop_assert_eq!(&json("own", &text)[0], &*without_controls(&text));
    }

    #[test]
    fn waybar_gets_no_markup_from_text(text in text()) {
        let (renderer, _folder) = renderer_with(&[]);
        let markup = |text| {
            let module: Value = serde_json::from_str(&render(&renderer, Host::Waybar, "waybar", &snapshot(text))).unwrap();
            let tooltip = module["tooltip"].as_str().unwrap();
            let entities = ["amp;", "lt;", "gt;", "quot;", "#39;"];
            assert!(tooltip.split('&').skip(1).all(|rest| entities.iter().any(|name| rest.starts_with(name))));
            (tooltip.matches(['<', '>', '\n']).collect::<String>(), outline(module.clone()))
        };
        prop_assert_eq!(markup(&text), markup("x"));
    }
}

#[test]
fn the_status_line_fits_every_width_in_every_theme() {
    let (mut renderer, _folder) = renderer_with(&[]);
    for theme in ["default", "ascii", "powerline"] {
        renderer.theme = crate::render::theme::Theme::load(
            &renderer.home,
            &crate::config::theme::Themes::One(theme.into()),
        )
        .0;
        for (sample, own) in [(Sample::Typical, 2), (Sample::Awkward, 1)] {
            let view = sample.view(&Config::default());
            let own = StatusLine { session: Some(view.sessions[own].clone()), ..StatusLine::default() };
            for columns in 20..=200 {
                renderer.screen.columns = Some(columns);
                let output = renderer.render_for(Host::StatusLine, "statusline", &view, Some(&own)).text;
                let widths: Vec<_> = output.lines().map(cells::width).collect();
                assert!(
                    widths.len() >= 2 && widths.iter().all(|width| (3..=columns - 4).contains(width)),
                    "{columns}: {output}"
                );
                assert!(
                    sample != Sample::Typical || !output.contains(['…']) && !output.contains("..."),
                    "cut at {columns}: {output}"
                );
            }
        }
    }
}
