//! Has the crate parse a template, then turns each tag into a call of one helper, whose first argument says what
//! to do. That helper borrows the render's state, and `{{level}}` stays a variable though a helper has that name.

use std::collections::HashMap;

use handlebars::template::{
    HelperTemplate, Parameter, Subexpression, TemplateElement as Element, TemplateMapping,
};
use handlebars::{Path, PathSeg, Template, TemplateErrorReason};
use serde_json::{Value as Json, json};

use super::scan::{self, Tag};
use crate::config::position;
use crate::render::fault::At;
use crate::render::helpers::{self, COMPUTED, ENDS_LINE};

/// The crate may copy each argument before any limit is looked at.
const MAX_ARGUMENTS: usize = 500;

/// The one helper, and what it does besides running those of `helpers`.
pub const HELPER: &str = "=";
/// `VALUE`
pub const PRINT: &str = "=print";
/// `VALUE KEY… up=`: follows a path, which began with so many `../`.
pub const FIELD: &str = "=field";
/// `NAME LOOPS`: an `@` variable, from so many loops out.
pub const DATA: &str = "=data";
/// `NAME PLACE VALUE option=…`
pub const INCLUDE: &str = "=include";
/// `MESSAGE`, and the arguments of the call that is wrong.
pub const FAIL: &str = "=fail";
pub use scan::SECTION;

pub fn compile(source: &str) -> Result<Template, (At, String)> {
    let scan = scan::scan(&source.replace("\r\n", "\n").replace('\r', "\n"))?;
    let mut template = Template::compile(&scan.text).map_err(|error| {
        let place = match error.reason() {
            TemplateErrorReason::InvalidParam(word) => {
                scan.text.find(word).map(|at| position(&scan.text, at))
            }
            _ => error.pos(),
        };
        let index = scan.tags.partition_point(|tag| Some(position(&scan.text, tag.offset)) <= place);
        (scan.tags.get(index.saturating_sub(1)).map_or(At(1, 1), |tag| tag.at), scan::UNREADABLE.into())
    })?;
    if let Some(place) = template.mapping.first().cloned() {
        Pass { tags: scan.tags.into_iter(), place, levels: 0, is_in_nested_inline: false, arguments: 0 }
            .body(&mut template)?;
    }
    Ok(template)
}

fn call(
    name: &str,
    args: impl IntoIterator<Item = Parameter>,
    options: HashMap<String, Parameter>,
) -> Subexpression {
    Subexpression::new(
        Parameter::Name(HELPER.into()),
        [literal(name)].into_iter().chain(args).collect(),
        options,
    )
}

fn literal(value: impl Into<Json>) -> Parameter {
    Parameter::Literal(value.into())
}

fn relative(steps: Vec<PathSeg>, name: &str) -> Parameter {
    Parameter::Path(Path::Relative((steps, name.into())))
}

struct Pass {
    /// In the order in which the tree meets them.
    tags: std::vec::IntoIter<Tag>,
    /// One to copy, since the crate offers no way to make one.
    place: TemplateMapping,
    /// How many `../` can stay within the file.
    levels: usize,
    is_in_nested_inline: bool,
    arguments: usize,
}

impl Pass {
    fn body(&mut self, body: &mut Template) -> Result<(), (At, String)> {
        let mut placed = Vec::with_capacity(body.elements.len());
        for element in std::mem::take(&mut body.elements) {
            let mut place = self.place.clone();
            match element {
                Element::DecoratorExpression(_) => {}
                Element::RawString(text) if text.is_empty() => {}
                // tmux's options have to be marked as the template's own.
                Element::RawString(text) if text.contains("#{") => {
                    let Element::Expression(print) = *call(PRINT, [literal(text)], HashMap::new()).element
                    else {
                        continue;
                    };
                    placed.push((Element::HtmlExpression(print), place));
                }
                Element::RawString(_) => placed.push((element, place)),
                element => {
                    let tag = self.tags.next().unwrap_or_default();
                    (At(place.0, place.1), self.arguments) = (tag.at, 0);
                    placed.push((self.element(element, tag)?, place));
                }
            }
        }
        // An inline partial holds for the whole of its block.
        placed.sort_by_key(|(element, _)| !matches!(element, Element::DecoratorBlock(_)));
        (body.elements, body.mapping) = placed.into_iter().unzip();
        Ok(())
    }

    fn element(&mut self, mut element: Element, tag: Tag) -> Result<Element, (At, String)> {
        if let Element::PartialExpression(partial) | Element::PartialBlock(partial) = element {
            if partial.params.len() > 1 {
                return Err((
                    tag.at,
                    "a partial takes one value; give the others names, as in limit=3".into(),
                ));
            }
            let (mut name, mut options) = (tag.name.clone().map_or(partial.name, literal), partial.hash);
            let mut this = partial.params.into_iter().next().unwrap_or(relative(Vec::new(), ""));
            [&mut name, &mut this]
                .into_iter()
                .chain(options.values_mut())
                .for_each(|value| self.value(value));
            let place = tag.alone.clone().or(tag.ends_file.then(Default::default));
            element = *call(INCLUDE, [name, literal(json!(place)), this], options).element;
            if let Element::Expression(include) = &mut element {
                include.template = partial.template;
            }
        } else if let Element::Expression(helper)
        | Element::HtmlExpression(helper)
        | Element::HelperBlock(helper) = &mut element
        {
            self.helper(helper, &tag);
        }
        if self.arguments > MAX_ARGUMENTS {
            return Err((tag.at, format!("a tag can have {MAX_ARGUMENTS} arguments")));
        }
        match &mut element {
            Element::DecoratorBlock(inline) => {
                let outside = (self.levels, self.is_in_nested_inline);
                (self.levels, self.is_in_nested_inline) = (0, self.levels > 0);
                self.inner(&mut inline.template, false)?;
                (self.levels, self.is_in_nested_inline) = outside;
            }
            Element::Expression(include) => self.inner(&mut include.template, true)?,
            Element::HelperBlock(block) => {
                let steps_in = ["each", "with", SECTION].map(literal).contains(&block.params[0]);
                self.inner(&mut block.template, steps_in && !tag.is_inverted)?;
                self.inner(&mut block.inverse, steps_in && tag.is_inverted)?;
                if tag.is_inverted {
                    std::mem::swap(&mut block.template, &mut block.inverse);
                }
            }
            _ => {}
        }
        Ok(element)
    }

    fn inner(&mut self, body: &mut Option<Template>, steps_in: bool) -> Result<(), (At, String)> {
        self.levels += usize::from(steps_in);
        body.iter_mut().try_for_each(|body| self.body(body))?;
        self.levels -= usize::from(steps_in);
        Ok(())
    }

    fn helper(&mut self, helper: &mut HelperTemplate, tag: &Tag) {
        let written = std::mem::replace(&mut helper.name, Parameter::Name(HELPER.into()));
        let name = written.as_name().unwrap_or_default().to_owned();
        let options: Vec<_> = helper.hash.keys().map(String::as_str).collect();
        let head = if !helper.block && helper.params.is_empty() && options.is_empty() {
            helper.params.push(written);
            vec![literal(if name == "fill" { "fill" } else { PRINT })]
        } else {
            match helpers::check(&name, helper.block, helper.params.len(), &options) {
                Err(message) if name != SECTION => vec![literal(FAIL), literal(message)],
                _ => vec![literal(name.as_str())],
            }
        };
        if name == "with"
            && matches!(&helper.params[..], [Parameter::Subexpression(inner)] if is_computed(inner))
        {
            helper.hash.insert(COMPUTED.into(), literal(true));
        }
        if tag.alone.is_some() && !tag.trims_after && ["join", "line", "segment"].contains(&name.as_str()) {
            helper.hash.insert(ENDS_LINE.into(), literal(true));
        }
        let options = helper.hash.iter_mut().filter(|(option, value)| {
            !(["drop", "keep"].contains(&option.as_str()) && matches!(value, Parameter::Literal(_)))
        });
        helper.params.iter_mut().chain(options.map(|option| option.1)).for_each(|value| self.value(value));
        helper.params.splice(..0, head);
    }

    fn value(&mut self, value: &mut Parameter) {
        self.arguments += 1;
        let with = |name, args: Vec<_>| Parameter::Subexpression(call(name, args, HashMap::new()));
        match value {
            Parameter::Subexpression(inner) => match &mut *inner.element {
                Element::Expression(bare) if bare.params.is_empty() && bare.hash.is_empty() => {
                    *value = bare.name.clone();
                    self.value(value);
                }
                Element::Expression(helper) => self.helper(helper, &Tag::default()),
                _ => {}
            },
            // `[0]` is a name in Handlebars, and a list to the crate.
            Parameter::Literal(Json::Array(list)) if matches!(list[..], [Json::Number(_)]) => {
                *value = with(FIELD, vec![relative(Vec::new(), ""), literal(list[0].to_string())]);
            }
            Parameter::Path(Path::Local((loops, name, _))) => {
                *value = with(DATA, vec![literal(name.as_str()), literal(*loops)]);
            }
            // The crate finds where a path starts. It would not see through handles, and knows no `length`.
            Parameter::Path(Path::Relative((steps, written))) => {
                let key =
                    |step: &PathSeg| if let PathSeg::Named(key) = step { Some(key.clone()) } else { None };
                let (mut keys, rules): (Vec<_>, _) = (steps.iter().filter_map(key).collect(), steps.len());
                steps.truncate(rules - keys.len());
                let is_scoped =
                    !steps.is_empty() || ["this.", "this/", "./"].iter().any(|it| written.starts_with(it));
                let is_name = |key: &String| !is_scoped && key != "length" && key.parse::<usize>().is_err();
                let up = written.matches("../").count();
                if up > self.levels && self.is_in_nested_inline {
                    let advice = "this ../ leads out of an inline partial; use @root, or pass the value to the partial";
                    return *value = with(FAIL, vec![literal(advice)]);
                }
                let start = match keys.first().is_some_and(is_name).then(|| keys.remove(0)) {
                    Some(name) => relative(vec![PathSeg::Named(name.clone())], &name),
                    None if up > self.levels => with(DATA, vec![literal("../")]),
                    None => relative(std::mem::take(steps), written),
                };
                let options = HashMap::from_iter((up > 0).then(|| ("up".into(), literal(up))));
                *value = match keys.is_empty() && up == 0 {
                    true => start,
                    false => Parameter::Subexpression(call(
                        FIELD,
                        [start].into_iter().chain(keys.into_iter().map(literal)),
                        options,
                    )),
                };
            }
            _ => {}
        }
    }
}

fn is_computed(call: &Subexpression) -> bool {
    call.is_helper() && call.name() != "lookup"
}
