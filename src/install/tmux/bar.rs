//! The counts and the window marks in the status bar.
//!
//! They go in `status-format`, which lays out the whole bar. Themes set only the parts that it names, so it
//! does not matter whether a theme loads before burgee, after it, or again.

use anyhow::Result;

use super::settings::Settings;

pub const COUNTS: &str = "#{E:@burgee-counts}";
const WINDOW_FORMATS: [(&str, &str); 2] =
    [("window-status-format", "@burgee-mark"), ("window-status-current-format", "@burgee-current-mark")];
/// A narrower client gets `@burgee_short`, which leaves room for the windows.
const FULL_COUNTS_FROM: usize = 120;
/// As many lines as a status bar can have.
const LINES: usize = 5;

const SIDES: [&str; 2] = ["status-left", "status-right"];
const PLACEHOLDER: &str = "#{burgee}";
const VALUE: &str = "#{@burgee}";
const ROOM_FOR_COUNTS: usize = 60;

pub fn add(settings: &Settings) -> Result<()> {
    fill_placeholders(settings)?;
    settings.set(
        "@burgee-counts",
        &counts_format(if settings.has_user_ranges() { "user|burgee" } else { "right" }),
    )?;
    for (window_format, name) in WINDOW_FORMATS {
        settings.set(name, &mark_format(window_format))?;
    }
    let before = lines(settings)?;
    let mut after: Vec<_> = before.iter().map(|line| without_burgee(line)).collect();
    let has = |name: &str| after.iter().position(|line| line.contains(name));
    let (has_marks, has_counts) =
        (has("@burgee_window").or(has("@burgee_pane")), has(VALUE).or(has("@burgee_short")));
    let main = has("status-right").or(has("window-status-format")).or(has("#")).unwrap_or(0);
    if has_marks.is_none() && !settings.is_off("@burgee-windows")? {
        after.iter_mut().for_each(|line| *line = with_marks(line));
    }
    if has_counts.is_none() && !settings.is_off("@burgee-status")? {
        after[main] += COUNTS;
    }
    write(settings, &before, &after)
}

pub fn remove(settings: &Settings) -> Result<()> {
    let before = lines(settings)?;
    write(settings, &before, &before.iter().map(|line| without_burgee(line)).collect::<Vec<_>>())?;
    for side in SIDES {
        settings.restore(side, |before| before.replace(PLACEHOLDER, VALUE))?;
        settings.restore(&format!("{side}-length"), widened)?;
    }
    let formats = WINDOW_FORMATS.map(|(_, name)| name).into_iter().chain(["@burgee-counts"]);
    formats.chain(["@burgee", "@burgee_short"]).try_for_each(|name| settings.unset(name))
}

/// At the right edge, because tmux cuts the right side from its start. Nothing, if the user has placed them.
fn counts_format(range: &str) -> String {
    let is_placed = "#{m/r:@burgee([^_-]|_short),#{status-left}#{status-right}}";
    let chosen = format!("#{{?#{{e|<:#{{client_width}},{FULL_COUNTS_FROM}}},#{{@burgee_short}},{VALUE}}}");
    format!(
        "#{{?{is_placed},,#{{?{chosen},#[nolist align=right default range={range}]{chosen}#[norange],}}}}"
    )
}

fn mark_format(window_format: &str) -> String {
    let mark = "#{?@burgee_window,#[default]#{@burgee_window},}";
    format!("#{{?#{{m:*@burgee_*,#{{{window_format}}}}},,{mark}}}")
}

/// A mark goes where the window's own style has ended, but a click still selects the window.
fn with_marks(line: &str) -> String {
    WINDOW_FORMATS.iter().fold(line.into(), |line: String, (window_format, name)| {
        let ends = [format!(":{window_format}}}#[pop-default]"), format!(":{window_format}}}")];
        match ends.iter().find(|end| line.contains(*end)) {
            Some(end) => line.replace(end, &format!("{end}#{{E:{name}}}")),
            None => line,
        }
    })
}

fn without_burgee(line: &str) -> String {
    let without = |line: String, (_, name): &(_, &str)| line.replace(&format!("#{{E:{name}}}"), "");
    WINDOW_FORMATS.iter().fold(line.replace(COUNTS, ""), without)
}

fn lines(settings: &Settings) -> Result<Vec<String>> {
    (0..LINES).map(|index| settings.get(&format!("status-format[{index}]"))).collect()
}

fn write(settings: &Settings, before: &[String], after: &[String]) -> Result<()> {
    let mut changed = after.iter().enumerate().filter(|(index, line)| before[*index] != **line);
    changed.try_for_each(|(index, line)| settings.set(&format!("status-format[{index}]"), line))
}

fn fill_placeholders(settings: &Settings) -> Result<()> {
    for side in SIDES {
        let format = settings.get(side)?;
        if format.contains(PLACEHOLDER) {
            settings.replace(side, &format.replace(PLACEHOLDER, VALUE))?;
            let limit = format!("{side}-length");
            settings.restore(&limit, widened)?;
            settings.replace(&limit, &widened(&settings.get(&limit)?))?;
        }
    }
    Ok(())
}

/// tmux cuts each side at a length that is short by default. 0 means no limit.
fn widened(length: &str) -> String {
    let short = length.parse().ok().filter(|cells| (1..2 * ROOM_FOR_COUNTS).contains(cells));
    short.map_or(length.into(), |cells: usize| (cells + ROOM_FOR_COUNTS).to_string())
}
