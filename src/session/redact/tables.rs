//! Secrets in tables: beside the cell that names them, or under it.

use std::ops::Range;

use super::layout::{Line, unquoted, unremarked};
use super::names::{self, Holds, is_name_byte, is_variable_name};
use super::rules::{DESCRIBING_COLUMNS, NOT_SECRETS, VALUE_FIELDS};
use super::value::{Looks, SAMPLE, looks};
use super::{head, is_one_of, run};

/// Markdown, a drawn box, aligned columns or tabs, and CSV. The first that a line has divides it.
const SEPARATORS: [&str; 6] = ["|", "│", "┃", "  ", ",", ";"];
const DRAWN: usize = 3;
const MAX_NAME_WORDS: usize = 4;

struct Cell<'a> {
    start: usize,
    text: &'a [u8],
}

struct Row<'a> {
    cells: Vec<Cell<'a>>,
    /// Its cells are divided by lines, so it is surely not code.
    is_drawn: bool,
}

pub fn find(text: &[u8], lines: &[Line], secrets: &mut Vec<Range<usize>>) {
    let (mut header, mut is_first) = (None::<Row>, true);
    for line in lines.iter().filter(|line| !is_rule(line)) {
        let Some(row) = Row::of(text, line) else {
            (header, is_first) = (None, true);
            continue;
        };
        if std::mem::take(&mut is_first) && row.is_titles() && !row.is_pair() {
            header = Some(row);
        } else {
            row.find(header.as_ref().filter(|header| header.cells.len() == row.cells.len()), secrets);
        }
    }
}

/// `|---|---|`, or a box's edge.
fn is_rule(line: &Line) -> bool {
    // Box-drawing characters are E2 94 xx and E2 95 xx.
    let is_mark = |b: &u8| b" |:+-=".contains(b) || *b == 0xE2 || (0x80..0xC0).contains(b);
    line.indent + line.body.len() > 2 && line.body.iter().all(is_mark)
}

impl<'a> Row<'a> {
    fn of(text: &'a [u8], line: &Line) -> Option<Self> {
        let find = |separator: &'static str| memchr::memmem::find_iter(line.body, separator);
        line.body.iter().find(|b| b"| ,;".contains(b) || **b == 0xE2)?;
        let kind = SEPARATORS.iter().position(|separator| find(separator).next().is_some())?;
        let separator = SEPARATORS[kind];
        // A sentence has commas too.
        if kind > DRAWN && find(", ").chain(find("; ")).next().is_some() {
            return None;
        }
        let (mut cells, mut from) = (Vec::new(), line.start);
        for end in find(separator).chain([line.body.len()]).map(|at| line.start + at) {
            let raw = unremarked(&text[from..end]);
            cells.push(Cell { start: from + run(raw, |b| b" \"'`*".contains(&b)), text: unquoted(raw) });
            from = end + separator.len();
        }
        let is_drawn = kind < DRAWN;
        if is_drawn && line.body.starts_with(separator.as_bytes()) {
            cells.remove(0);
            cells.pop_if(|cell| cell.text.is_empty());
        }
        (cells.len() > 1).then_some(Self { cells, is_drawn })
    }

    fn is_titles(&self) -> bool {
        self.cells.iter().all(|cell| cell.looks() < Looks::Odd)
    }

    /// `DB_PASSWORD | abc`, as against the titles `Token | Expires`.
    fn is_pair(&self) -> bool {
        let is_title = |cell: &Cell| cell.text.first().is_some_and(u8::is_ascii_uppercase);
        match &self.cells[..] {
            [name, value] => name.holds().is_some_and(|holds| holds != Holds::Doubtful) && !is_title(value),
            [name, ..] => is_variable_name(name.text),
            [] => false,
        }
    }

    fn find(&self, header: Option<&Row>, secrets: &mut Vec<Range<usize>>) {
        let title = |at: usize| header.map(|header| &header.cells[at]);
        let is_titled = |at: usize, titles| title(at).is_some_and(|title| is_one_of(title.text, titles));
        let has_values = (0..self.cells.len()).any(|at| is_titled(at, VALUE_FIELDS));
        let mut name: Option<(&Cell, Holds)> = None;
        for (at, cell) in self.cells.iter().enumerate() {
            let is_values = is_titled(at, VALUE_FIELDS);
            let above = title(at).and_then(|title| Some(title.least(title.holds()?, true)));
            let beside = name.filter(|_| !is_titled(at, DESCRIBING_COLUMNS)).map(|(name, holds)| {
                let is_setting = is_variable_name(name.text) || self.is_drawn && !name.text.contains(&b' ');
                name.least(holds, is_values || is_setting && !has_values)
            });
            // A description has spaces, and so has a passphrase.
            let is_phrase = title(at).and_then(Cell::holds).or(name.filter(|_| is_values).map(|name| name.1))
                == Some(Holds::Password);
            let mut words = cell.text.split(|b| *b == b' ');
            let fits =
                !cell.text.contains(&b' ') || is_phrase && !words.any(|word| is_one_of(word, NOT_SECRETS));
            if fits
                && !is_variable_name(cell.text)
                && [above, beside].iter().flatten().any(|least| cell.looks() >= *least)
            {
                secrets.push(cell.start..cell.start + cell.text.len());
            } else if let Some(holds) = cell.holds() {
                name = Some((cell, holds));
            }
        }
    }
}

impl Cell<'_> {
    fn looks(&self) -> Looks {
        looks(head(self.text, SAMPLE), None)
    }

    /// `API key` names what `API_KEY` does.
    fn holds(&self) -> Option<Holds> {
        let name = self.text.strip_suffix(b":").unwrap_or(self.text);
        let is_name = name.iter().all(|b| is_name_byte(*b) || *b == b' ');
        names::holds(name).filter(|_| is_name && name.split(|b| *b == b' ').count() <= MAX_NAME_WORDS)
    }

    /// What a value must look like for this name, where it `is_surely` the name's value or only may be.
    fn least(&self, holds: Holds, is_surely: bool) -> Looks {
        match holds {
            // Tests pass, and parsers have tokens.
            _ if matches!(self.text, b"PASS" | b"Pass") => Looks::Random,
            _ if is_one_of(self.text, &["pass", "token"]) => Looks::Odd,
            Holds::Password | Holds::Secret if is_surely => Looks::Words,
            Holds::Password | Holds::Secret => Looks::Odd,
            Holds::Doubtful => Looks::Random,
        }
    }
}
