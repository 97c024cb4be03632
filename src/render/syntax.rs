//! A parsed template.

use serde::{Deserialize, Serialize};

/// Line and column, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct At(pub usize, pub usize);

#[derive(Debug)]
pub enum Node {
    Text(String),
    /// `{{value}}`, or `{{{value}}}` when raw.
    Print {
        at: At,
        value: Expr,
        raw: bool,
    },
    Block(Box<Block>),
    Include(Box<Include>),
    /// `{{#*inline "name"}}`. These come first in a list of nodes, since they hold for the whole of it.
    Inline(String, Vec<Node>),
}

#[derive(Debug)]
pub struct Block {
    pub at: At,
    pub call: Call,
    /// The value that `{{#name}}…{{/name}}` is about, unless a helper has that name.
    pub section: Option<Expr>,
    /// `as |item index|`
    pub aliases: Vec<String>,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
    /// The closing tag has its line to itself.
    pub ends_line: bool,
}

#[derive(Debug)]
pub struct Include {
    pub at: At,
    pub name: Expr,
    pub context: Option<Expr>,
    pub options: Vec<(String, Expr)>,
    pub place: Place,
    /// The contents of `{{#> name}}…{{/name}}`.
    pub body: Option<Vec<Node>>,
}

/// Where a partial's tag stands.
#[derive(Debug)]
pub enum Place {
    /// More follows on its line.
    Within,
    /// It has a line to itself, or is the last thing in the file.
    Alone { indentation: String, ends_line: bool },
}

#[derive(Debug)]
pub enum Expr {
    Literal(serde_json::Value),
    Path(Base, Vec<String>),
    Call(Box<Call>),
}

/// Where a path starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    /// A bare name: an alias, else a field of the current value.
    Name,
    /// `this`, or so many `../`.
    Up(usize),
    /// `@root`, `@index` and their kin, with so many `../`.
    Data(usize),
}

#[derive(Debug)]
pub struct Call {
    pub name: String,
    pub args: Vec<Expr>,
    pub options: Vec<(String, Expr)>,
}
