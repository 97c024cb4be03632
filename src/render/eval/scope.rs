//! What a name means at one point of a template, by the rules of Handlebars.js.

use std::rc::Rc;

use super::partials::Closure;
use crate::render::syntax::Base;
use crate::render::value::Value;

/// A stack whose copies share their items.
pub struct Stack<T>(Option<Rc<(T, Stack<T>)>>);

impl<T> Default for Stack<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Clone for Stack<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// A template can make one as long as it likes, so it must not be dropped by recursion.
impl<T> Drop for Stack<T> {
    fn drop(&mut self) {
        while let Some((_, mut below)) = self.0.take().and_then(Rc::into_inner) {
            self.0 = below.0.take();
        }
    }
}

impl<T> Stack<T> {
    pub fn with(&self, item: T) -> Self {
        Self(Some(Rc::new((item, self.clone()))))
    }

    /// From the top.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.as_deref(), |(_, below)| below.0.as_deref()).map(|(item, _)| item)
    }
}

/// What depends on where a tag is written.
#[derive(Clone, Default)]
pub struct Scope<'a> {
    pub this: Value<'a>,
    /// What `../` steps through. It starts anew in each file.
    pub levels: Stack<Value<'a>>,
    pub aliases: Stack<(&'a str, Value<'a>)>,
    /// Those of the partial. Unlike in Handlebars.js, they stand in for fields that a block's value lacks.
    pub options: Stack<(&'a str, Value<'a>)>,
}

/// The `@` variables, which follow a render into partials. Each loop and each partial block adds a frame.
#[derive(Clone, Default)]
pub struct Frame<'a> {
    pub turn: Option<Turn<'a>>,
    /// What `{{> @partial-block}}` stands for.
    pub passed: Option<Rc<Closure<'a>>>,
}

#[derive(Clone)]
pub struct Turn<'a> {
    pub key: Value<'a>,
    pub index: usize,
    pub count: usize,
}

impl<'a> Scope<'a> {
    /// With another current value, which is a new level only if it differs.
    pub fn at(&self, this: Value<'a>) -> Self {
        let is_same = self.levels.iter().next().is_some_and(|level| is_loosely(level, &this));
        let levels = if is_same { self.levels.clone() } else { self.levels.with(this.clone()) };
        Self { this, levels, aliases: self.aliases.clone(), options: self.options.clone() }
    }

    pub fn look_up(
        &self,
        base: Base,
        keys: &[String],
        frames: &Stack<Frame<'a>>,
        root: &Value<'a>,
    ) -> Option<Value<'a>> {
        let descend = |start: &Value<'a>, keys: &[String]| match keys.split_first() {
            Some((first, rest)) => rest.iter().fold(start.property(first), |value, key| value.property(key)),
            None => start.clone(),
        };
        let named = |names: &Stack<(&'a str, Value<'a>)>| {
            names.iter().find(|name| name.0 == keys[0]).map(|(_, value)| descend(value, &keys[1..]))
        };
        match base {
            Base::Name => named(&self.aliases)
                .or_else(|| named(&self.options).filter(|_| !self.this.has(&keys[0])))
                .or_else(|| Some(descend(&self.this, keys))),
            Base::Up(0) => Some(descend(&self.this, keys)),
            Base::Up(up) => Some(descend(self.levels.iter().nth(up)?, keys)),
            Base::Data(up) => {
                let Frame { turn, passed } = frames.iter().nth(up)?;
                let start = match (keys[0].as_str(), turn) {
                    ("root", _) => root.clone(),
                    ("partial-block", _) => (!passed.as_ref()?.is_empty()).into(),
                    ("key", Some(turn)) => turn.key.clone(),
                    ("index", Some(turn)) => turn.index.into(),
                    ("first", Some(turn)) => (turn.index == 0).into(),
                    ("last", Some(turn)) => (turn.index + 1 == turn.count).into(),
                    _ => return None,
                };
                Some(keys[1..].iter().fold(start, |value, key| value.lookup(key)))
            }
        }
    }
}

/// JavaScript's `==`.
fn is_loosely<'a>(one: &Value<'a>, other: &Value<'a>) -> bool {
    let number = |value: &Value| match value {
        Value::Bool(truth) => Some(f64::from(*truth)),
        Value::Number(number) => Some(*number),
        text if text.text().trim().is_empty() => Some(0.0),
        text => text.text().trim().parse().ok(),
    };
    match (one, other) {
        (Value::Map(one), Value::Map(other)) => Rc::ptr_eq(one, other),
        (Value::List(one), Value::List(other)) => Rc::ptr_eq(one, other),
        (Value::Null, _) | (_, Value::Null) => one == other,
        (Value::Map(_), _) | (_, Value::Map(_)) => false,
        // A longer list has a comma, and making its text for each of its items would cost too much.
        (Value::List(items), _) | (_, Value::List(items)) if items.len() > 1 => false,
        (Value::Bool(_) | Value::Number(_), _) | (_, Value::Bool(_) | Value::Number(_)) => {
            number(one).is_some() && number(one) == number(other)
        }
        _ => one.text() == other.text(),
    }
}
