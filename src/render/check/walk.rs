//! Goes through a template with the view's schema in place of its values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use handlebars::template::{BlockParam, HelperTemplate, Parameter, TemplateElement as Element};
use handlebars::{Path, PathSeg};

use crate::config::schema::{self, Shape};
use crate::config::suggest;
use crate::render::adapter::call::{inlines, literal};
use crate::render::adapter::compile::{DATA, FAIL, FIELD, INCLUDE, SECTION};
use crate::render::context::Context;
use crate::render::fault::{At, Fault};
use crate::render::helpers::BLOCKS;
use crate::render::library::{Library, Template};
use crate::render::segments::{PREFIX, Segment};
use crate::render::theme::Theme;

static SCHEMA: LazyLock<serde_json::Value> = LazyLock::new(schema::of::<Context>);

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
    library: &'a Library,
    theme: &'a Theme,
    segments: &'a [Segment],
    root: Kind<'a>,
    scopes: Vec<Kind<'a>>,
    aliases: Vec<(&'a str, Kind<'a>)>,
    options: Vec<(&'a str, Kind<'a>)>,
    inlines: Vec<(&'a str, Option<&'a handlebars::Template>)>,
    files: Vec<&'a Template>,
    at: At,
    includes: usize,
    pub reached: BTreeSet<&'a str>,
    /// For each word of each tag. A partial may be given a value by one caller only, so right once is right.
    verdicts: BTreeMap<(Fault, String), Option<Fault>>,
}

impl<'a> Walk<'a> {
    pub fn new(library: &'a Library, theme: &'a Theme, segments: &'a [Segment]) -> Self {
        let (root, at) = (Kind::Shaped(Shape(&SCHEMA)), At(1, 1));
        let (aliases, options, inlines, files, reached, verdicts) = Default::default();
        let scopes = vec![root.clone()];
        Self {
            library,
            theme,
            segments,
            root,
            scopes,
            aliases,
            options,
            inlines,
            files,
            at,
            includes: 0,
            reached,
            verdicts,
        }
    }

    pub fn faults(self) -> impl Iterator<Item = Fault> {
        self.verdicts.into_values().flatten()
    }

    /// Why a template that drew nothing is at fault; `None` if it may only have had nothing to say.
    pub fn why_blank(mut self, name: &'a str, file: &Template) -> Option<Fault> {
        let is_space =
            |element: &Element| matches!(element, Element::RawString(text) if text.trim().is_empty());
        if file.compiled().is_ok_and(|body| body.elements.iter().all(is_space)) {
            return Some(file.fault(At(1, 1), "this is empty; write a template in it, or delete it".into()));
        }
        let first_mistake = || {
            self.template(name);
            self.faults().next()
        };
        file.first_mistake.get_or_init(first_mistake).clone()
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
        let Some(file) = self.library.find(name) else { return };
        if !self.files.iter().any(|open| std::ptr::eq(*open, file)) {
            self.files.push(file);
            self.body(file.compiled().ok());
            self.files.pop();
        }
    }

    fn body(&mut self, body: Option<&'a handlebars::Template>) {
        let Some(body) = body else { return };
        self.inlines.extend(inlines(body).map(|(name, inline)| (name, Some(inline))));
        for (element, place) in body.elements.iter().zip(&body.mapping) {
            self.at = At(place.0, place.1);
            match element {
                Element::HelperBlock(block) => self.block(block),
                Element::Expression(tag) if parts(tag).0 == INCLUDE => self.include(tag),
                Element::Expression(tag) | Element::HtmlExpression(tag) => drop(self.call(tag)),
                _ => {}
            }
        }
    }

    fn block(&mut self, block: &'a HelperTemplate) {
        let (name, args) = parts(block);
        let mut subject = || self.arguments(block).into_iter().next().unwrap_or(ANY);
        let this = match (name, args) {
            (SECTION, [subject]) => self.section(subject),
            ("each", _) => Some(subject().item()),
            ("with", _) => Some(subject()),
            _ => Some(subject()).and(None),
        };
        let outer = (self.scopes.len(), self.aliases.len());
        if let Some(this) = this {
            let aliases = match &block.block_param {
                Some(BlockParam::Single(item)) => vec![item],
                Some(BlockParam::Pair((item, key))) => vec![item, key],
                _ => Vec::new(),
            };
            self.aliases.extend(aliases.into_iter().filter_map(Parameter::as_name).zip([this.clone(), ANY]));
            let stays = name == "with" && args[0].as_name() == Some("this");
            self.scopes.extend((!stays).then_some(this));
        }
        self.body(block.template.as_ref());
        self.scopes.truncate(outer.0);
        self.aliases.truncate(outer.1);
        self.body(block.inverse.as_ref());
    }

    /// The value that a section steps into, if it does.
    fn section(&mut self, subject: &'a Parameter) -> Option<Kind<'a>> {
        let (name, blocks) =
            (subject.as_name().unwrap_or_default(), || BLOCKS.iter().map(|helper| helper.name));
        let is_field = self.scopes.last().is_some_and(|this| this.field(name).is_ok());
        let is_given = self.aliases.iter().chain(&self.options).any(|given| given.0 == name);
        if !is_field && !is_given && suggest::closest(name, blocks()).is_some() {
            self.judge(name, Some(suggest::unknown("block", name, blocks())));
            return None;
        }
        let is_test = |variable| matches!(literal(variable), Some("first" | "last"));
        match self.kind(subject) {
            _ if matches!(as_call(subject).map(parts), Some((DATA, [variable, _])) if is_test(variable)) => {
                None
            }
            Kind::Shaped(shape) if shape.allows("boolean") => None,
            Kind::Shaped(shape) if shape.allows("array") => Some(Kind::Shaped(shape).item()),
            groups @ Kind::Groups(_) => Some(groups.item()),
            value => Some(value),
        }
    }

    fn include(&mut self, include: &'a HelperTemplate) {
        let ([name, _, this], at) = (parts(include).1, self.at) else { return };
        self.includes += 1;
        self.kind(name);
        let options: Vec<_> =
            include.hash.iter().map(|(name, value)| (name.as_str(), self.kind(value))).collect();
        let this = self.kind(this);
        let this = if options.is_empty() { this } else { Kind::Extended(this.into(), options.clone()) };
        // The partial chooses the value that its block sees.
        self.scopes.push(ANY);
        self.body(include.template.as_ref());
        self.scopes.pop();
        self.at = at;
        if self.includes < MAX_INCLUDES && self.files.len() < MAX_DEPTH {
            for name in self.names_of(name) {
                self.partial(name, include, this.clone(), options.clone());
            }
        }
    }

    /// The partials that a name can stand for. Of computed names, only the chosen segments are known.
    fn names_of(&self, name: &'a Parameter) -> Vec<&'a str> {
        match as_call(name).map(parts) {
            Some(("concat", [start, ..])) if literal(start) == Some(PREFIX) => {
                let is_chosen = |name: &str| self.segments.iter().any(|it| !it.is_value && it.name == name);
                self.library.names().filter(|name| name.strip_prefix(PREFIX).is_some_and(is_chosen)).collect()
            }
            _ => literal(name).filter(|name| *name != "@partial-block").into_iter().collect(),
        }
    }

    fn partial(
        &mut self,
        name: &'a str,
        include: &HelperTemplate,
        this: Kind<'a>,
        options: Vec<(&'a str, Kind<'a>)>,
    ) {
        let library = self.library;
        let outer = (self.scopes.clone(), self.aliases.clone(), self.options.clone());
        match self.inlines.iter().rposition(|inline| inline.0 == name) {
            // Emptied meanwhile, in case it includes itself.
            Some(index) => {
                self.scopes.push(this);
                self.options.extend(options);
                let body = std::mem::take(&mut self.inlines[index].1);
                self.body(body);
                self.inlines[index].1 = body;
            }
            None if library.find(name).is_some() || include.template.is_some() => {
                (self.scopes, self.aliases, self.options) = (vec![this], Vec::new(), options);
                self.template(name);
            }
            None => self.refuse(suggest::unknown("partial", name, library.names())),
        }
        (self.scopes, self.aliases, self.options) = outer;
    }

    fn arguments(&mut self, call: &'a HelperTemplate) -> Vec<Kind<'a>> {
        let ((name, args), theme) = (parts(call), self.theme);
        if name == "fill" {
            return Vec::new();
        }
        if name == FAIL {
            self.refuse(args.first().and_then(literal).unwrap_or_default().into());
        }
        let kinds: Vec<_> = args.iter().map(|arg| self.kind(arg)).collect();
        call.hash.values().for_each(|value| drop(self.kind(value)));
        let color = if matches!(name, "color" | "paint") { args.first() } else { call.hash.get("color") };
        if let Some(role) = color.and_then(literal).filter(|role| theme.color(role).is_none()) {
            self.judge(role, Some(suggest::unknown("colour", role, theme.colors.keys().map(String::as_str))));
        }
        let glyph = args.first().and_then(literal).filter(|_| name == "glyph");
        if let Some(name) = glyph.filter(|name| !theme.glyphs.contains_key(*name)) {
            self.judge(name, Some(suggest::unknown("glyph", name, theme.glyphs.keys().map(String::as_str))));
        }
        kinds
    }

    fn kind(&mut self, value: &'a Parameter) -> Kind<'a> {
        match value {
            Parameter::Path(Path::Relative((steps, written))) => self.start(steps, written),
            other => as_call(other).map_or(ANY, |call| self.call(call)),
        }
    }

    fn call(&mut self, call: &'a HelperTemplate) -> Kind<'a> {
        let ((name, args), subject) = (parts(call), self.arguments(call).into_iter().next().unwrap_or(ANY));
        match (name, args.get(1).and_then(literal)) {
            (FIELD, _) => return self.descend(subject, args[1..].iter().filter_map(literal)),
            (DATA, _) => return self.data(args.first().and_then(literal).unwrap_or_default()),
            ("eq" | "ne", _) => self.among(&subject, args.iter().skip(1)),
            ("where" | "without" | "sort" | "group" | "sum", Some(field)) => {
                let field = self.descend(subject.item(), field.split('.'));
                self.among(&field, args.iter().skip(2));
            }
            _ => {}
        }
        match name {
            "where" | "without" | "sort" | "first" | "skip" => subject,
            "group" => Kind::Groups(subject.into()),
            _ => ANY,
        }
    }

    /// Values that are compared with a state, or the like, must be one.
    fn among(&mut self, kind: &Kind, values: impl Iterator<Item = &'a Parameter>) {
        let Kind::Shaped(shape) = kind else { return };
        let choices = shape.choices();
        for value in values.filter_map(literal).filter(|_| !choices.is_empty()) {
            self.judge(
                value,
                (!choices.contains(&value)).then(|| suggest::unknown("value", value, choices.clone())),
            );
        }
    }

    /// What the start of a path stands for: a name, `this`, `@root` or so many `../`.
    fn start(&mut self, steps: &'a [PathSeg], written: &str) -> Kind<'a> {
        if let [PathSeg::Named(name)] = steps {
            let this = self.scopes.last().cloned().unwrap_or(ANY);
            let mut given = self.options.iter().filter(|_| this.field(name).is_err()).chain(&self.aliases);
            let Some((_, kind)) = given.rfind(|given| given.0 == name).cloned() else {
                return self.descend(this, [name.as_str()].into_iter());
            };
            self.judge(name, None);
            return kind;
        }
        match self.scopes.iter().nth_back(steps.len()) {
            _ if written.starts_with("@root") => self.root.clone(),
            Some(level) => level.clone(),
            None => self.data("../"),
        }
    }

    /// An `@` variable, or the `../` that compiling found to lead nowhere.
    fn data(&mut self, name: &str) -> Kind<'a> {
        let mistake = match name {
            "root" => return self.root.clone(),
            "../" => {
                Some("this ../ leads out of the file; use @root, or pass the value to the partial".into())
            }
            _ => (!AT_VARIABLES.contains(&name)).then(|| suggest::unknown("@ variable", name, AT_VARIABLES)),
        };
        self.judge(name, mistake);
        ANY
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

/// The name and the arguments of a compiled call.
fn parts(call: &HelperTemplate) -> (&str, &[Parameter]) {
    call.params.split_first().map_or(("", &[]), |(name, args)| (literal(name).unwrap_or_default(), args))
}

fn as_call(value: &Parameter) -> Option<&HelperTemplate> {
    let Parameter::Subexpression(inner) = value else { return None };
    if let Element::Expression(call) = inner.as_element() { Some(call) } else { None }
}
