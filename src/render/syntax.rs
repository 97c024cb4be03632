//! A parsed template, in a form that the build script can store. Shared with `build.rs`.

use serde::{Deserialize, Serialize};

/// Line and column, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct At(pub usize, pub usize);

#[derive(Debug, Serialize, Deserialize)]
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
    /// `{{#*inline "name"}}`
    Inline(String, Vec<Node>),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Block {
    pub at: At,
    pub call: Call,
    /// `as |item index|`
    pub aliases: Vec<String>,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
    /// The closing tag has its line to itself.
    pub ends_line: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Include {
    pub at: At,
    pub name: Expr,
    pub context: Option<Expr>,
    pub options: Vec<(String, Expr)>,
    /// The indentation of a tag that has its line to itself.
    pub alone: Option<String>,
    /// The contents of `{{#> name}}…{{/name}}`.
    pub body: Option<Vec<Node>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Expr {
    Literal(serde_json::Value),
    Path(Base, Vec<String>),
    Call(Box<Call>),
}

/// Where a path starts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Base {
    /// A bare name: an alias, else a field of the current value.
    Name,
    /// `this`, or so many `../`.
    Up(usize),
    Root,
    /// `@index` and its kin, so many loops up.
    Loop(usize),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Call {
    pub name: String,
    pub args: Vec<Expr>,
    pub options: Vec<(String, Expr)>,
}
