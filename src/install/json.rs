//! Editing a JSON file as a value, while every byte that the edit does not concern stays as it was.

use anyhow::{Context, Result, anyhow, bail, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde::de::IgnoredAny;
use serde_json::Value;

pub use crate::agents::setup::{Dialect, Object};

impl Dialect {
    pub fn read(self, text: &str) -> Result<Object> {
        Ok(self.parse(text)?.1)
    }

    /// A blank file is an empty object.
    pub fn edit(self, text: &str, edit: impl FnOnce(&mut Object) -> Result<()>) -> Result<String> {
        let (tree, before) = self.parse(text)?;
        let mut after = before.clone();
        edit(&mut after)?;
        if after == before {
            return Ok(text.into());
        }
        patch_object(&tree.object_value_or_set(), &before, &after);
        let edited = tree.to_string();
        ensure!(self.read(&edited)? == after, "it cannot be edited without changing other settings");
        let is_bare = edited.split_whitespace().collect::<String>() == "{}";
        Ok(if is_bare { "{}\n".into() } else { edited })
    }

    fn parse(self, text: &str) -> Result<(CstRootNode, Object)> {
        let options = ParseOptions {
            allow_comments: true,
            allow_loose_object_property_names: false,
            allow_trailing_commas: self == Self::WithTrailingCommas,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let tree = CstRootNode::parse(text, &options).map_err(|error| {
            anyhow!(
                "line {}, column {} is not JSON ({})",
                error.line_display(),
                error.column_display(),
                error.kind()
            )
        })?;
        // The tree takes comments whatever its options say.
        if self == Self::Strict && !text.trim().is_empty() {
            serde_json::from_str::<IgnoredAny>(text)
                .context("it is not plain JSON, which has no comments")?;
        }
        let Some(node) = tree.value() else { return Ok((tree, Object::new())) };
        match node.to_serde_value().context("it is not JSON")? {
            Value::Object(object) => Ok((tree, object)),
            _ => bail!("it does not hold a JSON object"),
        }
    }
}

/// A key's value, made `empty` first if it is missing or null.
pub fn or_insert<'a>(object: &'a mut Object, key: &str, empty: Value) -> &'a mut Value {
    let value = object.entry(key).or_insert(Value::Null);
    if value.is_null() {
        *value = empty;
    }
    value
}

/// Changes a container in place; false if the node has to be replaced instead.
fn patch(node: Option<CstNode>, old: &Value, new: &Value) -> bool {
    let patched = match (old, new) {
        _ if old == new => Some(()),
        (Value::Object(old), Value::Object(new)) => {
            node.and_then(|node| node.as_object()).map(|node| patch_object(&node, old, new))
        }
        (Value::Array(old), Value::Array(new)) => {
            node.and_then(|node| node.as_array()).map(|node| patch_array(&node, old, new))
        }
        _ => None,
    };
    patched.is_some()
}

fn patch_object(node: &CstObject, old: &Object, new: &Object) {
    for property in node.properties() {
        let Some((key, old)) = property.decoded_name().and_then(|key| old.get_key_value(&key)) else {
            continue;
        };
        // Of two properties with one name, only the last counts.
        let is_shadowed = || property.to_serde_value().as_ref() != Some(old);
        match new.get(key) {
            None => property.remove(),
            Some(new) if new == old || is_shadowed() || patch(property.value(), old, new) => {}
            Some(new) => property.set_value(input(new)),
        }
    }
    for (key, value) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
        node.append(key, input(value));
    }
}

fn patch_array(node: &CstArray, old: &[Value], new: &[Value]) {
    let mut kept = 0;
    for (index, (element, was)) in node.elements().into_iter().zip(old).enumerate() {
        let is_surplus = old.len() - index > new.len() - kept;
        if is_surplus && new.get(kept) != Some(was) {
            element.remove();
            continue;
        }
        if !patch(Some(element.clone()), was, &new[kept]) {
            node.insert(kept, input(&new[kept]));
            element.remove();
        }
        kept += 1;
    }
    for value in &new[kept..] {
        node.append(input(value));
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(object) => {
            CstInputValue::Object(object.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn object() -> impl Strategy<Value = Object> {
        let object_of = |value| prop::collection::vec(("[abc]", value), 0..4).prop_map(Object::from_iter);
        let leaf = prop_oneof![
            Just(Value::Null),
            (0..3).prop_map(Value::from),
            "[é\"\\\\\n]?".prop_map(Value::from)
        ];
        object_of(
            leaf.prop_recursive(3, 24, 4, move |inner| {
                prop_oneof![
                    prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                    object_of(inner).prop_map(Value::from)
                ]
            })
            .boxed(),
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_object_can_be_edited_into_any_other(old in object(), new in object(), pretty: bool) {
            let old = Value::from(old);
            let text = if pretty { format!("{old:#}") } else { old.to_string() };
            let edited = Dialect::Strict.edit(&text, |object| {
                object.clone_from(&new);
                Ok(())
            });
            prop_assert_eq!(serde_json::from_str::<Object>(&edited.unwrap()).unwrap(), new);
        }
    }
}
