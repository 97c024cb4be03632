//! What templates compute with: JSON that borrows its text and is cheap to copy.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    /// Escaped for the host when printed.
    Text(Cow<'a, str>),
    /// Already in the host's syntax.
    Markup(Rc<str>),
    List(Rc<Vec<Value<'a>>>),
    Map(Rc<Vec<(Cow<'a, str>, Value<'a>)>>),
}

impl<'a> Value<'a> {
    pub fn map(entries: impl IntoIterator<Item = (Cow<'a, str>, Self)>) -> Self {
        Self::Map(Rc::new(entries.into_iter().collect()))
    }

    /// A map with more fields. Anything else stays as it is.
    pub fn with(&self, fields: &[(&'a str, Self)]) -> Self {
        let Self::Map(entries) = self else { return self.clone() };
        let kept = entries.iter().filter(|entry| fields.iter().all(|field| field.0 != entry.0)).cloned();
        Self::map(kept.chain(fields.iter().map(|(name, value)| ((*name).into(), value.clone()))))
    }

    pub fn get(&self, key: &str) -> &Self {
        match self {
            Self::Map(entries) => entries.iter().find(|(name, _)| name == key).map(|(_, value)| value),
            Self::List(items) => key.parse().ok().and_then(|index: usize| items.get(index)),
            _ => None,
        }
        .unwrap_or(&Self::Null)
    }

    pub fn has(&self, key: &str) -> bool {
        matches!(self, Self::Map(entries) if entries.iter().any(|(name, _)| name == key))
    }

    /// A field or an item, a character of a text, or a `length`.
    pub fn property(&self, key: &str) -> Self {
        match (self, key) {
            (Self::List(items), "length") => items.len().into(),
            (Self::Text(text), "length") => text.chars().count().into(),
            (Self::Text(text), index) => {
                index.parse().ok().and_then(|index| text.chars().nth(index)).map(String::from).into()
            }
            _ => self.get(key).clone(),
        }
    }

    /// As `property`, but false, 0 and empty text give themselves, as with JavaScript's `&&`.
    pub fn lookup(&self, key: &str) -> Self {
        if self.is_true() || matches!(self, Self::List(_)) { self.property(key) } else { self.clone() }
    }

    /// Follows a path such as `plan.done`.
    pub fn at(&self, path: &str) -> &Self {
        path.split('.').fold(self, |value, key| value.get(key))
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(truth) => *truth,
            Self::Number(number) => *number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::Markup(text) => !text.is_empty(),
            Self::List(items) => !items.is_empty(),
            Self::Map(_) => true,
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "".into(),
            Self::Bool(truth) => truth.to_string().into(),
            Self::Number(number) => match whole(*number) {
                Some(whole) => whole.to_string().into(),
                None => number.to_string().into(),
            },
            Self::Text(text) => Cow::Borrowed(text),
            Self::Markup(text) => Cow::Borrowed(text),
            Self::List(items) => items.iter().map(Self::text).collect::<Vec<_>>().join(",").into(),
            Self::Map(_) => "[object Object]".into(),
        }
    }

    /// Unknown is neither more nor less than anything.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Text(ours), Self::Text(theirs)) => Some(ours.cmp(theirs)),
            (Self::Bool(ours), Self::Bool(theirs)) => Some(ours.cmp(theirs)),
            _ => self.number()?.partial_cmp(&other.number()?),
        }
    }
}

fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < 1e15).then_some(number as i64)
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Null }
    }
}

impl From<usize> for Value<'_> {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(known: Option<T>) -> Self {
        known.map_or(Self::Null, Into::into)
    }
}

impl<'a> FromIterator<Value<'a>> for Value<'a> {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::List(Rc::new(items.into_iter().collect()))
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(truth) => truth.serialize(serializer),
            Self::Number(number) => match whole(*number) {
                Some(whole) => whole.serialize(serializer),
                None => number.serialize(serializer),
            },
            Self::Text(_) | Self::Markup(_) => self.text().serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl<'a> Deserialize<'a> for Value<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl<'a> Visitor<'a> for Reader {
    type Value = Value<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value<'a>, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value<'a>, E> {
        Ok(truth.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value<'a>, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value<'a>, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value<'a>, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value<'a>, E> {
        Ok(text.to_owned().into())
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Value<'a>, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Value<'a>, A::Error> {
        std::iter::from_fn(|| items.next_element::<Value>().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Value<'a>, A::Error> {
        let mut entries = Vec::new();
        while let Some((Value::Text(key), value)) = map.next_entry()? {
            entries.push((key, value));
        }
        // Each page that is touched costs a render more than this does.
        entries.shrink_to_fit();
        Ok(Value::Map(Rc::new(entries)))
    }
}
