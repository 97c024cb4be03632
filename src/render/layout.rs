//! Arranging what templates print: partials in place, segments on a line, cells in a table.

use super::cells::{self, FILL, filled_lines};
use super::stage::Stage;
use super::style::Style;
use super::theme::Color;

/// Adds a partial's text. Within a line it adds no line break. `alone` on its line, it makes whole lines: that
/// gives its indentation, and whether a line break followed.
pub fn place_partial(out: &mut String, text: &str, alone: Option<(&str, bool)>) {
    let Some((indentation, ends_line)) = alone else { return out.push_str(text.trim_end_matches('\n')) };
    out.extend(text.split_inclusive('\n').flat_map(|line| [indentation, line]));
    out.extend((ends_line && !text.is_empty() && !text.ends_with('\n')).then_some('\n'));
}

pub fn join(text: &str, separator: &str) -> String {
    filled_lines(text).collect::<Vec<_>>().join(separator)
}

pub struct Segment {
    pub text: String,
    pub priority: f64,
    /// It belongs to the segment before it, with only a space between.
    pub attached: bool,
    /// Its background, in a powerline theme.
    pub fill: Option<Color>,
}

/// The segments of a `line` block so far.
pub struct Line {
    /// Where the block's output begins.
    pub start: usize,
    pub segments: Vec<Segment>,
}

/// Drops segments, lowest priority first and from the right, until the rest fit. The last one left is cut.
pub fn fit(stage: &Stage, mut segments: Vec<Segment>, separator: &str, columns: usize) -> String {
    loop {
        let line = draw(stage, &segments, separator);
        let shown =
            || (0..segments.len()).rev().filter(|index| !segments[*index].text.chars().all(|c| c == FILL));
        let spare = shown().min_by(|a, b| segments[*a].priority.total_cmp(&segments[*b].priority));
        match spare.filter(|_| cells::width(&line) > columns) {
            None => return line,
            Some(last) if shown().count() == 1 => {
                return stage.cut(&draw(stage, &segments[last..=last], separator), columns);
            }
            Some(index) => {
                let owner = !segments.remove(index).attached;
                while owner && segments.get(index).is_some_and(|next| next.attached) && segments.len() > 1 {
                    segments.remove(index);
                }
            }
        }
    }
}

pub fn draw(stage: &Stage, segments: &[Segment], separator: &str) -> String {
    let mut line = String::new();
    let paint = |text: &str, color, fill| {
        Style { color, fill, bold: false }.apply(text, Style::default(), stage.host)
    };
    let glyph = |name: &str| stage.escaped(stage.theme.glyph(name));
    for (index, segment) in segments.iter().enumerate() {
        let next = segments.get(index + 1);
        let Some(fill) = segment.fill else {
            line += &segment.text;
            let next = next.filter(|next| !segment.text.ends_with(FILL) && !next.text.starts_with(FILL));
            line += next.map_or("", |next| if next.attached { " " } else { separator });
            continue;
        };
        let space = paint(" ", None, Some(fill));
        if index == 0 || !segment.attached || segments[index - 1].fill != segment.fill {
            line += &space;
        }
        line += &segment.text;
        line += &space;
        line += &match next {
            Some(next) if next.fill == segment.fill && next.attached => continue,
            Some(next) if next.fill == segment.fill => {
                let ink = if segment.fill == stage.color("surface") { "muted" } else { "on_fill" };
                paint(&glyph("powerline_thin"), stage.color(ink), Some(fill))
            }
            next => paint(&glyph("powerline"), Some(fill), next.and_then(|next| next.fill)),
        };
    }
    line
}

/// Ends each cell of a table's row.
pub const CELL: char = '\x1f';
const MAX_COMPARED: usize = 200;
const GAP: usize = 2;
const READABLE: usize = 15;
const MIN_WIDTH: usize = 12;

/// Lines up the rows in `text`. Empty columns take no room. The widest give way until the table fits, but
/// `spare` columns go before the others become unreadable, and `kept` ones are cut last, where they are alike.
pub fn table(stage: &Stage, text: &str, spare: &[usize], kept: &[usize]) -> String {
    let rows: Vec<Vec<&str>> = filled_lines(text).map(|line| line.split(CELL).collect()).collect();
    let mut widths = Vec::new();
    for row in rows.iter().filter(|row| row.len() > 1) {
        widths.resize(widths.len().max(row.len()), 0);
        widths
            .iter_mut()
            .zip(row)
            .for_each(|(width, cell)| *width = cells::width(cell).clamp(*width, MAX_CELLS));
    }
    let total =
        |widths: &[usize]| widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum::<usize>();
    let too_wide = |widths: &[usize]| stage.columns.is_some_and(|columns| total(widths) > columns + GAP);
    for &column in spare {
        let least = |(index, width): (usize, &usize)| {
            if kept.contains(&index) { *width } else { READABLE.min(*width) }
        };
        let squeezed: Vec<_> = widths.iter().enumerate().map(least).collect();
        if let Some(width) = widths.get_mut(column).filter(|_| too_wide(&squeezed)) {
            *width = 0;
        }
    }
    while too_wide(&widths) {
        let can_shrink = widths.iter_mut().enumerate().filter(|(_, width)| **width > MIN_WIDTH);
        let Some((_, widest)) = can_shrink.max_by_key(|(index, width)| (!kept.contains(index), **width))
        else {
            break;
        };
        *widest -= 1;
    }
    let draw = |row: &Vec<&str>| {
        let shown = row.iter().zip(&widths).enumerate().filter(|(_, (_, width))| **width > 0);
        let cell = |(column, (cell, width)): (usize, (&&str, &usize))| {
            let others =
                rows.iter().take_while(|_| kept.contains(&column)).filter_map(|row| row.get(column).copied());
            let max = if stage.columns.is_some() { *width } else { usize::MAX };
            let cell = cells::cut_apart(cell, others.take(MAX_COMPARED), max, stage.theme.glyph("ellipsis"));
            format!("{cell}{}", cells::padding(&cell, width + GAP))
        };
        let line = if let [text] = row[..] { text.into() } else { shown.map(cell).collect::<String>() };
        stage.cut(line.trim_end(), stage.columns.filter(|_| row.len() > 1).unwrap_or(usize::MAX)) + "\n"
    };
    rows.iter().map(draw).collect()
}

/// The widest that a column, a bar or padding can be.
pub const MAX_CELLS: usize = 1000;
