//! The message that ends a turn, turned from Markdown into plain text.

use pulldown_cmark::{Event as Markdown, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::{Event, Millis, Session, Signal, lines, text};

const MAX_CHARS: usize = 2000;
/// A longer reply keeps this much of its start. The rest is its end, where the outcome usually is.
const START_CHARS: usize = 600;
const MAX_INDENT: usize = 24;
const ABBREVIATIONS: [&str; 6] = ["e.g.", "i.e.", "vs.", "cf.", "approx.", "etc."];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub lines: Vec<String>,
    /// Its closing sentence or question.
    pub end: String,
}

impl Reply {
    pub fn parse(markdown: &str) -> Option<Self> {
        if markdown.len() > text::MAX_INPUT_BYTES {
            return None;
        }
        let plain = plain_text(markdown);
        let clean = lines::redact(plain.trim_matches('\n'));
        let end = text::sanitize(closing(&clean)?, text::LINE)?;
        Some(Self { lines: shortened(clean).lines().map(Into::into).collect(), end })
    }

    pub fn as_one_line(&self) -> String {
        let filled: Vec<_> =
            self.lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect();
        filled.join(" ")
    }
}

impl Session {
    /// A prompt gives `None`. Transcripts trail the hooks, so the later of the two counts.
    pub(super) fn set_reply(&mut self, reply: Option<Reply>, at: Millis) {
        // The clock is earlier only after it has been set back.
        if at >= self.evidence.reply_at.min(self.evidence.clock) {
            (self.reply, self.evidence.reply_at) = (reply, at);
        }
    }
}

impl Event {
    pub fn has_reply(&self) -> bool {
        self.signals.iter().any(|signal| matches!(signal, Signal::Replied(_)))
    }

    pub fn drop_reply(&mut self) {
        self.signals.retain(|signal| !matches!(signal, Signal::Replied(_)));
    }
}

/// Blocks are a blank line apart. Lists keep their markers; code and tables are indented.
fn plain_text(markdown: &str) -> String {
    let mut out = String::new();
    let (mut lists, mut links, mut in_code) = (Vec::new(), Vec::new(), false);
    let end_line = |out: &mut String| out.extend((!out.ends_with('\n')).then_some('\n'));
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Markdown::Text(code) if in_code => {
                for line in code.split_inclusive('\n') {
                    out.extend([if out.ends_with('\n') { "  " } else { "" }, line]);
                }
            }
            Markdown::Text(text)
            | Markdown::Code(text)
            | Markdown::Html(text)
            | Markdown::InlineHtml(text) => {
                out.push_str(&text);
            }
            Markdown::SoftBreak | Markdown::HardBreak => {
                out.push('\n');
                out.push_str(&"  ".repeat(lists.len()));
            }
            Markdown::Start(Tag::CodeBlock(_)) => {
                end_line(&mut out);
                in_code = true;
            }
            Markdown::Start(Tag::List(first)) => lists.push(first),
            Markdown::Start(Tag::Item) => {
                end_line(&mut out);
                out.push_str(&"  ".repeat(lists.len().saturating_sub(1)));
                match lists.last_mut() {
                    Some(Some(number)) => {
                        out.push_str(&format!("{}. ", std::mem::replace(number, *number + 1)))
                    }
                    _ => out.push_str("- "),
                }
            }
            Markdown::Start(Tag::Link { dest_url, .. }) => links.push(dest_url),
            Markdown::End(TagEnd::Link) => {
                let url = links.pop().filter(|url| url.contains("://") && !out.ends_with(&**url));
                out.extend(url.map(|url| format!(" ({url})")));
            }
            Markdown::Start(Tag::TableCell) => out.push_str(if out.ends_with('\n') { "  " } else { " | " }),
            Markdown::Start(Tag::TableHead | Tag::TableRow) => end_line(&mut out),
            Markdown::End(
                block @ (TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::Table
                | TagEnd::List(_)),
            ) => {
                in_code = false;
                lists.pop_if(|_| matches!(block, TagEnd::List(_)));
                end_line(&mut out);
                out.extend(lists.is_empty().then_some('\n'));
            }
            _ => {}
        }
    }
    out.lines().map(|line| tidied(line) + "\n").collect()
}

fn tidied(line: &str) -> String {
    let blanks = line.bytes().take_while(|byte| b" \t".contains(byte));
    let indent: usize = blanks.map(|byte| if byte == b'\t' { 4 } else { 1 }).sum();
    let words = text::flatten(line);
    if words.is_empty() { words } else { " ".repeat(indent.min(MAX_INDENT)) + &words }
}

/// The last question from the last paragraph of prose on, else that paragraph's last sentence.
/// Where it only introduces a list or code, the end of that.
fn closing(plain: &str) -> Option<&str> {
    let is_prose = |line: &&str| {
        let is_numbered = line.split_once(". ").is_some_and(|(number, _)| number.parse::<u32>().is_ok());
        !(line.is_empty() || line.starts_with(' ') || line.starts_with("- ") || is_numbered)
    };
    let lines: Vec<_> = plain.lines().collect();
    let last_prose = lines.iter().rposition(is_prose);
    let paragraph = last_prose.and_then(|last| lines[..last].iter().rposition(|line| line.is_empty()));
    let tail = lines[paragraph.unwrap_or(0)..].iter().filter(|line| !line.starts_with(' '));
    let is_question =
        |sentence: &&str| sentence.trim_end_matches([')', '"', '”']).ends_with(['?', '？', '؟']);
    let last_of = |line| sentences(line).pop();
    let question = tail.flat_map(|line| sentences(line)).rfind(is_question);
    let statement = last_prose.and_then(|last| last_of(lines[last])).filter(|last| !last.ends_with(':'));
    question.or(statement).or_else(|| lines.iter().rev().find_map(|line| last_of(line)))
}

/// Unicode's rule would run a sentence on into one that starts with a number or an identifier.
fn sentences(line: &str) -> Vec<&str> {
    let line = line.trim().trim_start_matches("- ");
    let (mut found, mut start, mut end) = (Vec::new(), 0, 0);
    for word in line.split_inclusive([' ', '。', '？', '！']) {
        let is_marker = end == 0 && word.trim_end_matches(['.', ' ']).parse::<u32>().is_ok();
        end += word.len();
        let bare = word.trim_start_matches('(').trim_end_matches([' ', ')', '"', '”']);
        let stops = bare.ends_with(['.', '?', '!', '。', '？', '！', '؟']);
        if end == line.len() || (stops && !is_marker && !ABBREVIATIONS.contains(&bare)) {
            found.push(line[std::mem::replace(&mut start, end)..end].trim());
        }
    }
    found
}

fn shortened(text: String) -> String {
    const GAP: &str = "\n…\n";
    if text.chars().nth(MAX_CHARS).is_none() {
        return text;
    }
    let head = text.char_indices().nth(START_CHARS).map_or(0, |(at, _)| at);
    let tail = text.char_indices().nth_back(MAX_CHARS - START_CHARS - GAP.len()).map_or(0, |(at, _)| at);
    // Whole words, where that loses little.
    let (head, tail) = (&text[..head], &text[tail..]);
    let head = head.rsplit_once([' ', '\n']).filter(|(_, cut)| cut.len() < 40).map_or(head, |(kept, _)| kept);
    let tail = tail.split_once([' ', '\n']).filter(|(cut, _)| cut.len() < 40).map_or(tail, |(_, kept)| kept);
    format!("{}{GAP}{}", head.trim_end(), tail.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_becomes_plain_lines() {
        let markdown = "## Done\n\nFixed **two** bugs in `a_b.rs`, see [the PR](https://x.dev/1):\n\n- one\n  1. Vec<T>\n\
                        - two\n\n```go\nif x {\n\ty()\n}\n```\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\nOK\x1b[31m\u{202e}.";
        let expected = "Done\n\nFixed two bugs in a_b.rs, see the PR (https://x.dev/1):\n\n- one\n  1. Vec<T>\n- two\n\n  \
                        if x {\n      y()\n  }\n\n  a | b\n  1 | 2\n\nOK.";
        assert_eq!(Reply::parse(markdown).unwrap().lines.join("\n"), expected);
        assert_eq!(Reply::parse(" \n\n"), None);
    }

    #[test]
    fn the_end_is_the_closing_question_or_sentence() {
        for (reply, end) in [
            ("I added it. 3 tests FAIL, shall I mock it?", "3 tests FAIL, shall I mock it?"),
            ("Why? A race.\n\nFixed. `auth.rs` passes, e.g. on v1.2.", "auth.rs passes, e.g. on v1.2."),
            ("Done.\n\nShall I push? Let me know.", "Shall I push?"),
            ("Done.\n\nWhich one?\n\n1. Postgres\n2. SQLite", "Which one?"),
            ("The build fails.\n\n```\nerror: what?\n```", "The build fails."),
            ("Results:\n- 12 pass\n- 3 fail", "3 fail"),
            ("It is at http://x/a?B=1 now", "It is at http://x/a?B=1 now"),
            ("直しました。続けますか？", "続けますか？"),
        ] {
            assert_eq!(Reply::parse(reply).unwrap().end, end);
        }
    }

    #[test]
    fn a_long_reply_keeps_both_ends_and_no_secret() {
        let reply = format!("**Password:** hunter2\n\n{}\n\nShall I go on?", "Wörd ".repeat(3000));
        let line = Reply::parse(&reply).unwrap().as_one_line();
        assert!(
            line.starts_with("Password: [redacted] Wörd") && line.ends_with("Wörd Shall I go on?"),
            "{line}"
        );
        assert!((1950..=MAX_CHARS).contains(&line.chars().count()) && line.contains("Wörd … Wörd"));
        assert!(Reply::parse(&"é".repeat(9000)).unwrap().as_one_line().chars().count() <= MAX_CHARS);
    }
}
