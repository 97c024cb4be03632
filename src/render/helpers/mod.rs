//! Every helper, with the words that `burgee template vars` and the reference page show for it.

mod blocks;
mod functions;
pub mod link;

pub use blocks::{BLOCKS, run_section};
pub use functions::FUNCTIONS;

use super::Stage;
use super::eval::{Outcome, Run};
use super::syntax::{Block, Call, Expr};
use super::value::Value;
use crate::config::suggest;

/// Handlebars' own helpers, which ignore options that they do not know.
const STANDARD: [&str; 6] = ["if", "unless", "each", "with", "lookup", "log"];

pub struct Helper<F> {
    pub name: &'static str,
    /// Its arguments: `NEEDED`, `[OPTIONAL]`, `MORE…` and `option=`. Calls are checked against this.
    pub takes: &'static str,
    pub about: &'static str,
    /// A template that shows it at work on the whole view.
    pub example: &'static str,
    pub run: F,
}

pub type Function = for<'a> fn(&Args<'a>) -> Value<'a>;
pub type BlockFunction = for<'a> fn(&mut Run<'a>, &'a Block, &Args<'a>) -> Outcome;

pub struct Args<'a> {
    pub stage: &'a Stage<'a>,
    pub values: Vec<Value<'a>>,
    pub options: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Args<'a> {
    pub fn get(&self, index: usize) -> &Value<'a> {
        self.values.get(index).unwrap_or(&Value::Null)
    }

    pub fn option(&self, name: &str) -> &Value<'a> {
        self.options.iter().find(|option| option.0 == name).map_or(&Value::Null, |option| &option.1)
    }
}

pub fn function(call: &Call) -> Result<&'static Helper<Function>, String> {
    match FUNCTIONS.iter().find(|helper| helper.name == call.name) {
        Some(helper) => helper.accept(call),
        None if BLOCKS.iter().any(|block| block.name == call.name) => {
            Err(format!("{0} is a block: write {{{{#{0} …}}}}…{{{{/{0}}}}}", call.name))
        }
        None => Err(suggest::unknown("helper", &call.name, FUNCTIONS.iter().map(|helper| helper.name))),
    }
}

/// What a block that is no helper is about, as in `{{#sessions}}`.
pub fn section(block: &Block) -> Option<&Expr> {
    block.section.as_ref().filter(|_| BLOCKS.iter().all(|helper| helper.name != block.call.name))
}

pub fn block(call: &Call) -> Result<&'static Helper<BlockFunction>, String> {
    let names = || BLOCKS.iter().map(|helper| helper.name);
    match BLOCKS.iter().find(|helper| helper.name == call.name) {
        Some(helper) => helper.accept(call),
        None if FUNCTIONS.iter().any(|function| function.name == call.name) => {
            Err(format!("{0} is not a block: write {{{{#if ({0} …)}}}} or {{{{{0} …}}}}", call.name))
        }
        None => Err(suggest::unknown("block", &call.name, names())),
    }
}

impl<F> Helper<F> {
    fn accept(&self, call: &Call) -> Result<&Self, String> {
        let words = || self.takes.split_ascii_whitespace();
        let (needed, max) = words().fold((0, 0_usize), |(needed, max), word| match word {
            option if option.ends_with('=') => (needed, max),
            many if many.contains('…') => (needed + usize::from(!many.starts_with('[')), usize::MAX),
            optional if optional.starts_with('[') => (needed, max + 1),
            _ => (needed + 1, max + 1),
        });
        let known = |name: &String| {
            STANDARD.contains(&self.name) || words().any(|word| word.strip_suffix('=') == Some(name))
        };
        if (needed..=max).contains(&call.args.len()) && call.options.iter().all(|option| known(&option.0)) {
            return Ok(self);
        }
        let takes = if self.takes.is_empty() { "no arguments" } else { self.takes };
        Err(format!("{} takes {takes}, as in {}", self.name, self.example))
    }
}
