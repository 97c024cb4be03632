//! Every helper, with the words that `burgee template vars` and the reference page show for it.

mod blocks;
mod functions;

pub use blocks::{BLOCKS, COMPUTED, ENDS_LINE, section};
pub use functions::{FUNCTIONS, lookup};

use super::adapter::call::Helper;
use crate::config::suggest;

/// Handlebars' own helpers, which ignore options that they do not know.
const STANDARD: [&str; 6] = ["if", "unless", "each", "with", "lookup", "log"];

/// Whether there is such a helper, and it takes so many arguments and these options.
pub fn check(name: &str, is_block: bool, count: usize, options: &[&str]) -> Result<(), String> {
    let function = FUNCTIONS.iter().find(|helper| helper.name == name);
    match (is_block, BLOCKS.iter().find(|helper| helper.name == name), function) {
        (true, Some(block), _) => accept(block, count, options),
        (false, _, Some(function)) => accept(function, count, options),
        (true, _, Some(_)) => {
            Err(format!("{name} is not a block: write {{{{#if ({name} …)}}}} or {{{{{name} …}}}}"))
        }
        (false, Some(_), _) => Err(format!("{name} is a block: write {{{{#{name} …}}}}…{{{{/{name}}}}}")),
        (true, ..) => Err(suggest::unknown("block", name, BLOCKS.iter().map(|helper| helper.name))),
        (false, ..) => Err(suggest::unknown("helper", name, FUNCTIONS.iter().map(|helper| helper.name))),
    }
}

fn accept<F>(helper: &Helper<F>, count: usize, options: &[&str]) -> Result<(), String> {
    let Helper { name, takes, example, .. } = helper;
    let words = || takes.split_ascii_whitespace();
    let (needed, max) = words().fold((0, 0_usize), |(needed, max), word| match word {
        option if option.ends_with('=') => (needed, max),
        many if many.contains('…') => (needed + usize::from(!many.starts_with('[')), usize::MAX),
        optional if optional.starts_with('[') => (needed, max + 1),
        _ => (needed + 1, max + 1),
    });
    let known =
        |option: &&str| STANDARD.contains(name) || words().any(|word| word.strip_suffix('=') == Some(option));
    if (needed..=max).contains(&count) && options.iter().all(known) {
        return Ok(());
    }
    Err(format!("{name} takes {}, as in {example}", if takes.is_empty() { "no arguments" } else { takes }))
}
