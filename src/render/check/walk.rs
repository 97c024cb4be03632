//! Goes through a template with the view's schema in place of its values.

use std::collections::{BTreeMap, BTreeSet};

use crate::config::schema::Shape;
use crate::config::suggest;
use crate::render::library::{Fault, Template};
use crate::render::segments::PREFIX;
use crate::render::syntax::{At, Base, Block, Call, Expr, Include, Node};
use crate::render::{Renderer, helpers};

const MAX_INCLUDES: usize = 2000;
const MAX_DEPTH: usize = 16;
const AT_VARIABLES: [&str; 6] = ["index", "key", "first", "last", "root", "partial-block"];

/// What is known of a value before there is one.
#[derive(Clone)]
enum Kind<'a> {
    Shaped(Shape<'a>),
    /// The list that `group` makes of such a list, and one of its groups.
    Groups(Box<Kind<'a>>),
    Group(Box<Kind<'a>>),
    /// A value with a partial's options laid over it.
    Extended(Box<Kind<'a>>, Vec<(&'a str, Kind<'a>)>),
}

const ANY: Kind = Kind::Shaped(Shape::ANY);

impl<'a> Kind<'a> {
    fn item(&self) -> Self {
        match self {
            Self::Shaped(shape) => shape.item().map_or(ANY, Self::Shaped),
            Self::Groups(list) => Self::Group(list.clone()),
            Self::Group(_) | Self::Extended(..) => ANY,
        }
    }

    /// The field, or the names that there are instead.
    fn field(&self, key: &str) -> Result<Self, Vec<&'a str>> {
        match self {
            Self::Extended(base, options) => options
                .iter()
                .find(|option| option.0 == key)
                .map_or_else(|| base.field(key), |option| Ok(option.1.clone())),
            Self::Group(list) if key == "items" => Ok((**list).clone()),
            Self::Group(_) if key == "key" => Ok(ANY),
            Self::Group(_) => Err(vec!["key", "items"]),
            Self::Groups(_) if key == "length" => Ok(ANY),
            Self::Shaped(shape) if shape.types().is_empty() => Ok(ANY),
            Self::Shaped(shape) if key == "length" && (shape.allows("array") || shape.allows("string")) => {
                Ok(ANY)
            }
            Self::Shaped(shape) if !shape.allows("array") && shape.item().is_some() => Ok(self.item()),
            Self::Shaped(shape) if !shape.allows("array") => shape
                .fields()
                .into_iter()
                .find(|field| field.0 == key)
                .map(|field| Self::Shaped(field.1))
                .ok_or(shape.names()),
            _ => key.parse::<usize>().map(|_| self.item()).map_err(|_| Vec::new()),
        }
    }
}

pub struct Walk<'a> {
    renderer: &'a Renderer,
    root: Kind<'a>,
    scopes: Vec<Kind<'a>>,
    aliases: Vec<(&'a str, Kind<'a>)>,
    options: Vec<(&'a str, Kind<'a>)>,
    inlines: Vec<(&'a str, &'a [Node])>,
    files: Vec<&'a Template>,
    at: At,
    includes: usize,
    pub reached: BTreeSet<&'a str>,
    /// For each word of each tag. A partial may be given a value by one caller only, so right once is right.
    verdicts: BTreeMap<(Fault, String), Option<Fault>>,
}

impl<'a> Walk<'a> {
    pub fn new(renderer: &'a Renderer, root: Shape<'a>) -> Self {
        let (root, at) = (Kind::Shaped(root), At(1, 1));
        let (aliases, options, inlines, files, reached, verdicts) = Default::default();
        let scopes = vec![root.clone()];
        Self { renderer, root, scopes, aliases, options, inlines, files, at, includes: 0, reached, verdicts }
    }

    pub fn faults(self) -> impl Iterator<Item = Fault> {
        self.verdicts.into_values().flatten()
    }

    fn judge(&mut self, word: &str, mistake: Option<String>) {
        let Some(file) = self.files.last().filter(|file| file.path().is_some()) else { return };
        let key = (file.fault(self.at, String::new()), word.to_owned());
        let Some(message) = mistake else { return drop(self.verdicts.insert(key, None)) };
        self.verdicts.entry(key).or_insert_with(|| {
            let source = file.source().unwrap_or_default();
            let tag: String =
                source.lines().nth(self.at.0 - 1).unwrap_or_default().chars().skip(self.at.1 - 1).collect();
            let within = tag.find(word).map_or(0, |offset| tag[..offset].chars().count());
            Some(file.fault(At(self.at.0, self.at.1 + within), message))
        });
    }

    /// For a mistake that rendering reports too, at the start of its tag.
    fn refuse(&mut self, message: String) {
        self.judge("{{", Some(message));
    }

    pub fn template(&mut self, name: &'a str) {
        self.reached.insert(name);
        let Some(file) = self.renderer.library().find(name) else { return };
        if !self.files.iter().any(|open| std::ptr::eq(*open, file)) {
            self.files.push(file);
            self.nodes(file.nodes().unwrap_or_default());
            self.files.pop();
        }
    }

    fn nodes(&mut self, nodes: &'a [Node]) {
        for node in nodes {
            match node {
                Node::Text(_) => {}
                Node::Print { at, value, .. } => {
                    self.at = *at;
                    self.kind(value);
                }
                Node::Block(block) => self.block(block),
                Node::Include(include) => self.include(include),
                Node::Inline(name, body) => self.inlines.push((name, body)),
            }
        }
    }

    fn block(&mut self, block: &'a Block) {
        self.at = block.at;
        let this = match helpers::section(block) {
            Some(subject) => self.section(&block.call.name, subject),
            None => {
                helpers::block(&block.call).err().into_iter().for_each(|message| self.refuse(message));
                let subject = self.arguments(&block.call).into_iter().next().unwrap_or(ANY);
                match block.call.name.as_str() {
                    "each" => Some(subject.item()),
                    "with" => Some(subject),
                    _ => None,
                }
            }
        };
        let outer = (self.scopes.len(), self.aliases.len());
        if let Some(this) = this {
            self.aliases.extend(block.aliases.iter().map(String::as_str).zip([this.clone(), ANY]));
            let stays = block.call.name == "with"
                && matches!(block.call.args.first(), Some(Expr::Path(Base::Up(0), keys)) if keys.is_empty());
            self.scopes.extend((!stays).then_some(this));
        }
        self.nodes(&block.body);
        self.scopes.truncate(outer.0);
        self.aliases.truncate(outer.1);
        self.nodes(&block.otherwise);
    }

    /// The value that a section steps into, if it does.
    fn section(&mut self, name: &str, subject: &'a Expr) -> Option<Kind<'a>> {
        let blocks = || helpers::BLOCKS.iter().map(|helper| helper.name);
        let is_field = self.scopes.last().is_some_and(|this| this.field(name).is_ok());
        let is_given = self.aliases.iter().chain(&self.options).any(|given| given.0 == name);
        if !is_field && !is_given && suggest::closest(name, blocks()).is_some() {
            self.judge(name, Some(suggest::unknown("block", name, blocks())));
            return None;
        }
        match self.kind(subject) {
            _ if matches!(subject, Expr::Path(Base::Data(_), keys) if keys == &["first"] || keys == &["last"]) => {
                None
            }
            Kind::Shaped(shape) if shape.allows("boolean") => None,
            Kind::Shaped(shape) if shape.allows("array") => Some(Kind::Shaped(shape).item()),
            groups @ Kind::Groups(_) => Some(groups.item()),
            value => Some(value),
        }
    }

    fn include(&mut self, include: &'a Include) {
        self.at = include.at;
        self.includes += 1;
        self.kind(&include.name);
        let options: Vec<_> =
            include.options.iter().map(|(name, value)| (name.as_str(), self.kind(value))).collect();
        let context = include.context.as_ref().map(|context| self.kind(context));
        let this = context.or(self.scopes.last().cloned()).unwrap_or(ANY);
        let this = if options.is_empty() { this } else { Kind::Extended(this.into(), options.clone()) };
        if let Some(body) = &include.body {
            // The partial chooses the value that its block sees.
            self.scopes.push(ANY);
            self.nodes(body);
            self.scopes.pop();
            self.at = include.at;
        }
        if self.includes < MAX_INCLUDES && self.files.len() < MAX_DEPTH {
            for name in self.names_of(&include.name) {
                self.partial(name, include, this.clone(), options.clone());
            }
        }
    }

    /// The partials that a name can stand for. Of computed names, only the chosen segments are known.
    fn names_of(&self, name: &'a Expr) -> Vec<&'a str> {
        match name {
            Expr::Call(call)
                if call.name == "concat" && call.args.first().and_then(literal) == Some(PREFIX) =>
            {
                let chosen = || self.renderer.segments.iter().flatten().filter(|segment| !segment.is_value);
                let is_chosen = |name: &str| chosen().any(|segment| segment.name == name);
                self.renderer
                    .library()
                    .names()
                    .filter(|name| name.strip_prefix(PREFIX).is_some_and(is_chosen))
                    .collect()
            }
            _ => literal(name).filter(|name| *name != "@partial-block").into_iter().collect(),
        }
    }

    fn partial(
        &mut self,
        name: &'a str,
        include: &Include,
        this: Kind<'a>,
        options: Vec<(&'a str, Kind<'a>)>,
    ) {
        let library = self.renderer.library();
        let outer = (self.scopes.clone(), self.aliases.clone(), self.options.clone());
        match self.inlines.iter().rposition(|inline| inline.0 == name) {
            // Emptied meanwhile, in case it includes itself.
            Some(index) => {
                self.scopes.push(this);
                self.options.extend(options);
                let body = std::mem::take(&mut self.inlines[index].1);
                self.nodes(body);
                self.inlines[index].1 = body;
            }
            None if library.find(name).is_some() || include.body.is_some() => {
                (self.scopes, self.aliases, self.options) = (vec![this], Vec::new(), options);
                self.template(name);
            }
            None => self.refuse(suggest::unknown("partial", name, library.names())),
        }
        (self.scopes, self.aliases, self.options) = outer;
    }

    fn arguments(&mut self, call: &'a Call) -> Vec<Kind<'a>> {
        let kinds: Vec<_> = call.args.iter().map(|arg| self.kind(arg)).collect();
        call.options.iter().for_each(|(_, value)| drop(self.kind(value)));
        let theme = &self.renderer.theme;
        let color = match call.name.as_str() {
            "color" | "paint" => call.args.first(),
            _ => call.options.iter().find(|option| option.0 == "color").map(|option| &option.1),
        };
        if let Some(role) = color.and_then(literal).filter(|role| theme.color(role).is_none()) {
            self.judge(role, Some(suggest::unknown("colour", role, theme.colors.keys().map(String::as_str))));
        }
        let glyph = call.args.first().and_then(literal).filter(|_| call.name == "glyph");
        if let Some(name) = glyph.filter(|name| !theme.glyphs.contains_key(*name)) {
            self.judge(name, Some(suggest::unknown("glyph", name, theme.glyphs.keys().map(String::as_str))));
        }
        kinds
    }

    fn kind(&mut self, expr: &'a Expr) -> Kind<'a> {
        let call = match expr {
            Expr::Literal(_) => return ANY,
            Expr::Path(base, keys) => return self.path(*base, keys),
            Expr::Call(call) => call,
        };
        helpers::function(call).err().into_iter().for_each(|message| self.refuse(message));
        let subject = self.arguments(call).into_iter().next().unwrap_or(ANY);
        match (call.name.as_str(), call.args.get(1).and_then(literal)) {
            ("eq" | "ne", _) => self.among(&subject, call.args.iter().skip(1)),
            ("where" | "without" | "sort" | "group" | "sum", Some(field)) => {
                let field = self.descend(subject.item(), field.split('.'));
                self.among(&field, call.args.iter().skip(2));
            }
            _ => {}
        }
        match call.name.as_str() {
            "where" | "without" | "sort" | "first" | "skip" => subject,
            "group" => Kind::Groups(subject.into()),
            _ => ANY,
        }
    }

    /// Values that are compared with a state, or the like, must be one.
    fn among(&mut self, kind: &Kind, values: impl Iterator<Item = &'a Expr>) {
        let Kind::Shaped(shape) = kind else { return };
        let choices = shape.choices();
        for value in values.filter_map(literal).filter(|_| !choices.is_empty()) {
            self.judge(
                value,
                (!choices.contains(&value)).then(|| suggest::unknown("value", value, choices.clone())),
            );
        }
    }

    fn path(&mut self, base: Base, keys: &'a [String]) -> Kind<'a> {
        let mut keys = keys.iter().map(String::as_str).peekable();
        let first = keys.peek().copied().unwrap_or_default();
        let is_field = self.scopes.last().is_some_and(|this| this.field(first).is_ok());
        let mut names = self.options.iter().filter(|_| !is_field).chain(&self.aliases);
        let start = match (base, names.rfind(|name| name.0 == first).cloned()) {
            (Base::Name, Some((_, kind))) => {
                self.judge(first, None);
                return self.descend(kind, keys.skip(1));
            }
            (Base::Name, None) => self.scopes.last(),
            (Base::Up(levels), _) => self.scopes.iter().rev().nth(levels),
            (Base::Data(_), _) if first == "root" => return self.descend(self.root.clone(), keys.skip(1)),
            (Base::Data(_), _) => {
                let known = AT_VARIABLES.contains(&first);
                self.judge(first, (!known).then(|| suggest::unknown("@ variable", first, AT_VARIABLES)));
                return ANY;
            }
        };
        let Some(start) = start.cloned() else {
            self.judge(
                "../",
                Some("this ../ leads out of the file; use @root, or pass the value to the partial".into()),
            );
            return ANY;
        };
        self.descend(start, keys)
    }

    fn descend(&mut self, start: Kind<'a>, keys: impl Iterator<Item = &'a str>) -> Kind<'a> {
        keys.fold(start, |kind, key| {
            let field = kind.field(key);
            self.judge(key, field.as_ref().err().map(|known| self.advice(key, known)));
            field.unwrap_or(ANY)
        })
    }

    fn advice(&self, key: &str, known: &[&str]) -> String {
        let root = &self.root;
        let of_session = || root.field("sessions").is_ok_and(|rows| rows.item().field(key).is_ok());
        match suggest::closest(key, known.iter().copied()) {
            _ if key == "length" => "only a list or a text has a .length".into(),
            _ if root.field(key).is_ok() => format!("'{key}' is not a field here; write @root.{key}"),
            None if of_session() => format!("'{key}' belongs to a session, as inside {{{{#each sessions}}}}"),
            _ => suggest::unknown("variable", key, known.iter().copied()),
        }
    }
}

fn literal(expr: &Expr) -> Option<&str> {
    if let Expr::Literal(value) = expr { value.as_str() } else { None }
}
