//! SwiftBar's grammar. Text needs one escape in a title, another in a quoted value and a third in an action,
//! so a template only marks it, and it is escaped once the whole line is known.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::cells::filled_lines;
use super::theme::{Color, hex};
use crate::system::digest;

/// Text never holds control characters, so these cannot be forged.
pub(super) const TEXT: char = '\x01';
const TINT: char = '\x02';

/// SwiftBar parses by grapheme cluster. This keeps text from fusing with the syntax beside it.
const ZERO_WIDTH: char = '\u{200b}';
const UNSAFE_IN_ACTION: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-').remove(b'/');

pub const PARAMETERS: &str = "alternate ansi badge bash checked color dropdown emojize fold font height href image \
    key length md param refresh sfcolor sfconfig sfimage sfsize sfvalue shell shortcut size stdin symbolize templateimage \
    terminal tooltip trim valign webview webviewh webvieww width zoom";

pub fn mark_text(text: &str, out: &mut String) {
    if !text.is_empty() {
        out.push(TEXT);
        out.push_str(text);
        out.push(TEXT);
    }
}

/// A line has one colour, so the first tint on it wins.
pub fn tinted(text: &str, color: Option<Color>) -> String {
    color.map_or_else(|| text.into(), |color| format!("{text}{TINT}{}{TINT}", shades(color)))
}

/// SwiftBar 2.1 repaints only lines that change, so a `light,dark` pair would outlast a change of appearance.
pub fn shades(color: Color) -> String {
    color.only.map_or_else(|| format!("{},{}", hex(color.light), hex(color.dark)), hex)
}

#[derive(Clone, Copy)]
enum Place {
    MenuBar,
    Item,
    AboveSubmenu,
}

pub fn finish(output: &str) -> Result<String, String> {
    let mut menu = String::with_capacity(output.len() * 2);
    let (mut lines, mut in_menu) = (filled_lines(output).peekable(), false);
    while let Some(line) = lines.next() {
        in_menu |= line.starts_with("---");
        let place = match lines.peek() {
            _ if !in_menu => Place::MenuBar,
            Some(next) if !is_separator(line) && depth(next) > depth(line) => Place::AboveSubmenu,
            _ => Place::Item,
        };
        // An empty section leaves two separators together.
        let repeated = || menu.strip_suffix('\n').is_some_and(|menu| menu.rsplit('\n').next() == Some(line));
        if !(is_separator(line) && repeated()) {
            write_line(line, place, &mut menu);
        }
    }
    match menu.is_empty() || menu.starts_with("---") {
        true => Err("there is no title before the first ---, which would hide the menu".into()),
        false => Ok(menu),
    }
}

pub fn is_separator(line: &str) -> bool {
    line.len() >= 3 && line.len() % 2 == 1 && line.bytes().all(|byte| byte == b'-')
}

fn depth(line: &str) -> usize {
    let dashes = line.len() - line.trim_start_matches('-').len();
    (dashes - if is_separator(line) { 3 } else { 0 }) / 2
}

/// SwiftBar 2.1 patches an open menu, and takes two items with the same first word and font to be one. Patching
/// would give an item another's click, and makes a submenu's parent go dead. So such items get a made-up font,
/// which SwiftBar draws as the usual one, and which changes whenever the item must be replaced instead.
fn identity(line: &str, place: Place, parameters: &Parameters) -> Option<u64> {
    match place {
        _ if parameters.has_font => None,
        Place::AboveSubmenu => Some(digest(line)),
        Place::Item if !parameters.meaning.is_empty() => Some(digest(&parameters.meaning)),
        Place::Item | Place::MenuBar => None,
    }
}

fn write_line(line: &str, place: Place, menu: &mut String) {
    let (mut parameters, mut tint, mut has_text) = (None::<Parameters>, None, false);
    let mut rest = line;
    while !rest.is_empty() {
        let (syntax, marked) = rest.split_at(rest.find([TEXT, TINT]).unwrap_or(rest.len()));
        match (&mut parameters, syntax.split_once('|')) {
            (Some(parameters), _) => parameters.push_syntax(syntax),
            (None, Some((title, first))) => {
                menu.push_str(title);
                parameters.insert(Parameters::default()).push_syntax(first);
            }
            (None, None) => menu.push_str(syntax),
        }
        let Some(mark) = marked.chars().next() else { break };
        let (value, after) = marked[1..].split_once(mark).unwrap_or((&marked[1..], ""));
        rest = after;
        match &mut parameters {
            _ if mark == TINT => tint = tint.or(Some(value)),
            Some(parameters) => parameters.push_text(value),
            None => {
                has_text = true;
                push_title(value, menu);
            }
        }
    }
    menu.truncate(menu.trim_end_matches(' ').len());
    let mut parameters = parameters.unwrap_or_default();
    parameters.end_pair();
    let (identity, parameters) = (identity(line, place, &parameters), parameters.text.trim_end());
    if has_text || tint.is_some() || identity.is_some() || !parameters.is_empty() {
        // The last duplicate wins, so what the template says itself comes last.
        menu.push_str(if has_text { " | emojize=false symbolize=false" } else { " |" });
        menu.extend(tint.into_iter().flat_map(|tint| [" color=", tint]));
        menu.extend(identity.map(|identity| format!(" font=_{identity:016x}")));
        menu.extend(
            Some(parameters).filter(|given| !given.is_empty()).into_iter().flat_map(|given| [" ", given]),
        );
    }
    menu.push('\n');
}

/// Adds the zero-width space at each end that needs it. ASCII and the symbol blocks fuse with nothing, but a
/// dash could deepen a submenu, and spaces that begin a title would be trimmed.
fn fenced(text: &str, out: &mut String, escape: impl Fn(char, &mut String)) {
    let plain = |c: char| c.is_ascii() || matches!(c, '·' | '…' | '\u{2190}'..='\u{27bf}');
    let begins_title = out.is_empty() || out.ends_with(['\n', '-']);
    let exposed = !text.starts_with(plain) || text.starts_with('-') || begins_title && text.starts_with(' ');
    out.extend(exposed.then_some(ZERO_WIDTH));
    text.chars().for_each(|c| escape(c, out));
    out.extend((!text.ends_with(plain)).then_some(ZERO_WIDTH));
}

fn push_title(text: &str, out: &mut String) {
    fenced(text, out, |c, out| match c {
        '\\' | '~' => out.extend(['\\', c]),
        '|' => out.push('∣'),
        _ => out.push(c),
    });
}

/// What follows a line's pipe, and how far into a `key=value` pair it has got.
#[derive(Default)]
struct Parameters {
    text: String,
    pair_starts: usize,
    quote: Option<char>,
    has_font: bool,
    /// The pairs that say what a click does, and `key=`, which is for burgee alone.
    meaning: String,
}

impl Parameters {
    fn push_syntax(&mut self, syntax: &str) {
        for c in syntax.chars() {
            match (self.quote, c) {
                (Some(quote), _) if c == quote && !self.text.ends_with('\\') => self.quote = None,
                (None, '"' | '\'') if self.text.ends_with('=') => self.quote = Some(c),
                (None, ' ' | '\t') => {
                    self.end_pair();
                    continue;
                }
                _ => {}
            }
            self.text.push(c);
        }
    }

    /// A key with no value would swallow the next pair, so it is left out.
    fn end_pair(&mut self) {
        let pair = &self.text[self.pair_starts..];
        let (key, value) = pair.split_once('=').unzip();
        let key = key.unwrap_or_default().to_ascii_lowercase();
        if value != Some("") {
            self.has_font |= key == "font";
            self.meaning.extend((acts(&key) || key == "key").then_some(pair));
        }
        if value == Some("") || key == "key" {
            self.text.truncate(self.pair_starts);
        } else if !pair.is_empty() {
            self.text.push(' ');
        }
        self.pair_starts = self.text.len();
    }

    fn push_text(&mut self, text: &str) {
        let key = self.text[self.pair_starts..].split('=').next().unwrap_or_default().to_ascii_lowercase();
        match self.quote.filter(|_| !acts(&key)) {
            None if key == "shortcut" => self.text.push_str(&encoded(text).replace("%2B", "+")),
            None => self.text.push_str(&encoded(text)),
            Some(quote) => fenced(text, &mut self.text, |c, out| match c {
                '"' => out.push('”'),
                '\'' if quote == c => out.push('’'),
                '\\' => out.push('∖'),
                '|' => out.push('∣'),
                '~' => out.extend([c, ZERO_WIDTH]),
                _ => out.push(c),
            }),
        }
    }
}

fn acts(key: &str) -> bool {
    key.starts_with("param") || ["bash", "shell", "href", "stdin"].contains(&key)
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, UNSAFE_IN_ACTION).to_string()
}

/// The parameters that make a click run `program`, with no terminal and no shell.
pub fn action(program: &str, arguments: impl Iterator<Item = String>) -> String {
    let quote = if program.contains('"') { '\'' } else { '"' };
    let mut action = format!("bash={quote}{program}{quote}");
    for (index, argument) in arguments.enumerate() {
        let plain = |c: char| c.is_ascii_alphanumeric() || "._-/:+=@,".contains(c);
        let argument = match argument {
            word if !word.is_empty() && word.chars().all(plain) => word,
            words if words.chars().all(|c| plain(c) || c == ' ') => format!("\"{words}\""),
            other => encoded(&other),
        };
        action += &format!(" param{}={argument}", index + 1);
    }
    action + " terminal=false refresh=true"
}

/// A finished line, read back as SwiftBar reads it.
pub struct Item<'a> {
    pub depth: usize,
    /// `None` for a separator.
    pub title: Option<String>,
    pub parameters: Vec<(&'a str, &'a str)>,
}

impl<'a> Item<'a> {
    pub fn read(line: &'a str) -> Self {
        if is_separator(line) {
            return Self { depth: (line.len() - 3) / 2, title: None, parameters: Vec::new() };
        }
        let body = line.trim_start_matches("--");
        let (written, mut rest) = body.split_once('|').unwrap_or((body, ""));
        let (mut title, mut characters) = (String::new(), written.trim().chars());
        while let Some(c) = characters.next() {
            let unescaped = |next| if matches!(next, 'n' | 't') { ' ' } else { next };
            title.extend(
                if c == '\\' { characters.next().map(unescaped) } else { Some(c) }
                    .filter(|c| *c != ZERO_WIDTH),
            );
        }
        let mut parameters = Vec::new();
        while let Some((key, value)) = rest.split_once('=') {
            let (value, end) = match value.chars().next() {
                Some(quote @ ('"' | '\'')) => (&value[1..], quote),
                _ => (value, ' '),
            };
            let (value, after) = value.split_once(end).unwrap_or((value, ""));
            parameters.push((key.trim(), value));
            rest = after;
        }
        Self { depth: (line.len() - body.len()) / 2, title: Some(title), parameters }
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.parameters.iter().rfind(|pair| pair.0.eq_ignore_ascii_case(key)).map(|pair| pair.1)
    }
}
