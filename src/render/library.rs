//! Finds templates by name, the user's before the shipped ones, and compiles each only when it is first used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::adapter::compile::compile;
use super::fault::{At, Fault, MAX_BYTES};
use crate::system::file;

pub struct Shipped {
    pub name: &'static str,
    pub source: &'static str,
}

pub const SHIPPED: &[Shipped] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));

enum Origin {
    Shipped(&'static Shipped),
    /// The file, and what to call it in a message.
    User(PathBuf, String),
}

pub struct Template {
    origin: Origin,
    compiled: OnceLock<Result<handlebars::Template, Fault>>,
    /// What the check finds in it, looked for only once it has drawn nothing.
    pub(super) first_mistake: OnceLock<Option<Fault>>,
}

impl Template {
    fn new(origin: Origin) -> Self {
        Self { origin, compiled: OnceLock::new(), first_mistake: OnceLock::new() }
    }

    pub fn example(source: &str) -> Self {
        let example = Self::new(Origin::User(PathBuf::new(), "example".into()));
        example.compiled.get_or_init(|| compile(source).map_err(|(at, message)| example.fault(at, message)));
        example
    }

    /// `None` for a shipped template.
    pub fn path(&self) -> Option<&Path> {
        if let Origin::User(path, _) = &self.origin { Some(path) } else { None }
    }

    pub fn is_among(&self, paths: &[PathBuf]) -> bool {
        paths.iter().any(|path| Some(path.as_path()) == self.path())
    }

    pub fn source(&self) -> anyhow::Result<String> {
        match &self.origin {
            Origin::Shipped(shipped) => Ok(shipped.source.into()),
            Origin::User(path, _) => Ok(file::read_users(path, MAX_BYTES)?.unwrap_or_default()),
        }
    }

    pub fn is_compiled(&self) -> bool {
        self.compiled.get().is_some()
    }

    pub fn compiled(&self) -> Result<&handlebars::Template, Fault> {
        let unreadable = |error: anyhow::Error| (At(1, 1), format!("{error:#}"));
        let load = || match &self.origin {
            Origin::Shipped(shipped) => compile(shipped.source),
            Origin::User(..) => compile(&self.source().map_err(unreadable)?),
        };
        let compiled = self.compiled.get_or_init(|| load().map_err(|(at, message)| self.fault(at, message)));
        compiled.as_ref().map_err(Clone::clone)
    }

    pub fn fault(&self, at: At, message: String) -> Fault {
        let file = match &self.origin {
            Origin::Shipped(shipped) => format!("{}.hbs", shipped.name),
            Origin::User(_, label) => label.clone(),
        };
        Fault { file, at, message }
    }
}

pub struct Library {
    shipped: Vec<Template>,
    user: BTreeMap<String, Template>,
}

impl Library {
    pub fn open(folder: &Path) -> Self {
        let with_contents = |path: PathBuf| if path.is_dir() { file::list(&path) } else { vec![path] };
        let template = |path: PathBuf| {
            let label = path.strip_prefix(folder).ok()?.to_str()?.to_owned();
            let name = label.to_lowercase().strip_suffix(".hbs")?.to_owned();
            (!file::name(&path).starts_with('.')).then(|| (name, Template::new(Origin::User(path, label))))
        };
        Self {
            shipped: SHIPPED.iter().map(|shipped| Template::new(Origin::Shipped(shipped))).collect(),
            user: file::list(folder).into_iter().flat_map(with_contents).filter_map(template).collect(),
        }
    }

    /// Makes any file stand for the template `name`.
    pub fn substitute(&mut self, name: &str, path: &Path) {
        self.user.insert(name.into(), Template::new(Origin::User(path.into(), path.display().to_string())));
    }

    pub fn shipped(&self, name: &str) -> Option<&Template> {
        SHIPPED.iter().position(|shipped| shipped.name == name).map(|index| &self.shipped[index])
    }

    pub fn user(&self, name: &str) -> Option<&Template> {
        if self.user.is_empty() { None } else { self.user.get(&name.to_lowercase()) }
    }

    pub fn find(&self, name: &str) -> Option<&Template> {
        self.user(name).or_else(|| self.shipped(name))
    }

    pub fn users(&self) -> impl Iterator<Item = (&str, &Template)> {
        self.user.iter().map(|(name, template)| (name.as_str(), template))
    }

    /// Shipped ones first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.user.keys().map(String::as_str).filter(|name| self.shipped(name).is_none());
        SHIPPED.iter().map(|shipped| shipped.name).chain(own)
    }
}
