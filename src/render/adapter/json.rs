//! How helpers read JSON. The crate copies whatever a helper returns, so they return handles: paths into the
//! context, which stand for the list or object there.

use std::borrow::Cow;
use std::fmt::Display;

use serde_json::{Value as Json, json};

/// Begins a handle and each step of its path. Text never holds control characters.
pub const STEP: &str = "\0";

pub trait Read {
    fn text(&self) -> Cow<'_, str>;
    fn number(&self) -> Option<f64>;
    fn is_true(&self) -> bool;
    fn items(&self) -> &[Json];
    fn as_handle(&self) -> Option<&str>;
    fn as_markup(&self) -> Option<&str>;
}

impl Read for Json {
    fn text(&self) -> Cow<'_, str> {
        match (self, self.as_markup()) {
            (_, Some(markup)) => markup.into(),
            (Json::Null, _) => "".into(),
            (Json::String(text), _) if self.as_handle().is_none() => text.into(),
            (Json::Number(float), _) if float.is_f64() => {
                (float.as_f64().unwrap_or_default() + 0.0).to_string().into()
            }
            (Json::Number(_) | Json::Bool(_), _) => self.to_string().into(),
            (Json::Array(items), _) => items.iter().map(Self::text).collect::<Vec<_>>().join(",").into(),
            _ => "[object Object]".into(),
        }
    }

    fn number(&self) -> Option<f64> {
        self.as_f64().or_else(|| self.as_str()?.trim().parse().ok().filter(|number: &f64| number.is_finite()))
    }

    fn is_true(&self) -> bool {
        match self {
            Json::Null => false,
            Json::Bool(truth) => *truth,
            Json::Number(number) => number.as_f64() != Some(0.0),
            Json::String(text) => !text.is_empty(),
            Json::Array(items) => !items.is_empty() && self.as_markup() != Some(""),
            Json::Object(_) => true,
        }
    }

    fn items(&self) -> &[Json] {
        self.as_array().filter(|_| self.as_markup().is_none()).map_or(&[], Vec::as_slice)
    }

    fn as_handle(&self) -> Option<&str> {
        self.as_str().filter(|text| text.starts_with(STEP))
    }

    fn as_markup(&self) -> Option<&str> {
        let [Json::Null, Json::String(text)] = &self.as_array()?[..] else { return None };
        text.strip_prefix('\x01')
    }
}

/// Text that is already in the host's syntax, in a shape that no data has.
pub fn markup(text: &str) -> Json {
    Json::Array(vec![Json::Null, ["\x01", text].concat().into()])
}

/// The steps of a handle. The whole context's has none.
pub fn path(handle: &str) -> impl Iterator<Item = &str> {
    handle.split(STEP).filter(|step| !step.is_empty())
}

/// A handle to the `item` under `key`, if its owner has one and it is worth it; otherwise a copy.
pub fn refer(owner: Option<&str>, key: impl Display, item: &Json) -> Json {
    match owner.filter(|_| item.is_object() || !item.items().is_empty()) {
        Some(owner) => format!("{owner}{STEP}{key}").into(),
        None => item.clone(),
    }
}

/// The items or fields of a value or a handle, with their keys, and as `refer` gives them.
pub fn entries(root: Root, owner: &Json) -> Vec<(Json, Json)> {
    let handle = owner.as_handle();
    match root.resolve(owner) {
        Json::Object(map) => {
            map.iter().map(|(key, item)| (key.as_str().into(), refer(handle, key, item))).collect()
        }
        list => list
            .items()
            .iter()
            .zip(0..)
            .map(|(item, index): (_, usize)| (index.into(), refer(handle, index, item)))
            .collect(),
    }
}

/// The crate fails on a name that is looked up in a list, so a list is boxed while it is the current value.
pub fn boxed(list: Json) -> Json {
    Json::Object([(STEP.into(), list)].into_iter().collect())
}

pub fn child<'a>(value: &'a Json, key: &str) -> &'a Json {
    match value {
        Json::Object(fields) => fields.get(key),
        other => key.parse().ok().and_then(|index: usize| other.items().get(index)),
    }
    .unwrap_or(&Json::Null)
}

/// Roughly what a copy costs, in steps.
pub fn weight(value: &Json) -> usize {
    match value {
        Json::String(text) => 1 + text.len() / 8,
        Json::Array(items) => 1 + items.iter().map(weight).sum::<usize>(),
        Json::Object(fields) => 1 + fields.values().map(|field| 2 + weight(field)).sum::<usize>(),
        _ => 1,
    }
}

/// The context that handles lead into.
#[derive(Clone, Copy)]
pub struct Root<'a>(pub &'a Json);

impl<'a> Root<'a> {
    pub fn resolve(self, value: &'a Json) -> &'a Json {
        match (value.as_handle(), value) {
            (Some(handle), _) => path(handle).fold(self.0, child),
            (_, Json::Object(fields)) if fields.len() == 1 => fields.get(STEP).unwrap_or(value),
            _ => value,
        }
    }

    /// Follows a path such as `plan.done`.
    pub fn at(self, value: &'a Json, path: &str) -> &'a Json {
        path.split('.').fold(self.resolve(value), |value, key| self.resolve(child(value, key)))
    }

    pub fn same(self, one: &'a Json, other: &'a Json) -> bool {
        match (self.resolve(one), self.resolve(other)) {
            (one, other) if std::ptr::eq(one, other) => true,
            (Json::Number(one), Json::Number(other)) => one.as_f64() == other.as_f64(),
            (Json::Array(one), Json::Array(other)) => {
                one.len() == other.len() && one.iter().zip(other).all(|(one, other)| self.same(one, other))
            }
            (one, other) => one == other,
        }
    }

    /// As JSON text, which breaks off once `out` is over `max` bytes.
    pub fn write(self, value: &'a Json, max: usize, out: &mut String) {
        let value = self.resolve(value);
        let (entries, open, close): (Vec<_>, _, _) = match (value, value.as_markup()) {
            _ if out.len() > max => return,
            (_, Some(markup)) => return *out += &json!(markup).to_string(),
            (Json::Array(items), _) => (items.iter().map(|item| (None, item)).collect(), '[', ']'),
            (Json::Object(map), _) => (map.iter().map(|(key, item)| (Some(key), item)).collect(), '{', '}'),
            (Json::Number(_), _) => return *out += &value.text(),
            _ => return *out += &value.to_string(),
        };
        out.push(open);
        for (index, (key, item)) in entries.into_iter().enumerate() {
            out.extend((index > 0).then_some(','));
            out.extend(key.map(|key| format!("{}:", json!(key))));
            self.write(item, max, out);
        }
        out.push(close);
    }
}
