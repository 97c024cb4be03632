//! `burgee log` and `burgee stats` on a terminal, in the theme's colours and glyphs.

use super::renderer::{Renderer, USUAL_COLUMNS};
use super::style::Style;
use super::{cells, format};
use crate::config::outputs::Host;
use crate::view::digest::Block;
use crate::view::history::{Figures, Stats, Timeline};

const VERB_CELLS: usize = 7;
const NAME_CELLS: usize = 24;
/// The four columns of figures.
const FIGURE_CELLS: usize = 37;
const MAX_BAR_CELLS: usize = 40;
/// The lengths of time that one cell of the timeline can stand for, in seconds.
const SCALES: [i64; 14] = [1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 900, 1800, 3600];
const MARK_INTERVALS: [i64; 11] = [60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

impl Renderer {
    fn painted(&self, role: &str, text: &str) -> String {
        let color = self.stage(Host::Terminal, 0, self.screen).ink(role);
        Style { color, ..Style::default() }.apply(text, Style::default(), Host::Terminal)
    }

    fn fitted(&self, name: &str, width: usize) -> String {
        let name = cells::cut(name, width, self.theme.glyph("ellipsis"));
        format!("{name}{}", cells::padding(&name, width))
    }

    fn line_width(&self) -> usize {
        self.screen.columns.unwrap_or(USUAL_COLUMNS).clamp(50, 160)
    }

    pub fn log(&self, blocks: &[Block], now: i64) -> String {
        let clock = |at| format::clock(at, now).unwrap_or_default();
        let all = blocks.iter().flat_map(|block| &block.lines);
        let width = all.map(|line| clock(line.at).len()).max().unwrap_or(0);
        let indent = width + VERB_CELLS + 6;
        let block = |Block { label, title, lines }: &Block| {
            let mut text =
                format!("{}  {}", self.painted("accent", label), title.as_deref().unwrap_or_default());
            for line in lines {
                let time = self.painted("muted", &format!("{:>width$}", clock(line.at)));
                let verb = self.painted(line.role, &format!("{:VERB_CELLS$}", line.verb));
                let said =
                    cells::wrap(&line.text, self.line_width() - indent).join(&format!("\n{:indent$}", ""));
                text = format!("{}\n  {time}  {verb}  {said}", text.trim_end());
            }
            format!("{}\n", text.trim_end())
        };
        blocks.iter().map(block).collect::<Vec<_>>().join("\n")
    }

    pub fn stats(&self, stats: &Stats) -> String {
        let weekday = |date: &str| {
            let parsed = date.parse::<jiff::civil::Date>().ok();
            parsed.and_then(|date| jiff::fmt::strtime::format("%a %e %b", date).ok()).unwrap_or(date.into())
        };
        let days: Vec<_> = stats.days.iter().map(|day| (weekday(&day.date), day.figures)).collect();
        let projects: Vec<_> = stats.projects.iter().map(|it| (it.project.clone(), it.figures)).collect();
        let labels = stats.timeline.iter().map(|strip| &strip.label);
        let names = days.iter().chain(&projects).map(|(name, _)| name).chain(labels);
        let width = names.map(|name| cells::width(name)).max().unwrap_or(0).clamp(10, NAME_CELLS);

        let mut lines = self.totals("Day", &days, width);
        lines.extend((days.len() > 1).then(|| self.fitted("In all", width) + &figures(stats.total)));
        lines.push(String::new());
        lines.extend(self.totals("Project", &projects, width));
        lines.extend(self.timeline(&stats.timeline, width).unwrap_or_default());
        lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
    }

    fn totals(&self, heading: &str, rows: &[(String, Figures)], width: usize) -> Vec<String> {
        let room = self.line_width().saturating_sub(width + FIGURE_CELLS + 2).min(MAX_BAR_CELLS);
        let longest =
            rows.iter().map(|(_, it)| it.working.saturating_add(it.waiting)).max().unwrap_or(0).max(1);
        let share = |time: i64| (time as f64 / longest as f64 * room as f64).round() as usize;
        let row = |(name, it): &(String, Figures)| {
            let working = share(it.working).max(usize::from(it.working > 0));
            let waiting = share(it.working.saturating_add(it.waiting)).saturating_sub(working);
            format!(
                "{}{}  {}{}",
                self.fitted(name, width),
                figures(*it),
                self.bar(false, working),
                self.bar(true, waiting)
            )
        };
        let heading = format!("{heading:width$}{}", columns(["Turns", "Working", "Waiting", "Cost"]));
        [self.painted("muted", &heading)].into_iter().chain(rows.iter().map(row)).collect()
    }

    fn bar(&self, is_waiting: bool, length: usize) -> String {
        let (role, glyph) = if is_waiting { ("permission", "bar_empty") } else { ("working", "bar_full") };
        self.painted(role, &self.theme.glyph(glyph).repeat(length))
    }

    fn timeline(&self, strips: &[Timeline], width: usize) -> Option<Vec<String>> {
        let spans = || strips.iter().flat_map(|strip| &strip.spans);
        let (first, last) = (spans().map(|span| span.from).min()?, spans().map(|span| span.to).max()?);
        let room = (self.line_width() - width - 2) as i64;
        let scale = SCALES.into_iter().find(|scale| last / scale - first / scale < room).unwrap_or(7200);
        let start = first - first % scale;
        let count = ((last - start) / scale + 1).clamp(1, room) as usize;
        let mut lines = vec![
            String::new(),
            self.painted("muted", &format!("{:width$}  {}", "Today", axis(start, scale, count))),
        ];
        for strip in strips {
            let cells = occupancy(strip, start, scale, count);
            let used = cells.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
            let draw = |run: &[Option<bool>]| match run[0] {
                Some(is_waiting) => self.bar(is_waiting, run.len()),
                None => " ".repeat(run.len()),
            };
            let drawn: String = cells[..used].chunk_by(|a, b| a == b).map(draw).collect();
            lines.push(format!("{}  {drawn}", self.fitted(&strip.label, width)));
        }
        let (working, waiting, scale) = (self.bar(false, 1), self.bar(true, 1), format::duration(scale, 1));
        let scale = self.painted("muted", &format!("each is {scale}"));
        lines.push(format!("{:width$}  {working} working  {waiting} waiting on you  {scale}", ""));
        Some(lines)
    }
}

/// For each cell, whether it was mostly waiting; `None` if neither that nor working.
fn occupancy(strip: &Timeline, start: i64, scale: i64, count: usize) -> Vec<Option<bool>> {
    let mut balance = vec![None::<i64>; count];
    for span in &strip.spans {
        let (from, to) = (span.from - start, span.to.max(span.from + 1) - start);
        for (cell, index) in balance.iter_mut().zip(0..=(to - 1) / scale).skip((from / scale) as usize) {
            let overlap = to.min((index + 1) * scale) - from.max(index * scale);
            *cell.get_or_insert(0) += if span.state.needs_you() { overlap } else { -overlap };
        }
    }
    balance.into_iter().map(|cell| cell.map(|balance| balance > 0)).collect()
}

/// Round local times, each starting at its cell.
fn axis(start: i64, scale: i64, count: usize) -> String {
    let every = MARK_INTERVALS.into_iter().find(|every| *every >= scale * 8).unwrap_or(86_400);
    let midnight = crate::store::journal::start_of(crate::store::journal::date_of(start * 1000)) / 1000;
    let marks = (0..count).map(|cell| (cell, start + cell as i64 * scale + scale - 1));
    let mut axis = String::new();
    for (cell, end) in marks.filter(|(cell, end)| (end - midnight) % every < scale && cell + 5 <= count) {
        axis = format!(
            "{axis:cell$}{}",
            format::local_time(end - (end - midnight) % every, "%H:%M").unwrap_or_default()
        );
    }
    if axis.is_empty() { format::local_time(start, "%H:%M").unwrap_or_default() } else { axis }
}

fn columns([turns, working, waiting, cost]: [&str; 4]) -> String {
    format!("{turns:>7}{working:>10}{waiting:>10}{cost:>10}")
}

fn figures(Figures { turns, working, waiting, cost_usd }: Figures) -> String {
    // Hours of work do not add up to days.
    let time = |seconds: i64| {
        if seconds < 86_400 { format::duration(seconds, 2) } else { format!("{}h", seconds / 3600) }
    };
    columns([
        &turns.to_string(),
        &time(working),
        &time(waiting),
        &cost_usd.map(format::money).unwrap_or_default(),
    ])
}
