//! Every variable and helper, with its meaning and its value: for `burgee template vars` and the reference page.

use serde_json::Value as Json;

use super::adapter::call::Helper;
use super::adapter::json::{Read, Root};
use super::adapter::run;
use super::context::{Context, Scene, StatusLine};
use super::helpers::{BLOCKS, FUNCTIONS};
use super::library::Template;
use super::renderer::Renderer;
use crate::config::outputs::Host;
use crate::config::schema::{self, Shape};
use crate::session::text;
use crate::view::View;

/// These hold sessions or questions too, whose fields are listed once.
const REPEATS: [&str; 5] = [
    "session.",
    "others[].",
    "recently_closed[].",
    "folders[].sessions[].",
    "sessions[].request.questions[].",
];

pub struct Entry {
    /// A variable's path, or a helper with its arguments.
    pub name: String,
    pub about: String,
    pub example: Option<&'static str>,
    pub value: String,
}

pub fn variables(renderer: &Renderer, view: &View, status_line: &StatusLine) -> Vec<Entry> {
    let scene = Scene { status_line: Some(status_line), ..Scene::of(view, renderer.screen) };
    let (schema, context) =
        (schema::of::<Context>(), renderer.data().with(scene, |data| data.context.clone()));
    let root = Root(context.data());
    let entry = |(name, shape): (String, Shape)| {
        let mut value = String::new();
        match first_known(root, root.0, &name) {
            Json::Array(items) if items.first().is_some_and(|item| root.resolve(item).is_object()) => {
                value = format!("a list of {}", items.len());
            }
            Json::Object(_) if !shape.fields().is_empty() => {}
            known => root.write(known, usize::MAX, &mut value),
        }
        Entry { name, about: shape.description(), example: None, value }
    };
    let is_repeat = |path: &str| REPEATS.iter().any(|list| path.starts_with(list));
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
fn first_known<'a>(root: Root<'a>, value: &'a Json, path: &str) -> &'a Json {
    let Some((list, rest)) = path.split_once("[].") else { return root.at(value, path) };
    let found = || root.at(value, list).items().iter().map(|item| first_known(root, item, rest));
    found().find(|value| value.is_true()).or_else(|| found().next()).unwrap_or(&Json::Null)
}

/// The blocks, then the others.
pub fn helpers(renderer: &Renderer, view: &View) -> [Vec<Entry>; 2] {
    [described(BLOCKS, "#", renderer, view), described(FUNCTIONS, "", renderer, view)]
}

fn described<F>(helpers: &[Helper<F>], sign: &str, renderer: &Renderer, view: &View) -> Vec<Entry> {
    let stage = renderer.stage(Host::Plain, view.generated_at, renderer.screen);
    let context = renderer.data().with(Scene::of(view, renderer.screen), |data| data.context.clone());
    let entry = |helper: &Helper<F>| {
        let example = Template::example(helper.example);
        let value = run::render(&stage, renderer.library(), &[], &example, &context)
            .unwrap_or_else(|failure| failure.fault.to_string());
        Entry {
            name: format!("{sign}{} {}", helper.name, helper.takes).trim_end().into(),
            about: helper.about.into(),
            example: Some(helper.example),
            value: value.trim().replace(stage.program(), "burgee"),
        }
    };
    helpers.iter().map(entry).collect()
}
