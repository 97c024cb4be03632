//! A session's `workspace.yaml`: a flat map of scalars.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::agents::fields;
use crate::session::{Facts, text};

pub const FILE: &str = "workspace.yaml";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Workspace {
    cwd: Option<PathBuf>,
    name: Option<String>,
    user_named: bool,
}

impl Workspace {
    /// `None` for a file that is only half written.
    pub fn parse(yaml: &str) -> Option<Self> {
        Some(Self {
            cwd: Some(fields::absolute_path(&scalar(yaml, "cwd")?.into())?),
            name: scalar(yaml, "name").and_then(|name| text::sanitize(&name, text::NAME)),
            user_named: scalar(yaml, "user_named").is_some_and(|named| named == "true"),
        })
    }

    pub fn facts(&self) -> Facts {
        Facts {
            cwd: self.cwd.clone(),
            launch_dir: self.cwd.clone(),
            title: self.name.clone().filter(|_| self.user_named),
            generated_title: self.name.clone().filter(|_| !self.user_named),
            ..Facts::default()
        }
    }
}

/// A top-level key's value, whether plain, quoted or a block.
fn scalar(yaml: &str, key: &str) -> Option<String> {
    let mut lines = yaml.lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with(' ')).map(str::trim);
    if first.starts_with(['|', '>']) {
        return Some(rest.collect::<Vec<_>>().join(if first.starts_with('|') { "\n" } else { " " }));
    }
    let value = std::iter::once(first).chain(rest).collect::<Vec<_>>().join(" ");
    match value.trim() {
        "" | "~" | "null" => None,
        quoted if quoted.starts_with('"') => serde_json::from_str(quoted).ok(),
        quoted if quoted.starts_with('\'') => Some(quoted[1..].strip_suffix('\'')?.replace("''", "'")),
        plain => Some(plain.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_way_of_writing_a_name() {
        for (written, name) in [
            ("fix it", Some("fix it")),
            ("'fix: it''s #1'", Some("fix: it's #1")),
            (r#""a \"b\"\nc""#, Some("a \"b\"\nc")),
            ("|-\n  one\n\n  cwd: two", Some("one\n\ncwd: two")),
            (">-\r\n  one\r\n  two", Some("one two")),
            ("one\n  two", Some("one two")),
            ("null", None),
            ("'", None),
        ] {
            let yaml = format!("client_name: x\nname: {written}\ncwd: /a b\n");
            assert_eq!(scalar(&yaml, "name").as_deref(), name, "{written}");
            assert_eq!(scalar(&yaml, "cwd").as_deref(), Some("/a b"));
        }
    }
}
