//! Whether a terminal's title is the one that Codex gives a session: `⠹ Name | project` by default.

use std::path::Path;

use crate::system::file;

const SEPARATOR: &str = " | ";
const CUT: &str = "...";
/// Codex shows 29 characters of an id, and ids made in the same millisecond share the first 13.
const ID_SHOWN: usize = 29;

pub fn has_id(title: &str, id: &str) -> bool {
    id.get(..ID_SHOWN).is_some_and(|start| title.contains(start))
}

/// The project is the repository's folder, which is `cwd` or lies above it.
pub fn has_name(title: &str, name: &str, cwd: &Path) -> bool {
    let is_spinner = |c: char| ('\u{2800}'..='\u{28ff}').contains(&c) || c == ' ';
    let title = title.split_once("] Action Required | ").map_or(title, |(_, rest)| rest);
    let title = title.trim_matches(is_spinner);
    title.match_indices(SEPARATOR).any(|(at, _)| {
        let mut others = title[at + SEPARATOR.len()..].split(SEPARATOR);
        shows(&title[..at], name)
            && others.any(|part| cwd.ancestors().any(|dir| shows(part, file::name(dir))))
    })
}

fn shows(part: &str, whole: &str) -> bool {
    part == whole || part.strip_suffix(CUT).is_some_and(|start| !start.is_empty() && whole.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_a_name_in_every_state_and_when_cut() {
        let cwd = Path::new("/src/shop/web");
        for title in ["Tidy up | shop", "⠹ Tidy up | shop", "[ . ] Action Required | Tidy up | shop"] {
            assert!(has_name(title, "Tidy up", cwd), "{title}");
        }
        assert!(has_name("Either | or th... | sh...", "Either | or the other", cwd));
    }

    #[test]
    fn needs_both_the_name_and_the_project() {
        for title in ["shop", "Tidy up", "Tidy up | blog", "Tidy | shop", "Tidy up now | shop", "... | shop"]
        {
            assert!(!has_name(title, "Tidy up", Path::new("/src/shop")), "{title}");
        }
    }

    #[test]
    fn knows_a_cut_id() {
        let id = "01a2aee9-e486-71b0-b5d3-b151b5e32c9a";
        assert!(has_id("⠹ 01a2aee9-e486-71b0-b5d3-b151b... | shop", id));
        assert!(!has_id("01a2aee9-e486-7372-89a2-b8e6f... | shop", id));
    }
}
