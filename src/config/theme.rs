use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "give a theme's name in quotes, or several in [ ]")]
pub enum Themes {
    One(String),
    Layers(Vec<String>),
}

impl Themes {
    /// From the lowest layer up. On a command line, commas separate them.
    pub fn names(&self) -> Vec<String> {
        let typed = match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Layers(names) => names,
        };
        let names = typed.iter().flat_map(|names| names.split(','));
        names.map(|name| canonical(name.trim_matches(['[', ']', '"', '\'', ' ']))).collect()
    }
}

impl Default for Themes {
    fn default() -> Self {
        Self::One("default".into())
    }
}

pub fn canonical(name: &str) -> String {
    let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("default");
    name.to_lowercase().trim_end_matches(".toml").replace([' ', '_'], "-")
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Background {
    #[default]
    Auto,
    Light,
    Dark,
}
