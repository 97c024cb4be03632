//! What a helper is given: its arguments, its body, and the state of the render, with the limits on it.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use handlebars::template::TemplateElement;
use handlebars::{
    BlockContext, BlockParamHolder, Context, Handlebars, Output, PathAndJson, RenderContext, RenderError,
    RenderErrorReason, Renderable, Template,
};
use rustix::time::{ClockId, clock_gettime};
use serde_json::Value as Json;

use super::json::{self, Read, Root, STEP};
use crate::render::layout::Line;
use crate::render::stage::Stage;
use crate::render::style::Style;

/// Of blocks and partials together. It fits a stack of 1 MiB.
const MAX_DEPTH: usize = 120;
const MAX_STEPS: usize = 2_000_000;
/// Steps miss the copies that the crate makes.
pub const MAX_CPU_TIME: Duration = Duration::from_millis(800);
pub const MAX_OUTPUT_BYTES: usize = 4 << 20;

pub type Outcome<T = ()> = Result<T, RenderError>;
pub type Function = fn(&Args) -> Json;
pub type Block = fn(&mut Call) -> Outcome;

pub fn fail(message: impl Into<String>) -> RenderError {
    RenderErrorReason::Other(message.into()).into()
}

pub fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

pub struct Helper<F> {
    pub name: &'static str,
    /// Its arguments: `NEEDED`, `[OPTIONAL]`, `MORE…` and `option=`. Calls are checked against this.
    pub takes: &'static str,
    pub about: &'static str,
    /// A template that shows it at work on the whole view.
    pub example: &'static str,
    pub run: F,
}

#[derive(Default)]
pub struct State {
    pub out: String,
    /// The style that text has at this point, to return to after a coloured stretch.
    pub style: Style,
    pub line: Option<Line>,
    /// In a `line`: how many cells `shorten` has yet to save, and whether it left any to spare.
    pub excess: Option<(usize, bool)>,
    /// The key, index and length of each open loop. They follow a render into partials.
    pub loops: Vec<(Json, usize, usize)>,
    /// By the clock, which is cheap to read, and then in the thread's CPU time. Shipped templates have none.
    pub deadline: Option<(Instant, Duration)>,
    /// Where each open capture began in `out`.
    starts: Vec<usize>,
    depth: usize,
    steps: usize,
}

impl State {
    pub fn spend(&mut self, steps: usize) -> Outcome {
        self.steps += steps;
        if self.out.len() > MAX_OUTPUT_BYTES {
            return Err(fail(format!("the output is over the limit of {} MiB", MAX_OUTPUT_BYTES >> 20)));
        }
        let is_late = self.deadline.is_some_and(|(clock, cpu)| Instant::now() > clock && cpu_time() > cpu);
        if is_late || self.steps > MAX_STEPS {
            return Err(fail("this takes too many steps; look for loops within loops"));
        }
        Ok(())
    }

    /// Takes the output from `start` on, which may reach back before an open capture.
    pub fn take_from(&mut self, start: usize) -> String {
        self.starts.iter_mut().for_each(|open| *open = start.min(*open));
        self.out.split_off(start)
    }
}

/// One thread renders, but the crate wants helpers that are `Sync`.
#[derive(Default)]
pub struct Shared(Mutex<State>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a block's body or a partial.
    pub fn nested(&self, draw: impl FnOnce() -> Outcome) -> Outcome {
        let mut state = self.lock();
        state.depth += 1;
        if state.depth > MAX_DEPTH {
            return Err(fail("partials include each other without end"));
        }
        state.spend(1)?;
        drop(state);
        draw().inspect(|()| self.lock().depth -= 1)
    }

    /// What `draw` prints, taken back out of the output.
    pub fn capture(&self, draw: impl FnOnce() -> Outcome) -> Outcome<String> {
        let start = self.lock().out.len();
        self.lock().starts.push(start);
        draw()?;
        let mut state = self.lock();
        let start = state.starts.pop().unwrap_or_default();
        let captured = state.out.split_off(start);
        state.spend(captured.len() / 64).map(|()| captured)
    }
}

impl Output for &Shared {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.lock().out.push_str(text);
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Args<'a> {
    pub stage: &'a Stage<'a>,
    pub state: &'a Shared,
    pub root: Root<'a>,
    /// Its first parameter is the helper's name.
    pub tag: &'a handlebars::Helper<'a>,
    /// The options of the partial that the tag is in. They stand in for fields that a loop's item lacks.
    pub inherited: &'a [(&'a str, Json)],
}

impl<'a> Args<'a> {
    pub fn get(&self, index: usize) -> &'a Json {
        self.tag.param(index + 1).map_or(&Json::Null, |given| self.root.resolve(self.value_of(given)))
    }

    pub fn option(&self, name: &str) -> &'a Json {
        self.tag.hash_get(name).map_or(&Json::Null, |given| self.root.resolve(self.value_of(given)))
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &'a Json> + Clone {
        (0..self.tag.params().len() - 1).map(|index| self.get(index))
    }

    /// An argument, or a handle to it, for a helper to return or step into.
    pub fn keep(&self, index: usize) -> Json {
        self.tag.param(index + 1).map(|given| self.kept(given)).unwrap_or_default()
    }

    pub fn kept(&self, given: &'a PathAndJson) -> Json {
        self.handle_of(given).map_or_else(|| self.root.resolve(self.value_of(given)).clone(), Json::String)
    }

    pub fn handle(&self, index: usize) -> Option<String> {
        self.handle_of(self.tag.param(index + 1)?)
    }

    fn handle_of(&self, given: &'a PathAndJson) -> Option<String> {
        let value = self.value_of(given);
        let path = given.context_path().filter(|_| value.is_object() || !value.items().is_empty());
        value.as_handle().map(Into::into).or(path.map(|path| [STEP, &path.join(STEP)].concat()))
    }

    fn value_of(&self, given: &'a PathAndJson) -> &'a Json {
        let name = given.relative_path().filter(|_| given.is_value_missing());
        let option = name.and_then(|name| self.inherited.iter().rfind(|option| option.0 == name));
        option.map_or(given.value(), |option| &option.1)
    }
}

/// A block helper at work.
pub struct Call<'a, 'reg, 'rc> {
    pub args: Args<'a>,
    pub tag: &'a handlebars::Helper<'rc>,
    pub registry: &'reg Handlebars<'reg>,
    pub context: &'rc Context,
    pub scope: &'a mut RenderContext<'reg, 'rc>,
}

impl<'reg: 'rc, 'rc> Call<'_, 'reg, 'rc> {
    /// Runs the body if `holds`, and otherwise what follows `{{else}}`.
    pub fn branch(&mut self, holds: bool) -> Outcome {
        let Some(body) = (if holds { self.tag.template() } else { self.tag.inverse() }) else {
            return Ok(());
        };
        // An inline partial ends with the block that defines it.
        let outer = inlines(body).next().and_then(|_| self.scope.block().cloned());
        let mut out = self.args.state;
        self.args.state.nested(|| body.render(self.registry, self.context, self.scope, &mut out))?;
        _ = self.scope.block_mut().zip(outer).map(|(block, outer)| *block = outer);
        Ok(())
    }

    pub fn capture(&mut self) -> Outcome<String> {
        self.args.state.capture(|| self.branch(true))
    }

    pub fn print(&self, text: &str) -> Outcome {
        let mut state = self.args.state.lock();
        state.out.push_str(text);
        state.spend(1)
    }

    /// Runs the body with `this` as the current value.
    pub fn within(&mut self, this: Json, key: Json) -> Outcome {
        let (alias, key_alias) = self.tag.block_param_pair().unzip();
        let alias = alias.or(self.tag.block_param()).map(|alias| (alias, this.clone()));
        let replaced = step_in(self.scope, self.args.root, this);
        for (name, value) in alias.into_iter().chain(key_alias.zip(Some(key))) {
            _ = self
                .scope
                .block_mut()
                .map(|block| block.set_block_param(name, BlockParamHolder::Value(value)));
        }
        self.branch(true)?;
        self.scope.pop_block();
        replaced.into_iter().for_each(|block| self.scope.push_block(block));
        Ok(())
    }
}

/// Makes `this` the current value. If it is already, `../` gains no level, and the replaced block is returned.
pub fn step_in<'rc>(scope: &mut RenderContext<'_, 'rc>, root: Root, this: Json) -> Option<BlockContext<'rc>> {
    let mut block = BlockContext::new();
    match this.as_handle() {
        Some(handle) if root.resolve(&this).is_object() => {
            *block.base_path_mut() = json::path(handle).map(Into::into).collect();
        }
        _ => block.set_base_value(if this.is_array() { json::boxed(this) } else { this }),
    }
    let is_same = |outer: &&BlockContext| {
        (outer.base_path(), outer.base_value()) == (block.base_path(), block.base_value())
    };
    let same = scope.block().filter(is_same).cloned();
    if same.is_none() {
        scope.push_block(block);
    }
    same
}

/// The inline partials that a body defines. Compiling puts them first.
pub fn inlines(body: &Template) -> impl Iterator<Item = (&str, &Template)> {
    body.elements.iter().map_while(|element| {
        let TemplateElement::DecoratorBlock(inline) = element else { return None };
        literal(inline.params.first()?).zip(inline.template.as_ref())
    })
}

pub fn literal(parameter: &handlebars::template::Parameter) -> Option<&str> {
    if let handlebars::template::Parameter::Literal(value) = parameter { value.as_str() } else { None }
}
