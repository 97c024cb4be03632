//! Reads a template by the grammar of Handlebars.js.

mod expr;
mod tags;
mod whitespace;

use expr::Head;
use tags::{Kind, Scanner, Strip, Tag, Token};
use whitespace::{Alone, Text};

use super::syntax::{At, Block, Expr, Include, Node, Place};

const MAX_DEPTH: usize = 32;
const MAX_BRANCHES: usize = 64;

type Parsed<T> = Result<T, (At, String)>;

/// A node whose whitespace is not settled yet.
enum Item<'s> {
    Text(Text<'s>),
    Single(Tag, Option<Alone<'s>>),
    Pair(Box<Pair<'s>>),
}

/// An opening tag, and all up to its closing tag.
struct Pair<'s> {
    open: Tag,
    body: Option<Vec<Item<'s>>>,
    otherwise: Option<Vec<Item<'s>>>,
    /// `otherwise` is the one block that `{{else if …}}` opens.
    is_chained: bool,
    at_else: Strip,
    at_close: Strip,
    closed_alone: Option<Alone<'s>>,
}

pub fn parse(source: &str) -> Parsed<Vec<Node>> {
    if source.contains('\r') {
        return parse(&source.replace("\r\n", "\n").replace('\r', "\n"));
    }
    let mut parser = Parser { scanner: Scanner::new(source), depth: 0, branches: 0 };
    match parser.items()? {
        (mut items, None) => {
            whitespace::settle(&mut items, true);
            nodes(items, true)
        }
        (_, Some(Tag { kind: Kind::Close, at, head, .. })) => {
            Err((at, format!("{{{{/{}}}}} closes nothing", head.call.name)))
        }
        (_, Some(tag)) => Err((tag.at, "this {{else}} is in no block".into())),
    }
}

fn too_deep() -> String {
    format!("nested more than {MAX_DEPTH} deep; move part of it to a partial")
}

struct Parser<'s> {
    scanner: Scanner<'s>,
    depth: usize,
    branches: usize,
}

impl<'s> Parser<'s> {
    /// Up to the `{{else}}` or closing tag that ends them.
    fn items(&mut self) -> Parsed<(Vec<Item<'s>>, Option<Tag>)> {
        let mut items = Vec::new();
        while let Some(token) = self.scanner.next()? {
            items.push(match token {
                Token::Text(text) => Item::Text(Text::new(text)),
                Token::Tag(tag) => match tag.kind {
                    Kind::Else | Kind::ElseOpen | Kind::Close => return Ok((items, Some(tag))),
                    Kind::Comment | Kind::Print { .. } | Kind::Partial => Item::Single(tag, None),
                    _ => Item::Pair(self.block(tag)?.into()),
                },
            });
        }
        Ok((items, None))
    }

    fn block(&mut self, open: Tag) -> Parsed<Pair<'s>> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err((open.at, too_deep()));
        }
        let (mut pair, end) = self.branches(open)?;
        self.depth -= 1;
        let Tag { at, kind, head: Head { call, .. }, .. } = &pair.open;
        let close = match end {
            Some(end) if end.kind == Kind::Close && end.head.call.name == call.name => end,
            Some(end) if end.kind != Kind::Close => {
                return Err((end.at, format!("{{{{#{}}}}} has had its last {{{{else}}}}", call.name)));
            }
            _ => {
                let sign = if *kind == Kind::OpenInverted { '^' } else { '#' };
                let name = &call.name;
                return Err((*at, format!("this {{{{{sign}{name}}}}} has no {{{{/{name}}}}} to close it")));
            }
        };
        pair.at_close = close.strip;
        if let (true, Some([Item::Pair(next)])) = (pair.is_chained, pair.otherwise.as_deref_mut()) {
            next.at_close = close.strip;
        }
        if pair.open.kind == Kind::OpenInverted {
            std::mem::swap(&mut pair.body, &mut pair.otherwise);
        }
        Ok(pair)
    }

    /// A block's body and its `{{else}}`s, and the tag that follows them.
    fn branches(&mut self, open: Tag) -> Parsed<(Pair<'s>, Option<Tag>)> {
        let (body, end) = self.items()?;
        let mut pair = Pair {
            // In Handlebars.js a later link of a chain trims at its end as it does at its start.
            at_close: open.strip,
            open,
            body: Some(body),
            otherwise: None,
            is_chained: false,
            at_else: Strip::default(),
            closed_alone: None,
        };
        let tag = match end {
            Some(tag) if tag.kind != Kind::Close => tag,
            end => return Ok((pair, end)),
        };
        if matches!(pair.open.kind, Kind::OpenPartial | Kind::OpenInline) {
            return Err((tag.at, "a partial cannot have an {{else}}".into()));
        }
        (pair.at_else, pair.is_chained) = (tag.strip, tag.kind == Kind::ElseOpen);
        self.branches += 1;
        if self.branches > MAX_BRANCHES {
            return Err((tag.at, too_deep()));
        }
        let (otherwise, end) = match pair.is_chained {
            true => self.branches(tag).map(|(next, end)| (vec![Item::Pair(next.into())], end))?,
            false => self.items()?,
        };
        self.branches -= 1;
        pair.otherwise = Some(otherwise);
        Ok((pair, end))
    }
}

fn nodes(items: Vec<Item>, is_file: bool) -> Parsed<Vec<Node>> {
    let (count, mut all) = (items.len(), Vec::with_capacity(items.len()));
    let inner = |items: Option<Vec<Item>>| nodes(items.unwrap_or_default(), false);
    for (index, item) in items.into_iter().enumerate() {
        let place = |alone: Option<Alone>| match alone {
            None if !is_file || index + 1 < count => Place::Within,
            alone => {
                let Alone { indentation, ends_line } = alone.unwrap_or_default();
                Place::Alone { indentation: indentation.into(), ends_line }
            }
        };
        match item {
            Item::Text(text) if text.kept.is_empty() => {}
            Item::Text(text) => match all.last_mut() {
                Some(Node::Text(before)) => before.push_str(text.kept),
                _ => all.push(Node::Text(text.kept.into())),
            },
            Item::Single(Tag { kind: Kind::Print { raw }, at, head, .. }, _) => {
                all.push(Node::Print { at, value: head.value(), raw });
            }
            Item::Single(Tag { kind: Kind::Comment, .. }, _) => {}
            Item::Single(tag, alone) => all.push(include(tag, place(alone), None)?),
            Item::Pair(pair) => all.push(match pair.open.kind {
                Kind::OpenPartial => include(pair.open, place(pair.closed_alone), Some(inner(pair.body)?))?,
                Kind::OpenInline => Node::Inline(inline_name(&pair.open)?, inner(pair.body)?),
                _ => {
                    let Head { subject, call, aliases } = pair.open.head;
                    Node::Block(Box::new(Block {
                        at: pair.open.at,
                        section: (call.args.is_empty() && call.options.is_empty()).then_some(subject),
                        call,
                        aliases,
                        body: inner(pair.body)?,
                        otherwise: inner(pair.otherwise)?,
                        ends_line: pair.closed_alone.is_some() && !pair.at_close.after,
                    }))
                }
            }),
        }
    }
    all.sort_by_key(|node| !matches!(node, Node::Inline(..)));
    Ok(all)
}

fn include(tag: Tag, place: Place, body: Option<Vec<Node>>) -> Parsed<Node> {
    let (at, Head { subject, mut call, .. }) = (tag.at, tag.head);
    if call.args.len() > 1 {
        return Err((at, "a partial takes one value; give the others names, as in limit=3".into()));
    }
    let name = if call.name.is_empty() { subject } else { Expr::Literal(call.name.into()) };
    Ok(Node::Include(Box::new(Include {
        at,
        name,
        context: call.args.pop(),
        options: call.options,
        place,
        body,
    })))
}

fn inline_name(tag: &Tag) -> Parsed<String> {
    match (tag.head.call.name.as_str(), tag.head.call.args.first()) {
        ("inline", Some(Expr::Literal(name))) => {
            Ok(name.as_str().map_or_else(|| name.to_string(), Into::into))
        }
        _ => Err((tag.at, tags::ONLY_DECORATOR.into())),
    }
}
