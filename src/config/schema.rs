//! Reading JSON Schemas made from our own types, so that checks and reference pages cannot drift from the code.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

/// With nothing by reference, so that it can be walked as a tree.
pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

#[derive(Clone, Copy)]
pub struct Shape<'a>(pub &'a Value);

impl<'a> Shape<'a> {
    /// Allows anything.
    pub const ANY: Self = Self(&Value::Null);

    /// Itself and its alternatives.
    fn forms(self) -> Vec<&'a Value> {
        let alternatives =
            ["anyOf", "oneOf", "allOf"].iter().filter_map(|key| self.0[key].as_array()).flatten();
        [self.0].into_iter().chain(alternatives.flat_map(|form| Self(form).forms())).collect()
    }

    pub fn fields(self) -> Vec<(&'a str, Self)> {
        let properties = self.forms().into_iter().filter_map(|form| form["properties"].as_object()).flatten();
        properties.map(|(name, shape)| (name.as_str(), Self(shape))).collect()
    }

    pub fn names(self) -> Vec<&'a str> {
        self.fields().into_iter().map(|field| field.0).collect()
    }

    /// The field that a person means by `typed`, whatever its letter case.
    pub fn field(self, typed: &str) -> Option<(&'a str, Self)> {
        self.fields().into_iter().find(|field| same_name(field.0, typed))
    }

    /// What a list holds, or a map with free keys.
    pub fn item(self) -> Option<Self> {
        let held = self.forms().into_iter().flat_map(|form| [&form["items"], &form["additionalProperties"]]);
        held.into_iter().find(|shape| shape.is_object()).map(Self)
    }

    pub fn types(self) -> Vec<&'a str> {
        let named = |form: &'a Value| {
            form["type"].as_array().map_or(std::slice::from_ref(&form["type"]), Vec::as_slice)
        };
        let mut types: Vec<_> = self.forms().into_iter().flat_map(named).filter_map(Value::as_str).collect();
        types.retain(|name| *name != "null");
        types.dedup();
        types
    }

    pub fn allows(self, kind: &str) -> bool {
        self.types().contains(&kind)
    }

    pub fn choices(self) -> Vec<&'a str> {
        let listed = |form: &'a Value| {
            form["enum"].as_array().map_or(std::slice::from_ref(&form["const"]), Vec::as_slice)
        };
        self.forms().into_iter().flat_map(listed).filter_map(Value::as_str).collect()
    }

    pub fn description(self) -> String {
        self.0["description"].as_str().unwrap_or_default().replace('\n', " ")
    }

    /// Every field at any depth, by its dotted path; `[]` marks the step into a list.
    pub fn paths(self) -> Vec<(String, Self)> {
        let below = |(name, shape): (&str, Self)| {
            let (step, inner) =
                shape.item().filter(|_| shape.allows("array")).map_or((".", shape), |item| ("[].", item));
            let nested =
                inner.paths().into_iter().map(|(path, shape)| (format!("{name}{step}{path}"), shape));
            [(name.to_owned(), shape)].into_iter().chain(nested).collect::<Vec<_>>()
        };
        self.fields().into_iter().flat_map(below).collect()
    }
}

pub fn same_name(known: &str, typed: &str) -> bool {
    let letters = |name: &str| name.replace(['-', '_', ' '], "").to_lowercase();
    letters(known) == letters(typed)
}
