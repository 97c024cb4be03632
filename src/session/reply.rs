//! The message that ends a turn, turned from Markdown into plain text.

mod closing;

use pulldown_cmark::{Event as Markdown, Options, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use super::text;

const MAX_CHARS: usize = 2000;
/// A longer reply keeps this much of its start. The rest is its end, where the outcome usually is.
const START_CHARS: usize = 600;
const MAX_INDENT: usize = 24;
/// Tags around what a model writes for itself or for its host.
const UNSPOKEN: [&str; 6] =
    ["think", "thinking", "thought", "reasoning", "oai-mem-citation", "system-reminder"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub lines: Vec<String>,
    /// Its closing sentence or question.
    pub end: String,
}

impl Reply {
    pub fn parse(markdown: &str) -> Option<Self> {
        let clean = match text::ends(markdown) {
            Some((start, end)) => {
                // It may begin among the rows of a table, whose titles say which column is secret.
                let in_table = |line: &&str| {
                    line.contains(['|', '│', '\t']) || line.contains(',') && !line.contains(' ')
                };
                let rows =
                    end.split_inclusive('\n').enumerate().take_while(|(at, line)| *at == 0 || in_table(line));
                let rows: Vec<_> = rows.map(|(_, line)| line.len()).collect();
                let end = if rows.len() > 1 { &end[rows.iter().sum()..] } else { end };
                // The end may begin inside a block of code.
                let fence =
                    if end.lines().filter(|line| is_fence(line)).count() % 2 == 1 { "```\n" } else { "" };
                format!("{}\n…\n{}", cleaned(start), cleaned(&format!("{fence}{end}")))
            }
            None => cleaned(markdown),
        };
        let end = text::sanitize(closing::of(&clean)?, text::LINE)?;
        Some(Self { lines: shortened(clean).lines().map(Into::into).collect(), end })
    }

    pub fn as_one_line(&self) -> String {
        let filled: Vec<_> =
            self.lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).collect();
        filled.join(" ")
    }
}

/// Redacted both as it was written, where quotes and tables show, and as it is read, with no markup in the way.
fn cleaned(markdown: &str) -> String {
    text::redact(plain_text(&text::redact(&spoken(markdown))).trim_matches('\n'))
}

fn is_fence(line: &str) -> bool {
    line.trim_start().starts_with("```")
}

/// Without the model's reasoning, and its directives such as `::git-push{…}`. Code may quote either.
fn spoken(markdown: &str) -> String {
    let (mut kept, mut rest, mut in_code) = (String::new(), markdown, false);
    while let Some(line) = rest.split_inclusive('\n').next() {
        let bare = line.trim();
        in_code ^= is_fence(line);
        let tag = |start: &str| {
            let name = bare.strip_prefix(start)?.split_once('>')?.0;
            Some(format!("</{name}>")).filter(|_| !in_code && UNSPOKEN.contains(&name))
        };
        if let Some((_, after)) = tag("<").and_then(|closer| rest.split_once(&closer)) {
            rest = after.trim_start_matches(' ');
            continue;
        }
        let directive = bare.strip_prefix("::").and_then(|rest| rest.split_once('{')).map(|(name, _)| name);
        let is_directive = directive.is_some_and(|name| !name.contains([' ', ':'])) && bare.ends_with('}');
        if tag("</").is_some_and(|closer| closer == bare) {
            // The prompt's template opened it.
            kept.clear();
        } else if in_code || !is_directive {
            kept.push_str(line);
        }
        rest = &rest[line.len()..];
    }
    kept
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

    #[test]
    fn a_reply_past_the_limit_is_shortened_wherever_the_cut_falls() {
        let rows = "| me | swordfish |\n".repeat(3000);
        let middles = [
            "Fine. ".repeat(9000),
            format!("```\n{}```", "let x = y?;\n".repeat(9000)),
            format!("| User | Password |\n|-|-|\n{rows}"),
        ];
        for middle in middles {
            let reply = Reply::parse(&format!("Audited.\n\n{middle}\n\nShall I go on?")).unwrap();
            assert_eq!((&*reply.lines[0], &*reply.end), ("Audited.", "Shall I go on?"));
            assert!(!reply.as_one_line().contains("swordfish"));
        }
    }
}
