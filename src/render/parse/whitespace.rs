//! Takes out the whitespace beside a `~`, and the line of a tag that stands alone, just where Handlebars.js does.

use super::tags::Kind;
use super::{Item, Pair};

const BLANKS: [char; 2] = [' ', '\t'];

pub struct Text<'s> {
    written: &'s str,
    pub kept: &'s str,
    start_is_trimmed: bool,
    end_is_trimmed: bool,
}

impl<'s> Text<'s> {
    pub fn new(written: &'s str) -> Self {
        Self { written, kept: written, start_is_trimmed: false, end_is_trimmed: false }
    }
}

/// What went with a tag that has its line to itself.
#[derive(Default)]
pub struct Alone<'s> {
    pub indentation: &'s str,
    pub ends_line: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Trim {
    /// For a `~`.
    All,
    /// What is left of the tag's line.
    Line,
}

pub fn settle(items: &mut [Item], is_file: bool) {
    for index in 0..items.len() {
        let (before, rest) = items.split_at_mut(index);
        let Some((item, after)) = rest.split_first_mut() else { return };
        let (starts_line, ends_line) = (ends_blank(before, is_file), starts_blank(after, is_file));
        let (strips_before, strips_after) = match item {
            Item::Text(_) => continue,
            Item::Single(tag, _) => (tag.strip.before, tag.strip.after),
            Item::Pair(pair) => (pair.open.strip.before, pair.at_close.after),
        };
        if strips_after {
            trim_start(after, Trim::All);
        }
        if strips_before {
            trim_end(before, Trim::All);
        }
        let has_line_break =
            !strips_after && matches!(after.first(), Some(Item::Text(text)) if text.written.contains('\n'));
        match item {
            Item::Single(tag, alone)
                if starts_line && ends_line && !matches!(tag.kind, Kind::Print { .. }) =>
            {
                trim_start(after, Trim::Line);
                *alone = Some(Alone { indentation: trim_end(before, Trim::Line), ends_line: has_line_break });
            }
            Item::Pair(pair) => {
                let (opens_alone, closes_alone) = settle_within(pair);
                if opens_alone && starts_line {
                    trim_start(either(&mut pair.body, &mut pair.otherwise), Trim::Line);
                    trim_end(before, Trim::Line);
                }
                if closes_alone && ends_line {
                    trim_start(after, Trim::Line);
                    trim_end(either(&mut pair.otherwise, &mut pair.body), Trim::Line);
                    pair.closed_alone = Some(Alone { indentation: "", ends_line: has_line_break });
                }
            }
            _ => {}
        }
    }
}

/// Whether, seen from within, the opening and the closing tag could stand alone.
fn settle_within(pair: &mut Pair) -> (bool, bool) {
    pair.body.iter_mut().chain(&mut pair.otherwise).for_each(|items| settle(items, false));
    let (first, second) = match (&mut pair.body, &mut pair.otherwise) {
        (Some(body), Some(otherwise)) => match (pair.is_chained, &mut otherwise[..]) {
            // Only a chain's first link counts here, however long the chain is.
            (true, [Item::Pair(next)]) => (&mut body[..], next.body.as_deref_mut()),
            (_, otherwise) => (&mut body[..], Some(otherwise)),
        },
        (body, otherwise) => (either(body, otherwise), None),
    };
    let alone = (starts_blank(first, false), ends_blank(second.as_deref().unwrap_or(first), false));
    if pair.open.strip.after {
        trim_start(first, Trim::All);
    }
    let Some(second) = second else {
        if pair.at_close.before {
            trim_end(first, Trim::All);
        }
        return alone;
    };
    if pair.at_else.before {
        trim_end(first, Trim::All);
    }
    if pair.at_else.after {
        trim_start(second, Trim::All);
    }
    if pair.at_close.before {
        trim_end(second, Trim::All);
    }
    if ends_blank(first, false) && starts_blank(second, false) {
        trim_end(first, Trim::Line);
        trim_start(second, Trim::Line);
    }
    alone
}

fn either<'i, 's>(
    one: &'i mut Option<Vec<Item<'s>>>,
    other: &'i mut Option<Vec<Item<'s>>>,
) -> &'i mut [Item<'s>] {
    one.as_deref_mut().or(other.as_deref_mut()).unwrap_or_default()
}

/// Whether the last line of `items` is blank. The start of a file counts as the start of a line.
fn ends_blank(items: &[Item], is_file: bool) -> bool {
    let Some(Item::Text(Text { written, .. })) = items.last() else { return is_file && items.is_empty() };
    let filled = written.trim_end().len();
    written[filled..].contains('\n') || is_file && items.len() == 1 && filled == 0
}

fn starts_blank(items: &[Item], is_file: bool) -> bool {
    let Some(Item::Text(Text { written, .. })) = items.first() else { return is_file && items.is_empty() };
    let filled = written.trim_start().len();
    written[..written.len() - filled].contains('\n') || is_file && items.len() == 1 && filled == 0
}

fn trim_start(items: &mut [Item], trim: Trim) {
    let Some(Item::Text(text)) = items.first_mut() else { return };
    let unindented = text.kept.trim_start_matches(BLANKS);
    let kept = match trim {
        Trim::All => text.kept.trim_start(),
        Trim::Line if text.start_is_trimmed => return,
        Trim::Line => unindented.strip_prefix('\n').unwrap_or(unindented),
    };
    (text.start_is_trimmed, text.kept) = (kept.len() < text.kept.len(), kept);
}

/// Returns the blanks that it took.
fn trim_end<'s>(items: &mut [Item<'s>], trim: Trim) -> &'s str {
    let Some(Item::Text(text)) = items.last_mut() else { return "" };
    let (kept, taken) = text.kept.split_at(match trim {
        Trim::All => text.kept.trim_end().len(),
        Trim::Line if text.end_is_trimmed => return "",
        Trim::Line => text.kept.trim_end_matches(BLANKS).len(),
    });
    (text.end_is_trimmed, text.kept) = (!taken.is_empty(), kept);
    taken
}
