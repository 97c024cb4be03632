//! From Handlebars' parse tree to ours. Shared with `build.rs`.

use std::collections::{BTreeSet, HashMap};

use handlebars::template::{BlockParam, DecoratorTemplate, HelperTemplate, Parameter, TemplateElement};
use handlebars::{Path, PathSeg, Template, TemplateErrorReason};

use super::syntax::{At, Base, Block, Call, Expr, Include, Node};

const MAX_DEPTH: usize = 32;
const MAX_BRANCHES: usize = 64;

type Parsed<T> = Result<T, (At, String)>;

pub fn parse(source: &str) -> Parsed<Vec<Node>> {
    let source = &source.replace("\r\n", "\n").replace('\r', "\n");
    let Survey { imbalance, closed_alone } = survey(source)?;
    let template = Template::compile(source).map_err(|error| {
        let at = error.pos().map_or(At(1, 1), |(line, column)| At(line, column));
        imbalance.unwrap_or_else(|| match error.reason() {
            TemplateErrorReason::InvalidSyntax(_) => {
                (at, "this tag cannot be read; look for a missing quote, bracket or name".into())
            }
            reason => (at, reason.to_string()),
        })
    })?;
    Converter { lines: source.lines().collect(), closed_alone }.nodes(Some(&template), At(1, 1))
}

/// What Handlebars' parser does not say.
struct Survey {
    /// The first tag that lacks its partner, which the parser notices only at the end of the file.
    imbalance: Option<(At, String)>,
    /// The blocks whose closing tag has its line to itself.
    closed_alone: BTreeSet<At>,
}

/// Refuses nesting that would exhaust the stack.
fn survey(source: &str) -> Parsed<Survey> {
    let at = |offset: usize| {
        let before = &source[..offset];
        At(before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap_or("").chars().count() + 1)
    };
    let (mut open, mut imbalance, mut next) = (Vec::<(usize, &str, usize)>::new(), None, 0);
    let mut closed_alone = BTreeSet::new();
    while let Some(start) = source[next..].find("{{").map(|found| next + found) {
        next = start + 2;
        let rest = &source[next..];
        if source[..start].ends_with('\\') && !source[..start].ends_with("\\\\") {
            continue;
        }
        let length = rest.find(if rest.starts_with("!--") { "--}}" } else { "}}" });
        let tag = rest[..length.unwrap_or(rest.len())].trim_start_matches(['~', ' ']);
        next += length.unwrap_or(rest.len());
        if length.is_none() || !tag.starts_with('!') && tag.contains("{{") {
            imbalance.get_or_insert((start, "this {{ has no }} to close it".to_owned()));
        }
        let name =
            tag.trim_start_matches(['#', '/', '>', '*', ' ']).split([' ', '\n', '~']).next().unwrap_or("");
        match tag.chars().next() {
            Some('!') => continue,
            Some('#') => open.push((start, name, 0)),
            Some('^') if tag.trim_end_matches(['~', ' ']) != "^" => {
                imbalance.get_or_insert((start, "write {{#unless …}} in place of {{^…}}".to_owned()));
            }
            Some('/') => match open.pop() {
                Some((opened_at, opened, _)) if opened == name => {
                    let line = source[..start].rfind('\n').and_then(|end| source[end + 1..].lines().next());
                    closed_alone.extend(line.filter(|line| is_one_tag(line)).map(|_| at(opened_at)));
                }
                Some((start, opened, _)) => _ = imbalance.get_or_insert((start, unclosed(opened))),
                None => _ = imbalance.get_or_insert((start, format!("{{{{/{name}}}}} closes nothing"))),
            },
            _ if name == "else" => open.last_mut().into_iter().for_each(|block| block.2 += 1),
            _ => {}
        }
        let branches: usize = open.iter().map(|block| block.2).sum();
        if open.len() > MAX_DEPTH
            || branches > MAX_BRANCHES
            || tag.matches(['(', '[', '{']).count() > MAX_DEPTH
        {
            return Err((
                at(start),
                format!("nested more than {MAX_DEPTH} deep; move part of it to a partial"),
            ));
        }
    }
    let imbalance = imbalance.or(open.pop().map(|(start, name, _)| (start, unclosed(name))));
    Ok(Survey { imbalance: imbalance.map(|(offset, message)| (at(offset), message)), closed_alone })
}

fn is_one_tag(line: &str) -> bool {
    let inside = line.trim().strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
    inside.is_some_and(|inside| !inside.contains("{{") && !inside.ends_with('~'))
}

fn unclosed(name: &str) -> String {
    format!("this {{{{#{name}}}}} has no {{{{/{name}}}}} to close it")
}

struct Converter<'a> {
    lines: Vec<&'a str>,
    closed_alone: BTreeSet<At>,
}

impl Converter<'_> {
    fn nodes(&self, template: Option<&Template>, parent: At) -> Parsed<Vec<Node>> {
        let Some(template) = template else { return Ok(Vec::new()) };
        let node = |(index, element)| {
            let at = template.mapping.get::<usize>(index).map_or(parent, |found| At(found.0, found.1));
            self.node(element, at).transpose()
        };
        template.elements.iter().enumerate().filter_map(node).collect()
    }

    fn node(&self, element: &TemplateElement, at: At) -> Parsed<Option<Node>> {
        Ok(Some(match element {
            TemplateElement::RawString(text) if !text.is_empty() => Node::Text(text.clone()),
            TemplateElement::Expression(tag) => Node::Print { at, value: value(tag), raw: false },
            TemplateElement::HtmlExpression(tag) => Node::Print { at, value: value(tag), raw: true },
            TemplateElement::HelperBlock(tag) => Node::Block(Box::new(Block {
                at,
                call: call(tag),
                aliases: match &tag.block_param {
                    Some(BlockParam::Single(item)) => vec![name(item)],
                    Some(BlockParam::Pair((item, key))) => vec![name(item), name(key)],
                    _ => Vec::new(),
                },
                body: self.nodes(tag.template.as_ref(), at)?,
                otherwise: self.nodes(tag.inverse.as_ref(), at)?,
                ends_line: self.closed_alone.contains(&at),
            })),
            TemplateElement::PartialExpression(tag) | TemplateElement::PartialBlock(tag) => {
                Node::Include(Box::new(self.include(tag, at)?))
            }
            TemplateElement::DecoratorExpression(tag) | TemplateElement::DecoratorBlock(tag) => {
                match (name(&tag.name).as_str(), tag.params.first()) {
                    ("inline", Some(Parameter::Literal(serde_json::Value::String(name)))) => {
                        Node::Inline(name.clone(), self.nodes(tag.template.as_ref(), at)?)
                    }
                    _ => return Err((at, "the only decorator is {{#*inline \"name\"}}".into())),
                }
            }
            _ => return Ok(None),
        }))
    }

    fn include(&self, tag: &DecoratorTemplate, at: At) -> Parsed<Include> {
        let line = self.lines.get(at.0 - 1).copied().unwrap_or_default();
        Ok(Include {
            at,
            name: match &tag.name {
                Parameter::Subexpression(_) => expr(&tag.name),
                written => Expr::Literal(name(written).trim_matches(['\'', '[', ']']).into()),
            },
            context: tag.params.first().map(expr),
            options: options(&tag.hash),
            alone: is_one_tag(line).then(|| tag.indent.clone().unwrap_or_default()),
            body: tag.template.as_ref().map(|body| self.nodes(Some(body), at)).transpose()?,
        })
    }
}

fn name(parameter: &Parameter) -> String {
    parameter.as_name().unwrap_or_default().into()
}

fn value(tag: &HelperTemplate) -> Expr {
    if tag.params.is_empty() && tag.hash.is_empty() {
        expr(&tag.name)
    } else {
        Expr::Call(Box::new(call(tag)))
    }
}

fn call(tag: &HelperTemplate) -> Call {
    Call { name: name(&tag.name), args: tag.params.iter().map(expr).collect(), options: options(&tag.hash) }
}

fn options(hash: &HashMap<String, Parameter>) -> Vec<(String, Expr)> {
    let mut options: Vec<_> = hash.iter().map(|(key, value)| (key.clone(), expr(value))).collect();
    options.sort_by(|a, b| a.0.cmp(&b.0));
    options
}

fn expr(parameter: &Parameter) -> Expr {
    match parameter {
        Parameter::Literal(value) => Expr::Literal(value.clone()),
        Parameter::Path(Path::Local((_, key, _))) if key == "root" => Expr::Path(Base::Root, Vec::new()),
        Parameter::Path(Path::Local((up, key, _))) => Expr::Path(Base::Loop(*up), vec![key.clone()]),
        Parameter::Path(Path::Relative((segments, written))) => {
            let key = |segment: &PathSeg| match segment {
                PathSeg::Named(key) => Some(key.clone()),
                _ => None,
            };
            let base = match written.matches("../").count() {
                _ if written.starts_with("@root") => Base::Root,
                0 if !matches!(written.split(['.', '/']).next(), Some("this" | "")) => Base::Name,
                up => Base::Up(up),
            };
            Expr::Path(base, segments.iter().filter_map(key).collect())
        }
        Parameter::Subexpression(inner) => match inner.as_element() {
            TemplateElement::Expression(tag) => value(tag),
            _ => Expr::Literal(serde_json::Value::Null),
        },
        other => Expr::Path(Base::Name, vec![name(other)]),
    }
}
