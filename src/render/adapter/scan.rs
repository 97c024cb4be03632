//! Looks over a template before the crate parses it. It refuses nesting that would overflow the stack, names
//! an unclosed block where it opens, and respells the Handlebars that the crate's grammar lacks.

use crate::render::fault::At;
use crate::render::helpers::BLOCKS;

const MAX_DEPTH: usize = 32;
const MAX_BRANCHES: usize = 96;
/// The block that `{{#sessions}}` is respelled as.
pub const SECTION: &str = "$";
const UNCLOSED: &str = "this {{ has no }} to close it";
pub const UNREADABLE: &str = "this tag cannot be read; look for a missing quote, bracket or name";

/// A tag that prints, includes or opens something.
#[derive(Default)]
pub struct Tag {
    pub at: At,
    /// Where it begins in the respelled text.
    pub offset: usize,
    /// A partial's or a block's, unless it is computed.
    pub name: Option<String>,
    pub is_inverted: bool,
    /// If it, or its closing tag, has a line to itself: the indentation, and whether a line break follows.
    pub alone: Option<(String, bool)>,
    /// It, or its closing tag, ends in `~}}`.
    pub trims_after: bool,
    pub ends_file: bool,
}

/// A block that has yet to be closed.
struct Open {
    tag: usize,
    respelled: String,
    branches: usize,
    takes_else: bool,
}

#[derive(Default)]
pub struct Scan {
    pub text: String,
    pub tags: Vec<Tag>,
    open: Vec<Open>,
}

pub fn scan(source: &str) -> Result<Scan, (At, String)> {
    let (mut scan, mut end, mut at, mut counted) = (Scan::default(), 0, At(1, 1), 0);
    while let Some(start) = source[end..].find("{{").map(|found| end + found) {
        let (before, inside) = (&source[..start], &source[start + 2..]);
        scan.text += &source[end..start];
        if before.ends_with('\\') && !before.ends_with("\\\\") {
            end = start + if inside.starts_with("{{") { 4 } else { 2 };
            scan.text += &source[start..end];
            continue;
        }
        let step = |At(line, column), c| if c == '\n' { At(line + 1, 1) } else { At(line, column + 1) };
        (at, counted) = (source[counted..start].chars().fold(at, step), start);
        let raw = inside.strip_prefix("{{").and_then(|inside| {
            let (opening, rest) = inside.split_once("}}}}")?;
            let (text, rest) = rest.split_once("{{{{/")?;
            Some((opening, text, rest.split_once("}}}}")?))
        });
        let rest = if let Some((opening, text, (closing, rest))) = raw {
            scan.tag(at, &format!("#{opening}"), before, text)?;
            scan.text += &text.replace("{{", r"\{{").replace(r"\\{{", r"\\{{*c}}\{{");
            scan.tag(at, &format!("/{closing}"), text, rest).map(|()| rest)?
        } else {
            let (tag, rest) = read(inside).map_err(|message| (at, message))?;
            scan.tag(at, &tag, before, rest).map(|()| rest)?
        };
        end = source.len() - rest.len();
    }
    scan.text += &source[end..];
    scan.open.last().map(|open| scan.unclosed(open)).map_or(Ok(scan), Err)
}

fn too_deep() -> String {
    format!("nested more than {MAX_DEPTH} deep; move part of it to a partial")
}

/// A tag's contents and what follows it. A lone `.` becomes `this`, and quoted text becomes JSON.
fn read(inside: &str) -> Result<(String, &str), String> {
    if inside.trim_start_matches('~').starts_with('!') {
        let is_long = inside.trim_start_matches('~').starts_with("!--");
        let mut ends = inside.match_indices('}').map(|(end, _)| inside.split_at(end));
        let is_end = |comment: &str| !is_long || comment.trim_end_matches('~').ends_with("--");
        let (comment, rest) = ends.find(|end| end.1.starts_with("}}") && is_end(end.0)).ok_or(UNCLOSED)?;
        return Ok((comment.into(), &rest[2..]));
    }
    let (mut tag, mut quote, mut depth, mut characters) = (String::new(), None, 0, inside.char_indices());
    while let Some((index, c)) = characters.next() {
        let next = &inside[index + c.len_utf8()..];
        let ends_word = || next.starts_with(|c: char| c.is_whitespace() || matches!(c, '~' | '}' | ')'));
        match (quote, c) {
            (Some(open), '\\') if next.starts_with([open, '\\']) => {
                tag.extend([c].into_iter().chain(characters.next().map(|escaped| escaped.1)));
                continue;
            }
            (Some(_), '\\') if !next.starts_with(['/', 'b', 'f', 'n', 'r', 't', 'u']) => tag.push(c),
            (Some(_), '\n' | '\t') => {
                tag.extend(c.escape_default());
                continue;
            }
            (Some(open), _) => quote = quote.filter(|_| c != open),
            (None, '"' | '\'') if !tag.ends_with(char::is_alphanumeric) => quote = Some(c),
            (None, '(' | '[' | '{') if depth == MAX_DEPTH => return Err(too_deep()),
            (None, '(' | '[' | '{') => depth += 1,
            (None, '}') if depth == 0 && next.starts_with('}') => return Ok((tag, &next[1..])),
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (None, '.') if ends_word() => {
                tag += if tag.ends_with('.') { "./this" } else { "this" };
                continue;
            }
            _ => {}
        }
        tag.push(c);
    }
    Err(if inside.split("{{").next().is_some_and(|tag| tag.contains("}}")) { UNREADABLE } else { UNCLOSED }
        .into())
}

/// A block's or a partial's name, as written and as meant, and its arguments.
fn split_name(head: &str) -> (&str, &str, &str) {
    let head = head.trim_start();
    let closer = [('"', '"'), ('\'', '\''), ('[', ']')].into_iter().find(|pair| head.starts_with(pair.0));
    let from = closer.and_then(|pair| head[1..].find(pair.1)).map_or(0, |end| end + 1);
    let (name, rest) =
        head.split_at(head[from..].find(char::is_whitespace).map_or(head.len(), |end| from + end));
    (name, name.trim_matches(['"', '\'', '[', ']']), rest)
}

impl Scan {
    fn tag(&mut self, at: At, written: &str, before: &str, after: &str) -> Result<(), (At, String)> {
        let refuse = |message: &str| Err((at, message.into()));
        let (trims_before, trims_after) = (written.starts_with('~'), written.ends_with('~'));
        let body = written.trim_matches('~').trim();
        let (margin, next) = (before.trim_end_matches([' ', '\t']), after.trim_start_matches([' ', '\t']));
        let is_alone =
            (margin.is_empty() || margin.ends_with('\n')) && (next.is_empty() || next.starts_with('\n'));
        let indentation = if trims_before || body.starts_with('/') { "" } else { &before[margin.len()..] };
        let alone = is_alone.then(|| (indentation.into(), !trims_after && !next.is_empty()));
        let (offset, ends_file) = (self.text.len(), after.is_empty());
        let mut tag = Tag { at, offset, alone, trims_after, ends_file, ..Tag::default() };

        let is_else = body == "^" || body.split_whitespace().next() == Some("else");
        let signs = ["#>", "#*", "#", "^", ">", "/", "!", "*", "else"];
        let sign = signs.into_iter().find(|sign| body.starts_with(sign) && (is_else || *sign != "else"));
        let head = &body[sign.map_or(0, str::len)..];
        let (word, name, rest) = split_name(head);
        tag.name = (!word.starts_with('(')).then(|| name.into());
        let is_bare =
            rest.split_whitespace().next().is_none_or(|word| word == "as" || word.starts_with("as|"));
        let is_section = is_bare && BLOCKS.iter().all(|block| block.name != name);
        let (helper, args) = if is_section { (SECTION, head) } else { (word, rest) };
        let partial = if tag.name.is_some() { format!("p{rest}") } else { head.into() };
        let mut opens = |respelled: &str, takes_else| {
            self.open.push(Open {
                tag: self.tags.len(),
                respelled: respelled.into(),
                branches: 1,
                takes_else,
            });
        };
        let respelled = match sign {
            // A decorator takes `~`, as the crate's comments do not. Compiling drops it.
            Some("!") => "*c".into(),
            _ if is_else => {
                let Some(open) = self.open.last_mut() else { return refuse("this {{else}} is in no block") };
                if !std::mem::replace(&mut open.takes_else, !head.is_empty()) {
                    let block = self.tags[open.tag].name.as_deref().unwrap_or_default();
                    return refuse(&format!("{{{{#{block}}}}} takes no further {{{{else}}}}"));
                }
                open.branches += 1;
                if head.is_empty() { "else".into() } else { format!("else {helper} {args}") }
            }
            Some("#*") if name == "inline" && rest.trim_start().starts_with(['"', '\'']) => {
                opens(name, false);
                body.into()
            }
            Some("#*" | "*") => return refuse("the only decorator is {{#*inline \"name\"}}"),
            Some(">") => format!("> {partial}"),
            Some("#>") => {
                opens("", false);
                format!("#> {partial}")
            }
            Some("/") => {
                let Some(open) = self.open.pop() else {
                    return refuse(&format!("{{{{/{name}}}}} closes nothing"));
                };
                let opener = &mut self.tags[open.tag];
                if opener.name.as_ref().is_some_and(|opened| opened != name) {
                    return Err(self.unclosed(&open));
                }
                (opener.alone, opener.trims_after, opener.ends_file) =
                    (tag.alone.take(), trims_after, ends_file);
                format!("/{}", open.respelled)
            }
            Some(sign) => {
                opens(helper, true);
                tag.is_inverted = sign == "^";
                format!("#{helper} {args}")
            }
            None => {
                // After a `~}}` that ends a line, the crate would take the line break after this tag too.
                self.text += if before.trim_end().ends_with("~}}") { "{{*c}}" } else { "" };
                body.into()
            }
        };
        if self.open.len() > MAX_DEPTH
            || self.open.iter().map(|open| open.branches).sum::<usize>() > MAX_BRANCHES
        {
            return refuse(&too_deep());
        }
        self.tags.extend((respelled != "else" && !matches!(sign, Some("!" | "/"))).then_some(tag));
        let tilde = |trims| if trims { "~" } else { "" };
        self.text.extend(["{{", tilde(trims_before), &respelled, tilde(trims_after), "}}"]);
        Ok(())
    }

    fn unclosed(&self, open: &Open) -> (At, String) {
        let tag = &self.tags[open.tag];
        let (sign, name) = (if tag.is_inverted { '^' } else { '#' }, tag.name.as_deref().unwrap_or_default());
        (tag.at, format!("this {{{{{sign}{name}}}}} has no {{{{/{name}}}}} to close it"))
    }
}
