//! `{{> partial}}`: a file, an inline partial, or the block that was passed to one.

use std::borrow::Cow;
use std::rc::Rc;

use super::scope::{Frame, Scope, Stack};
use super::{Outcome, Run};
use crate::config::suggest;
use crate::render::layout;
use crate::render::library::Template;
use crate::render::syntax::{Include, Node};
use crate::render::value::Value;

/// Part of a template that is run from somewhere else, with what it could see where it was written.
pub struct Closure<'a> {
    nodes: &'a [Node],
    scope: Scope<'a>,
    file: &'a Template,
    /// Its file's place in `Run::inlines`.
    owner: usize,
    /// For a partial's block, what `@partial-block` means within it.
    passed: Option<Rc<Closure<'a>>>,
}

impl Closure<'_> {
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }
}

pub type Inlines<'a> = Stack<(&'a str, Rc<Closure<'a>>)>;

impl<'a> Run<'a> {
    fn closure(&self, nodes: &'a [Node], scope: Scope<'a>) -> Rc<Closure<'a>> {
        Rc::new(Closure { nodes, scope, file: self.file, owner: self.owner, passed: self.frame().passed })
    }

    /// The inline partials in force, and those that `nodes` define. Their `../` leads to `levels`.
    pub(super) fn inlines_with(&self, nodes: &'a [Node], levels: &Stack<Value<'a>>) -> Inlines<'a> {
        let mut inlines = self.inlines[self.owner].clone();
        for node in nodes {
            let Node::Inline(name, body) = node else { break };
            let scope = Scope { levels: levels.clone(), ..self.scope.clone() };
            inlines = inlines.with((name, self.closure(body, scope)));
        }
        inlines
    }

    pub(super) fn include(&mut self, include: &'a Include) -> Outcome {
        self.at = include.at;
        let (name, options) = (self.value(&include.name)?, self.options(&include.options)?);
        let this = match &include.context {
            Some(context) => self.value(context)?,
            None => self.scope.this.clone(),
        };
        let this = if options.is_empty() { this } else { extended(&this, &options) };
        let frames = self.frames.clone();
        let start = self.start_of(|run| run.partial(&name.text(), include.body.as_deref(), this, options))?;
        self.frames = frames;
        layout::place_partial(&mut self.out, start, &include.place);
        Ok(())
    }

    fn partial(
        &mut self,
        name: &str,
        body: Option<&'a [Node]>,
        this: Value<'a>,
        options: Vec<(&'a str, Value<'a>)>,
    ) -> Outcome {
        let passed = self.frame().passed.filter(|_| name == "@partial-block");
        let block = body.map(|body| self.closure(body, self.scope.clone()));
        if block.is_some() {
            self.frames = self.frames.with(Frame { passed: block.clone(), ..self.frame() });
        }
        let enter = |scope: &Scope<'a>| {
            let given =
                options.iter().rev().fold(scope.options.clone(), |all, option| all.with(option.clone()));
            Scope { options: given, ..scope.at(this.clone()) }
        };
        let inline =
            self.inlines[self.owner].iter().find(|inline| inline.0 == name).map(|inline| inline.1.clone());
        if let Some(inline) = inline {
            return self.call(&inline, enter(&inline.scope));
        }
        let users = self.library.user(name);
        let usable = users.filter(|file| !file.is_among(self.set_aside));
        match (usable.or_else(|| self.library.shipped(name)), passed.or(block)) {
            (Some(file), _) => {
                let inlines = self.inlines_with(body.unwrap_or_default(), &self.scope.levels);
                self.template(file, enter(&Scope::default()), inlines)
            }
            (None, Some(block)) => {
                self.frames = self.frames.with(Frame { passed: block.passed.clone(), ..self.frame() });
                self.call(&block, enter(&block.scope))
            }
            (None, None) if users.is_some() => {
                Err(self.fail(format!("this needs {name}.hbs, which is broken")))
            }
            (None, None) => Err(self.fail(suggest::unknown("partial", name, self.library.names()))),
        }
    }

    fn call(&mut self, closure: &Closure<'a>, scope: Scope<'a>) -> Outcome {
        self.in_file(closure.file, closure.owner, |run| {
            run.enter(closure.nodes, scope, &closure.scope.levels)
        })
    }
}

/// The fields of `value`, or its items by their index, with a partial's options laid over them.
fn extended<'a>(value: &Value<'a>, options: &[(&'a str, Value<'a>)]) -> Value<'a> {
    let numbered = |(index, item): (usize, Value<'a>)| (Cow::Owned(index.to_string()), item);
    let mut fields: Vec<_> = match value {
        Value::Map(fields) => fields.to_vec(),
        Value::Text(text) => text.chars().map(|c| c.to_string().into()).enumerate().map(numbered).collect(),
        other => other.items().iter().cloned().enumerate().map(numbered).collect(),
    };
    // Handlebars.js takes them from the last to the first.
    for (name, value) in options.iter().rev().cloned() {
        match fields.iter_mut().find(|field| field.0 == name) {
            Some(field) => field.1 = value,
            None => fields.push((name.into(), value)),
        }
    }
    Value::Map(fields.into())
}
