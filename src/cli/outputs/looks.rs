//! `burgee template looks` and `apply`: whole looks, each a shipped template that takes another's place.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};

use super::render::{last_input, look, some_status_line, template_name};
use crate::config::outputs::Host;
use crate::config::suggest;
use crate::render::fault::MAX_BYTES;
use crate::render::library::SHIPPED;
use crate::render::{Renderer, cells, preview};
use crate::system::screen::Screen;
use crate::system::{Home, atomic, file};
use crate::view::sample::Sample;

/// Each look's name, and the template that it replaces.
const LOOKS: [(&str, &str); 6] = [
    ("menu-compact", "swiftbar/row"),
    ("tmux-pills", "tmux"),
    ("statusline-minimal", "statusline"),
    ("statusline-two-line", "statusline"),
    ("card-compact", "card"),
    ("card-large", "card"),
];
const GAP: usize = 4;
const USUAL_COLUMNS: usize = 120;

fn source(name: &str) -> Option<&'static str> {
    SHIPPED
        .iter()
        .find(|shipped| shipped.name.strip_prefix("looks/") == Some(name))
        .map(|shipped| shipped.source)
}

/// Each output as it is now, beside how each look would draw it.
pub fn preview(home: &Home, sample: Option<Sample>) -> Result<String> {
    let (mut config, mut view) = look(home, sample);
    let mut page = String::new();
    if sample.is_none() && view.counts.total == 0 {
        (config, view) = look(home, Some(Sample::Typical));
        page += "You have no sessions, so these are made up.\n\n";
    }
    let columns = Screen::of_process().columns.unwrap_or(USUAL_COLUMNS);
    let status_line = some_status_line(&view, last_input(home));
    for looks in LOOKS.chunk_by(|a, b| a.1 == b.1) {
        let replaced = looks[0].1;
        let output = replaced.split('/').next().unwrap_or(replaced);
        if Host::of(output) == Host::Html {
            let hint = |(name, _): &(&str, &str)| {
                format!("{name}: see it with `burgee template preview looks/{name}`\n")
            };
            page.extend(looks.iter().map(hint).chain(["\n".into()]));
            continue;
        }
        let mut panels = Vec::new();
        for name in [None].into_iter().chain(looks.iter().map(|(name, _)| Some(*name))) {
            let mut renderer = Renderer::new(home, &config);
            let file = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
            if let Some(source) = name.and_then(source) {
                std::fs::write(&file, source)?;
                renderer.substitute(replaced, file.path());
            }
            let host = renderer.host_of(output);
            let text = renderer.render_for(host, output, &view, Some(&status_line)).text;
            let text = if host == Host::SwiftBar { top_level(&text) } else { text };
            let title = name.map_or(format!("{output}, now"), Into::into);
            let drawn = preview::draw(host, &text, renderer.colors_terminal());
            let lines = drawn.lines().map(|line| line.trim_end().to_owned());
            panels.push([title.clone(), "─".repeat(title.len())].into_iter().chain(lines).collect());
        }
        page += &side_by_side(&panels, columns);
    }
    Ok(page + "`burgee template apply NAME` uses one, and `--undo` takes it back.\n")
}

/// A menu without its submenus and clicks, so that two fit side by side.
fn top_level(menu: &str) -> String {
    let lines = menu.lines().filter(|line| !line.starts_with("--") || *line == "---");
    lines
        .map(|line| line.split_once(" bash=").map_or(line, |(shown, _)| shown))
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// As many panels across as fit.
fn side_by_side(mut panels: &[Vec<String>], columns: usize) -> String {
    let width = |panel: &Vec<String>| panel.iter().map(|line| cells::width(line)).max().unwrap_or(0) + GAP;
    let mut page = String::new();
    while !panels.is_empty() {
        let fits = |count: &usize| panels[..*count].iter().map(width).sum::<usize>() <= columns + GAP;
        let (across, rest) = panels.split_at((2..=panels.len()).rfind(fits).unwrap_or(1));
        for index in 0..across.iter().map(Vec::len).max().unwrap_or(0) {
            let cell = |panel: &Vec<String>| {
                let line = panel.get(index).map_or("", String::as_str);
                format!("{line}{}", cells::padding(line, width(panel)))
            };
            _ = writeln!(page, "{}", across.iter().map(cell).collect::<String>().trim_end());
        }
        page.push('\n');
        panels = rest;
    }
    page
}

/// Copies a look to the user's templates, or takes it away again. A file that they have edited needs `force`.
pub fn apply(home: &Home, typed: &str, force: bool, undo: bool) -> Result<String> {
    let typed = template_name(typed);
    let found = LOOKS.iter().find(|(name, _)| *name == typed.trim_start_matches("looks/"));
    let (name, replaced) =
        found.with_context(|| suggest::unknown("look", &typed, LOOKS.map(|(name, _)| name)))?;
    let path = home.templates().join(format!("{replaced}.hbs"));
    let present = file::read_users(&path, MAX_BYTES)?;
    let is_shipped = |text: &String| SHIPPED.iter().any(|shipped| shipped.source == text);
    ensure!(
        force || present.as_ref().is_none_or(is_shipped),
        "{} is your own work; move it away, or pass --force to lose it",
        path.display()
    );
    if !undo {
        atomic::replace_durably(&file::resolve(&path), source(name).unwrap_or_default().as_bytes())?;
        return Ok(format!("{name} is in use, as {}, which you can edit.\n", path.display()));
    }
    ensure!(
        force || present.as_deref() == source(name),
        "{name} is not in use; `burgee template list` shows what is"
    );
    std::fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
    Ok(format!("{replaced} is the shipped one again.\n"))
}
