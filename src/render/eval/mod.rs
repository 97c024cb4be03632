//! Runs a parsed template, within limits on its depth, its steps and its output.

mod partials;
mod scope;

use std::path::PathBuf;

use partials::Inlines;
pub use scope::Turn;
use scope::{Frame, Scope, Stack};
use serde::Deserialize;

use super::helpers::{self, Args};
use super::library::{Fault, Library, Template};
use super::style::Style;
use super::syntax::{At, Block, Call, Expr, Node};
use super::value::Value;
use super::{Stage, layout};

const MAX_DEPTH: usize = 120;
const MAX_STEPS: usize = 2_000_000;
pub const MAX_OUTPUT_BYTES: usize = 4 << 20;

/// A fault, and the user's template that is to be set aside for it.
pub struct Failure {
    pub fault: Fault,
    pub culprit: Option<PathBuf>,
    /// The file could not be read or parsed, so no time was spent on running it.
    pub unparsed: bool,
}

pub type Outcome<T = ()> = Result<T, Box<Failure>>;

pub struct Run<'a> {
    pub stage: &'a Stage<'a>,
    pub out: String,
    /// The style that text has at this point, to return to after a coloured stretch.
    pub style: Style,
    pub line: Option<layout::Line>,
    /// Where each open capture and partial began in `out`.
    starts: Vec<usize>,
    library: &'a Library,
    set_aside: &'a [PathBuf],
    root: Value<'a>,
    scope: Scope<'a>,
    frames: Stack<Frame<'a>>,
    /// The inline partials in force in each file that is running.
    inlines: Vec<Inlines<'a>>,
    /// Which of those files is running now.
    owner: usize,
    file: &'a Template,
    users_file: Option<&'a Template>,
    at: At,
    depth: usize,
    steps: usize,
}

impl<'a> Run<'a> {
    pub fn render(
        stage: &'a Stage<'a>,
        set_aside: &'a [PathBuf],
        file: &'a Template,
        root: Value<'a>,
    ) -> Outcome<String> {
        let mut run = Self {
            stage,
            out: String::new(),
            style: Style::default(),
            line: None,
            starts: Vec::new(),
            library: stage.renderer.library(),
            set_aside,
            root: root.clone(),
            scope: Scope::default(),
            frames: Stack::default().with(Frame::default()),
            inlines: Vec::new(),
            owner: 0,
            file,
            users_file: None,
            at: At(1, 1),
            depth: 0,
            steps: 0,
        };
        run.template(file, Scope::default().at(root), Inlines::default())?;
        stage.finish(&run.out).map_err(|message| {
            // What is wrong shows only in the whole, so the first of the user's files to run is suspected.
            let file = run.users_file.unwrap_or(file);
            Box::new(Failure {
                fault: file.fault(At(1, 1), message),
                culprit: run.culprit(),
                unparsed: false,
            })
        })
    }

    pub fn fail(&self, message: impl Into<String>) -> Box<Failure> {
        Box::new(Failure {
            fault: self.file.fault(self.at, message.into()),
            culprit: self.culprit(),
            unparsed: false,
        })
    }

    fn culprit(&self) -> Option<PathBuf> {
        self.users_file?.path().map(Into::into)
    }

    fn template(&mut self, file: &'a Template, scope: Scope<'a>, inlines: Inlines<'a>) -> Outcome {
        self.inlines.push(inlines);
        self.in_file(file, self.inlines.len() - 1, |run| {
            let nodes =
                file.nodes().map_err(|fault| Failure { fault, culprit: run.culprit(), unparsed: true })?;
            run.enter(nodes, scope, &Stack::default())
        })?;
        self.inlines.pop();
        Ok(())
    }

    /// Lays what goes wrong in `draw` to `file`.
    fn in_file(
        &mut self,
        file: &'a Template,
        owner: usize,
        draw: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let (outer, outer_users_file) = ((self.file, self.owner), self.users_file);
        (self.file, self.owner) = (file, owner);
        self.users_file = file.path().map(|_| file).or(self.users_file);
        draw(self)?;
        (self.file, self.owner) = outer;
        self.users_file = outer_users_file.or(self.users_file);
        Ok(())
    }

    fn frame(&self) -> Frame<'a> {
        self.frames.iter().next().cloned().unwrap_or_default()
    }

    fn enter(&mut self, nodes: &'a [Node], scope: Scope<'a>, around: &Stack<Value<'a>>) -> Outcome {
        let outer = std::mem::replace(&mut self.scope, scope);
        self.nodes_within(nodes, around)?;
        self.scope = outer;
        Ok(())
    }

    pub fn nodes(&mut self, nodes: &'a [Node]) -> Outcome {
        self.nodes_within(nodes, &self.scope.levels.clone())
    }

    /// `around` are the levels outside `nodes`.
    fn nodes_within(&mut self, nodes: &'a [Node], around: &Stack<Value<'a>>) -> Outcome {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.fail("partials include each other without end"));
        }
        self.spend(1)?;
        let inlines = self.inlines_with(nodes, around);
        let outer = std::mem::replace(&mut self.inlines[self.owner], inlines);
        for node in nodes {
            match node {
                Node::Text(text) => self.stage.host.pass(text, &mut self.out),
                Node::Print { at, value, raw } => {
                    self.at = *at;
                    match self.value(value)? {
                        Value::Markup(markup) => self.out.push_str(&markup),
                        value if *raw => self.stage.host.pass(&value.text(), &mut self.out),
                        value @ (Value::Text(_) | Value::List(_) | Value::Map(_)) => {
                            self.stage.host.escape(&value.text(), &mut self.out);
                        }
                        value => self.out.push_str(&value.text()),
                    }
                }
                Node::Block(block) => self.block(block)?,
                Node::Include(include) => self.include(include)?,
                Node::Inline(..) => {}
            }
            self.spend(1)?;
        }
        self.inlines[self.owner] = outer;
        self.depth -= 1;
        Ok(())
    }

    pub fn spend(&mut self, steps: usize) -> Outcome {
        self.steps += steps;
        if self.out.len() > MAX_OUTPUT_BYTES {
            return Err(self.fail(format!("the output is over the limit of {} MiB", MAX_OUTPUT_BYTES >> 20)));
        }
        if self.steps > MAX_STEPS {
            return Err(self.fail("this takes too many steps; look for loops within loops"));
        }
        Ok(())
    }

    /// What `nodes` print, taken back out of the output.
    pub fn capture(&mut self, nodes: &'a [Node]) -> Outcome<String> {
        let start = self.start_of(|run| run.nodes(nodes))?;
        let captured = self.out.split_off(start);
        self.spend(captured.len() / 64)?;
        Ok(captured)
    }

    /// Where the output of `print` begins, once it has run.
    fn start_of(&mut self, print: impl FnOnce(&mut Self) -> Outcome) -> Outcome<usize> {
        self.starts.push(self.out.len());
        print(self)?;
        Ok(self.starts.pop().unwrap_or_default())
    }

    /// Takes the output from `start` on, which may reach back before an open capture.
    pub fn take_from(&mut self, start: usize) -> String {
        self.starts.iter_mut().for_each(|open| *open = start.min(*open));
        self.out.split_off(start)
    }

    fn block(&mut self, block: &'a Block) -> Outcome {
        self.at = block.at;
        if let Some(subject) = helpers::section(block) {
            let subject = self.value(subject)?;
            return helpers::run_section(self, block, &subject);
        }
        let helper = helpers::block(&block.call).map_err(|message| self.fail(message))?;
        let args = self.args(&block.call)?;
        (helper.run)(self, block, &args)
    }

    /// Runs a block's body with `this` as the current value.
    pub fn within(&mut self, block: &'a Block, this: Value<'a>, turn: Option<Turn<'a>>) -> Outcome {
        let mut scope = self.scope.at(this.clone());
        let values = [this, turn.as_ref().map(|turn| turn.key.clone()).into()];
        for (name, value) in block.aliases.iter().zip(values) {
            scope.aliases = scope.aliases.with((name, value));
        }
        let frames = self.frames.clone();
        if turn.is_some() {
            self.frames = frames.with(Frame { turn, ..self.frame() });
        }
        self.enter(&block.body, scope, &self.scope.levels.clone())?;
        self.frames = frames;
        Ok(())
    }

    fn options(&mut self, options: &'a [(String, Expr)]) -> Outcome<Vec<(&'a str, Value<'a>)>> {
        options.iter().map(|(name, value)| Ok((name.as_str(), self.value(value)?))).collect()
    }

    fn args(&mut self, call: &'a Call) -> Outcome<Args<'a>> {
        let values = call.args.iter().map(|arg| self.value(arg)).collect::<Outcome<_>>()?;
        Ok(Args { stage: self.stage, values, options: self.options(&call.options)? })
    }

    fn value(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        match expr {
            Expr::Literal(literal) => Ok(Value::deserialize(literal).unwrap_or_default()),
            Expr::Path(base, keys) => {
                Ok(self.scope.look_up(*base, keys, &self.frames, &self.root).unwrap_or_default())
            }
            Expr::Call(call) => {
                let helper = helpers::function(call).map_err(|message| self.fail(message))?;
                let args = self.args(call)?;
                let value = (helper.run)(&args);
                let size = match &value {
                    Value::Text(_) | Value::Markup(_) => value.text().len() / 8,
                    other => other.items().len().max(args.get(0).items().len()),
                };
                self.spend(1 + size)?;
                Ok(value)
            }
        }
    }
}
