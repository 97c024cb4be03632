//! Reads what is inside a tag.

use serde_json::Value as Json;

use super::MAX_DEPTH;
use crate::render::syntax::{Base, Call, Expr};

pub enum Mistake {
    Unreadable,
    TooDeep,
}

type Read<T> = Result<T, Mistake>;

/// `name argument option=value as |alias|`
pub struct Head {
    /// The first word, as a value.
    pub subject: Expr,
    /// Its name is the first word as written, or empty if that is in parentheses.
    pub call: Call,
    pub aliases: Vec<String>,
}

impl Default for Head {
    fn default() -> Self {
        let call = Call { name: String::new(), args: Vec::new(), options: Vec::new() };
        Self { subject: Expr::Literal(Json::Null), call, aliases: Vec::new() }
    }
}

impl Head {
    /// A name with no arguments is a variable.
    pub fn value(self) -> Expr {
        let is_bare = self.call.args.is_empty() && self.call.options.is_empty();
        if is_bare { self.subject } else { Expr::Call(self.call.into()) }
    }
}

pub struct Reader<'s> {
    pub rest: &'s str,
    depth: usize,
}

impl<'s> Reader<'s> {
    pub fn new(rest: &'s str) -> Self {
        Self { rest, depth: 0 }
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, sign: &str) -> Read<()> {
        self.eat(sign).then_some(()).ok_or(Mistake::Unreadable)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(word);
        rest.filter(|rest| !rest.starts_with(is_in_name)).map(|rest| self.rest = rest).is_some()
    }

    /// Skips spaces.
    pub fn is_at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.starts_with(['~', '}', ')'])
    }

    pub fn head(&mut self) -> Read<Head> {
        let mut head = Head::default();
        self.rest = self.rest.trim_start();
        (head.subject, head.call.name) = if self.rest.starts_with('(') {
            (self.argument(false)?, String::new())
        } else if let Some(literal) = self.literal()? {
            let name = literal.as_str().map_or_else(|| literal.to_string(), Into::into);
            (Expr::Path(Base::Name, vec![name.clone()]), name)
        } else {
            self.path()?
        };
        while !self.is_at_end() {
            if let Some(aliases) = self.aliases()? {
                head.aliases = aliases;
            } else if let Some(name) = self.option_name() {
                let wants_list = matches!(name.as_str(), "drop" | "keep");
                head.call.options.push((name, self.argument(wants_list)?));
            } else if head.call.options.is_empty() {
                head.call.args.push(self.argument(false)?);
            } else {
                return Err(Mistake::Unreadable);
            }
        }
        Ok(head)
    }

    fn aliases(&mut self) -> Read<Option<Vec<String>>> {
        let names = self.rest.strip_prefix("as").and_then(|rest| rest.trim_start().strip_prefix('|'));
        let Some(names) = names else { return Ok(None) };
        self.rest = names.trim_start();
        let mut aliases = Vec::new();
        while !self.eat("|") {
            aliases.push(self.name().ok_or(Mistake::Unreadable)?.0);
            self.rest = self.rest.trim_start();
        }
        Ok(Some(aliases))
    }

    fn option_name(&mut self) -> Option<String> {
        let mut ahead = Self::new(self.rest);
        let (name, _) = ahead.name()?;
        self.rest = ahead.rest.trim_start().strip_prefix('=')?.trim_start();
        Some(name)
    }

    fn argument(&mut self, wants_list: bool) -> Read<Expr> {
        if self.eat("(") {
            self.depth += 1;
            if self.depth > MAX_DEPTH {
                return Err(Mistake::TooDeep);
            }
            let head = self.head()?;
            self.depth -= 1;
            return self.expect(")").map(|()| head.value());
        }
        match self.literal()?.or_else(|| self.json(wants_list)) {
            Some(literal) => Ok(Expr::Literal(literal)),
            None => self.path().map(|(path, _)| path),
        }
    }

    fn literal(&mut self) -> Read<Option<Json>> {
        if let Some(quote) = self.rest.chars().next().filter(|c| matches!(c, '"' | '\'')) {
            return self.quoted(quote).map(|text| Some(text.into()));
        }
        let end = self.rest.find(|c: char| c.is_whitespace() || matches!(c, '~' | '}' | ')'));
        let (word, rest) = self.rest.split_at(end.unwrap_or(0));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let literal = match word {
            "true" | "false" => (word == "true").into(),
            "null" | "undefined" => Json::Null,
            _ if !word.strip_prefix('-').unwrap_or(word).splitn(2, '.').all(is_digits) => return Ok(None),
            _ => word.parse::<i64>().map_or_else(|_| word.parse::<f64>().ok().into(), Json::from),
        };
        self.rest = rest;
        Ok(Some(literal))
    }

    /// Takes JSON's escapes. Any other backslash stays.
    fn quoted(&mut self, quote: char) -> Read<String> {
        let (mut text, mut rest) = (String::new(), &self.rest[1..]);
        loop {
            let (plain, special) = rest.split_at(rest.find([quote, '\\']).ok_or(Mistake::Unreadable)?);
            text.push_str(plain);
            let Some(escaped) = special.strip_prefix('\\') else {
                self.rest = &special[1..];
                return Ok(text);
            };
            // `\n`, `\u00e9`, or a surrogate pair.
            let decode = |length| {
                let escape = format!("\"{}\"", special.get(..length)?);
                Some((serde_json::from_str::<String>(&escape).ok()?, length))
            };
            let (meant, length) = match escaped.chars().next() {
                Some(next) if next == quote => Some((quote.into(), 2)),
                Some('"') => None,
                _ => [2, 6, 12].into_iter().find_map(decode),
            }
            .unwrap_or(("\\".into(), 1));
            text.push_str(&meant);
            rest = &special[length..];
        }
    }

    /// A list or an object. `[0]` is a name in Handlebars, so a list takes a comma or a quote.
    fn json(&mut self, wants_list: bool) -> Option<Json> {
        self.rest.starts_with(['[', '{']).then_some(())?;
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<Json>();
        let value = values.next()?.ok()?;
        let (written, rest) = self.rest.split_at(values.byte_offset());
        let is_json = wants_list || written.len() == 2 || written.contains([',', '"']);
        (is_json && !rest.starts_with(['.', '/'])).then(|| self.rest = rest).map(|()| value)
    }

    /// With the path as written, less its brackets.
    fn path(&mut self) -> Read<(Expr, String)> {
        let is_data = self.eat("@");
        let mut written = String::from(if is_data { "@" } else { "" });
        let (mut keys, mut up) = (Vec::new(), None);
        loop {
            let (name, is_bracketed) = self.name().ok_or(Mistake::Unreadable)?;
            written.push_str(&name);
            match name.as_str() {
                "this" | "." | ".." if !is_bracketed && !keys.is_empty() => return Err(Mistake::Unreadable),
                "this" | "." | ".." if !is_bracketed => *up.get_or_insert(0) += usize::from(name == ".."),
                _ => keys.push(name),
            }
            let rest = self.rest.trim_start();
            if !rest.starts_with(['.', '/']) || dots(rest) > 0 {
                break;
            }
            written.push_str(&rest[..1]);
            self.rest = rest[1..].trim_start();
        }
        let base = match up {
            _ if is_data && !keys.is_empty() => Base::Data(up.unwrap_or(0)),
            Some(up) => Base::Up(up),
            None => Base::Name,
        };
        Ok((Expr::Path(base, keys), written))
    }

    /// One step of a path, and whether it is in brackets.
    fn name(&mut self) -> Option<(String, bool)> {
        if let Some(inside) = self.rest.strip_prefix('[') {
            let (end, _) = inside.match_indices(']').find(|(end, _)| !inside[..*end].ends_with('\\'))?;
            self.rest = &inside[end + 1..];
            return Some((inside[..end].replace("\\]", "]").replace("\\\\", "\\"), true));
        }
        let length = self.rest.find(|c| !is_in_name(c))?.max(dots(self.rest));
        let (name, rest) = self.rest.split_at(length);
        (length > 0 && (name == ".." || rest.starts_with(ends_name))).then(|| self.rest = rest)?;
        Some((name.into(), false))
    }
}

fn is_in_name(c: char) -> bool {
    !c.is_whitespace() && (!c.is_ascii_punctuation() || matches!(c, '$' | '-' | ':' | '?' | '_'))
}

fn ends_name(c: char) -> bool {
    c.is_whitespace() || matches!(c, '=' | '~' | '}' | '/' | '.' | ')' | '|')
}

/// The length of the `..` or `.` that begins `text` as a name, and not as a separator.
fn dots(text: &str) -> usize {
    match text.strip_prefix('.') {
        Some(rest) if rest.starts_with('.') => 2,
        Some(rest) if rest.starts_with(ends_name) => 1,
        _ => 0,
    }
}
