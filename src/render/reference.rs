//! Every variable and helper, with its meaning and its value: for `burgee template vars` and the reference page.

use serde_json::Value as Json;

use super::context::{Context, Data};
use super::eval::Run;
use super::helpers::{BLOCKS, FUNCTIONS, Helper};
use super::library::Template;
use super::value::Value;
use super::{Host, Renderer, StatusLine};
use crate::config::schema::{self, Shape};
use crate::session::text;
use crate::view::View;

/// These hold sessions too, whose fields are listed once.
const MORE_SESSIONS: [&str; 4] = ["session.", "others[].", "recently_closed[].", "folders[].sessions[]."];

pub struct Entry {
    /// A variable's path, or a helper with its arguments.
    pub name: String,
    pub about: String,
    pub example: Option<&'static str>,
    pub value: String,
}

pub fn variables(renderer: &Renderer, view: &View, status_line: &StatusLine) -> Vec<Entry> {
    let (schema, data) = (schema::of::<Context>(), Data::of(renderer, view).with_status_line(status_line));
    let root = data.root.clone();
    let entry = |(name, shape): (String, Shape)| {
        let value = match first_known(&root, &name) {
            Value::List(items) if matches!(items.first(), Some(Value::Map(_))) => {
                format!("a list of {}", items.len())
            }
            Value::Map(_) if !shape.fields().is_empty() => String::new(),
            value => serde_json::to_string(value).unwrap_or_default(),
        };
        Entry { name, about: shape.description(), example: None, value }
    };
    let is_repeat = |path: &str| MORE_SESSIONS.iter().any(|list| path.starts_with(list));
    Shape(&schema).paths().into_iter().filter(|(path, _)| !is_repeat(path)).map(entry).collect()
}

/// Each value within `json`, as a template would name it after `path`.
pub fn leaves(path: &str, json: &Json) -> Vec<(String, String)> {
    let step = |key: &str| match key.chars().all(|c| c.is_alphanumeric() || c == '_')
        && key.starts_with(char::is_alphabetic)
    {
        true => format!("{path}.{key}"),
        false => format!("{path}.[{}]", text::flatten(key)),
    };
    match json {
        Json::Object(fields) if !fields.is_empty() => {
            fields.iter().flat_map(|(key, value)| leaves(&step(key), value)).collect()
        }
        Json::Array(items) if !items.is_empty() => items
            .iter()
            .enumerate()
            .flat_map(|(index, item)| leaves(&format!("{path}.[{index}]"), item))
            .collect(),
        value => vec![(path.into(), value.to_string())],
    }
}

/// Looks through each list on the way for an item that has something to show.
fn first_known<'v, 'a>(value: &'v Value<'a>, path: &str) -> &'v Value<'a> {
    let Some((list, rest)) = path.split_once("[].") else { return value.at(path) };
    let found = || value.at(list).items().iter().map(|item| first_known(item, rest));
    found().find(|value| value.is_true()).or_else(|| found().next()).unwrap_or(&Value::Null)
}

/// The blocks, then the others.
pub fn helpers(renderer: &Renderer, view: &View) -> [Vec<Entry>; 2] {
    [described(BLOCKS, "#", renderer, view), described(FUNCTIONS, "", renderer, view)]
}

fn described<F>(helpers: &[Helper<F>], sign: &str, renderer: &Renderer, view: &View) -> Vec<Entry> {
    let (stage, data) =
        (renderer.stage(Host::Plain, view.generated_at, renderer.screen), Data::of(renderer, view));
    let entry = |helper: &Helper<F>| {
        let example = Template::example(helper.example);
        let value = Run::render(&stage, &[], &example, data.root.clone())
            .unwrap_or_else(|failure| failure.fault.to_string());
        Entry {
            name: format!("{sign}{} {}", helper.name, helper.takes).trim_end().into(),
            about: helper.about.into(),
            example: Some(helper.example),
            value: value.trim().replace(renderer.program(), "burgee"),
        }
    };
    helpers.iter().map(entry).collect()
}
