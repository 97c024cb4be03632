//! Runs a parsed template. Handlebars' own renderer copies the view for each partial, needs every partial
//! parsed beforehand, and overflows the stack on runaway recursion; this one does none of those.

use std::path::PathBuf;

use serde::Deserialize;

use super::helpers::{self, Args};
use super::library::{Fault, Library, Template};
use super::style::Style;
use super::syntax::{At, Base, Block, Call, Expr, Include, Node};
use super::value::Value;
use super::{Stage, layout};
use crate::config::suggest;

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

struct Scope<'a> {
    this: Value<'a>,
    /// In a loop: the item's key, its index, and how many there are.
    turn: Option<(Value<'a>, usize, usize)>,
}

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
    scopes: Vec<Scope<'a>>,
    aliases: Vec<(&'a str, Value<'a>)>,
    inlines: Vec<(&'a str, &'a [Node])>,
    /// What `{{> @partial-block}}` stands for.
    passed: Option<&'a [Node]>,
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
            scopes: vec![Scope { this: root, turn: None }],
            aliases: Vec::new(),
            inlines: Vec::new(),
            passed: None,
            file,
            users_file: None,
            at: At(1, 1),
            depth: 0,
            steps: 0,
        };
        run.template(file)?;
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

    fn template(&mut self, file: &'a Template) -> Outcome {
        let (outer_file, outer_users_file) = (std::mem::replace(&mut self.file, file), self.users_file);
        let inlines = self.inlines.len();
        self.users_file = file.path().map(|_| file).or(self.users_file);
        self.nodes(file.nodes().map_err(|fault| Failure {
            fault,
            culprit: self.culprit(),
            unparsed: true,
        })?)?;
        (self.file, self.users_file) = (outer_file, outer_users_file.or(self.users_file));
        self.inlines.truncate(inlines);
        Ok(())
    }

    pub fn nodes(&mut self, nodes: &'a [Node]) -> Outcome {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.fail("partials include each other without end"));
        }
        self.spend(1)?;
        for node in nodes {
            match node {
                Node::Text(text) => self.out.push_str(text),
                Node::Print { at, value, raw } => {
                    self.at = *at;
                    match self.value(value)? {
                        Value::Markup(markup) => self.out.push_str(&markup),
                        value @ (Value::Text(_) | Value::List(_)) if !raw => {
                            self.stage.host.escape(&value.text(), &mut self.out);
                        }
                        value => self.out.push_str(&value.text()),
                    }
                }
                Node::Block(block) => self.block(block)?,
                Node::Include(include) => self.include(include)?,
                Node::Inline(name, body) => self.inlines.push((name, body)),
            }
            self.spend(1)?;
        }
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
        let helper = helpers::block(&block.call).map_err(|message| self.fail(message))?;
        let args = self.args(&block.call)?;
        (helper.run)(self, block, &args)
    }

    /// Runs a block's body with `this` as the current value.
    pub fn within(
        &mut self,
        block: &'a Block,
        this: Value<'a>,
        turn: Option<(Value<'a>, usize, usize)>,
    ) -> Outcome {
        let aliases = self.aliases.len();
        let values = [Some(&this), turn.as_ref().map(|turn| &turn.0)].into_iter().flatten().cloned();
        self.aliases.extend(block.aliases.iter().map(String::as_str).zip(values));
        self.scopes.push(Scope { this, turn });
        self.nodes(&block.body)?;
        self.scopes.pop();
        self.aliases.truncate(aliases);
        Ok(())
    }

    fn include(&mut self, include: &'a Include) -> Outcome {
        self.at = include.at;
        let name = self.value(&include.name)?;
        let (scopes, aliases, passed) = (self.scopes.len(), self.aliases.len(), self.passed);
        let options = self.options(&include.options)?;
        if let Some(context) = &include.context {
            let this = self.value(context)?;
            self.scopes.push(Scope { this, turn: None });
        }
        let level = self.scopes.len() - 1;
        let given = (!options.is_empty()).then(|| self.scopes[level].this.with(&options));
        let plain = given.map(|given| std::mem::replace(&mut self.scopes[level].this, given));
        self.aliases.extend(options);
        let start = self.start_of(|run| run.partial(&name.text(), include.body.as_deref()))?;
        if let Some(plain) = plain {
            self.scopes[level].this = plain;
        }
        self.scopes.truncate(scopes);
        self.aliases.truncate(aliases);
        self.passed = passed;
        layout::place_partial(&mut self.out, start, include.alone.as_deref());
        Ok(())
    }

    fn partial(&mut self, name: &str, body: Option<&'a [Node]>) -> Outcome {
        let passed = std::mem::replace(&mut self.passed, body);
        if let Some(passed) = passed.filter(|_| name == "@partial-block") {
            return self.nodes(passed);
        }
        for node in body.unwrap_or_default() {
            if let Node::Inline(name, body) = node {
                self.inlines.push((name, body));
            }
        }
        if let Some((_, inline)) = self.inlines.iter().rfind(|inline| inline.0 == name) {
            return self.nodes(inline);
        }
        let users = self.library.user(name);
        let usable = users.filter(|file| !file.is_among(self.set_aside));
        match (usable.or_else(|| self.library.shipped(name)), body) {
            (Some(file), _) => self.template(file),
            (None, Some(fallback)) => self.nodes(fallback),
            (None, None) if users.is_some() => {
                Err(self.fail(format!("this needs {name}.hbs, which is broken")))
            }
            (None, None) => Err(self.fail(suggest::unknown("partial", name, self.library.names()))),
        }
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
            Expr::Path(base, keys) => Ok(self.look_up(*base, keys).unwrap_or_default()),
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

    fn look_up(&self, base: Base, keys: &[String]) -> Option<Value<'a>> {
        let mut scopes = self.scopes.iter().rev();
        let (start, keys) = match base {
            Base::Name => {
                match self.aliases.iter().rfind(|alias| keys.first().is_some_and(|key| key == alias.0)) {
                    Some((_, value)) => (value, &keys[1..]),
                    None => (&scopes.next()?.this, keys),
                }
            }
            Base::Up(levels) => (&scopes.nth(levels)?.this, keys),
            Base::Root => (&scopes.next_back()?.this, keys),
            Base::Loop(levels) => {
                let (key, index, count) = scopes.skip(levels).find_map(|scope| scope.turn.as_ref())?;
                return match keys.first()?.as_str() {
                    "key" => Some(key.clone()),
                    "index" => Some((*index).into()),
                    "first" => Some((*index == 0).into()),
                    "last" => Some((index + 1 == *count).into()),
                    _ => None,
                };
            }
        };
        let Some((last, path)) = keys.split_last() else { return Some(start.clone()) };
        Some(match (path.iter().fold(start, |value, key| value.get(key)), last.as_str()) {
            (Value::List(items), "length") => items.len().into(),
            (Value::Text(text), "length") => text.chars().count().into(),
            (holder, key) => holder.get(key).clone(),
        })
    }
}
