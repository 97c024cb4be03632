//! Shows in a terminal what another host would draw.

use super::cells;
use super::style::Style;
use super::swiftbar::Item;
use super::theme::Color;
use crate::config::outputs::Host;

const RULE: &str = "────────────────────────";
/// The shipped widget's width in cells, and a cell's in pixels.
const CONKY_SIZE: (usize, usize) = (50, 9);

pub fn draw(host: Host, output: &str, colored: bool) -> String {
    let drawn = match host {
        Host::SwiftBar => menu(output),
        Host::Tmux => tmux(output) + "\n",
        Host::Json | Host::Waybar => serde_json::from_str(output)
            .map_or(output.into(), |json: serde_json::Value| format!("{json:#}\n")),
        Host::Conky => output.lines().map(conky).collect(),
        Host::Plain | Host::Terminal | Host::StatusLine | Host::Html => output.into(),
    };
    if colored { drawn } else { cells::without_escapes(&drawn) }
}

fn paint(text: &str, style: Style) -> String {
    style.apply(text, Style::default(), Host::Terminal)
}

fn faint(text: &str) -> String {
    paint(text, Style { color: Color::parse("244"), ..Style::default() })
}

fn menu(output: &str) -> String {
    let (bar, body) = output.split_once("\n---\n").unwrap_or((output, ""));
    let mut tree: String = bar.lines().map(|line| label(&Item::read(line)) + "\n").collect();
    let items: Vec<_> = body.lines().map(Item::read).collect();
    // For each level above the item, whether more follows at that level.
    let mut continues = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let sibling = items[index + 1..].iter().find(|later| later.depth <= item.depth);
        let more = sibling.is_some_and(|later| later.depth == item.depth);
        continues.resize(item.depth, false);
        let trunk: String = continues.iter().map(|more| if *more { "│  " } else { "   " }).collect();
        let branch = if more { "├─" } else { "└─" };
        tree += &match item.title {
            Some(_) => format!("{} {}\n", faint(&(trunk + branch)), label(item)),
            None => faint(&(trunk + branch + RULE)) + "\n",
        };
        continues.push(more);
    }
    tree
}

fn label(item: &Item) -> String {
    // A pair is for light and for dark menus; between them lies a shade that reads in any terminal.
    let shades: Vec<_> = item.get("color").unwrap_or_default().split(',').filter_map(Color::parse).collect();
    let middle =
        |(light, dark): (&Color, &Color)| [0, 1, 2].map(|part| light.light[part].midpoint(dark.dark[part]));
    let color =
        shades.first().zip(shades.last()).and_then(|pair| Color::parse(&super::theme::hex(middle(pair))));
    let tick = if item.get("checked") == Some("true") { "✓ " } else { "" };
    let title = format!("{tick}{}", item.title.as_deref().unwrap_or_default());
    let arguments = item.parameters.iter().filter(|pair| pair.0.starts_with("param")).map(|pair| pair.1);
    let program = item.get("bash").or(item.get("shell")).and_then(|path| path.rsplit('/').next());
    let click: Vec<_> = item
        .get("href")
        .into_iter()
        .chain(program)
        .chain(arguments)
        .map(|word| cells::cut(word, 24, "…"))
        .collect();
    let click = if click.is_empty() { String::new() } else { faint(&format!("  → {}", click.join(" "))) };
    paint(&title, Style { color, ..Style::default() }) + &click
}

fn tmux(mut value: &str) -> String {
    let (mut drawn, mut style) = (String::new(), Style::default());
    while let Some((text, rest)) = value.split_once('#') {
        drawn += &paint(text, style);
        let Some((attributes, rest)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
            drawn += &paint("#", style);
            value = rest.strip_prefix('#').unwrap_or(rest);
            continue;
        };
        for attribute in attributes.split([',', ' ']) {
            match attribute.split_once('=').unwrap_or((attribute, "")) {
                ("default", _) => style = Style::default(),
                ("fg", color) => style.color = Color::parse(color),
                ("bg", color) => style.fill = Color::parse(color),
                ("bold", _) => style.bold = true,
                ("nobold" | "none", _) => style.bold = false,
                _ => {}
            }
        }
        value = rest;
    }
    drawn + &paint(value, style)
}

/// Of Conky's variables, those that colour or place text.
fn conky(mut line: &str) -> String {
    let (mut left, mut drawn, mut style) = (None, String::new(), Style::default());
    while !line.is_empty() {
        let (text, rest) = line.split_at(line.find('$').unwrap_or(line.len()));
        drawn += &paint(&text.replace("\\#", "#"), style);
        let Some((variable, rest)) = rest.strip_prefix("${").and_then(|rest| rest.split_once('}')) else {
            drawn += &paint(&rest[..rest.len().min(1)], style);
            line = rest.strip_prefix("$$").or(rest.get(1..)).unwrap_or_default();
            continue;
        };
        match variable.split_once(' ').unwrap_or((variable, "")) {
            // Conky's window is dark, and a terminal may not be.
            ("color", color) => {
                style.color = Color::parse(color).filter(|it| it.dark.iter().any(|part| *part < 208))
            }
            ("goto", x) => {
                drawn += &cells::padding(&drawn, x.parse::<usize>().unwrap_or(0).min(999) / CONKY_SIZE.1)
            }
            ("alignr", _) => left = Some(std::mem::take(&mut drawn) + " "),
            ("hr", _) => drawn += &faint(&"─".repeat(CONKY_SIZE.0)),
            _ => {}
        }
        line = rest;
    }
    let padded = |left: String| left.clone() + &cells::padding(&(left + &drawn), CONKY_SIZE.0);
    left.map(padded).unwrap_or_default() + &drawn + "\n"
}
