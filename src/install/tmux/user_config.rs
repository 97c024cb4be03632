//! What the user's own tmux config sets. A server cannot say whether an option is at its default by choice.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::settings::Settings;
use crate::install::{binary, user_file};
use crate::system::{Home, file};

/// The last two are Oh my tmux!'s, which loads them through a variable.
const USUAL: [&str; 4] =
    [".tmux.conf", ".config/tmux/tmux.conf", ".config/tmux/tmux.conf.local", ".tmux.conf.local"];
const MAX_FILES: usize = 100;

/// Whether a line of the server's config files, or of those that they source, names the option.
pub fn sets(home: &Home, settings: &Settings, option: &str) -> bool {
    let loaded = settings.read(&["display-message", "-p", "#{config_files}"]).unwrap_or_default();
    let mut unread: Vec<_> =
        loaded.split(',').map(PathBuf::from).chain(USUAL.map(|it| home.user.join(it))).collect();
    let mut seen = BTreeSet::new();
    while let Some(path) = unread.pop().filter(|_| seen.len() < MAX_FILES) {
        let Ok(Some(text)) = user_file::read(&path) else { continue };
        if !seen.insert(file::resolve(&path)) {
            continue;
        }
        for line in text.lines() {
            let words = line.split([' ', '\t', '\'', '"', ';']).filter(|word| !word.is_empty());
            let words: Vec<_> =
                words.take_while(|word| !word.starts_with('#') || word.starts_with("#{")).collect();
            if words.contains(&option) {
                return true;
            }
            for word in words.iter().skip_while(|word| !word.starts_with("source")).skip(1) {
                let named = match word.split_once("}/") {
                    Some(("#{d:current_file", rest)) => path.with_file_name(rest),
                    Some(("${XDG_CONFIG_HOME", rest)) => home.user.join(".config").join(rest),
                    _ => home.user.join(binary::expand(home, &word.replace("$XDG_CONFIG_HOME", "~/.config"))),
                };
                unread.extend(matching(named));
            }
        }
    }
    false
}

/// Expands a `*` in the file's name.
fn matching(pattern: PathBuf) -> Vec<PathBuf> {
    let Some(((start, end), folder)) = file::name(&pattern).split_once('*').zip(pattern.parent()) else {
        return vec![pattern];
    };
    let fits = |path: &PathBuf| file::name(path).starts_with(start) && file::name(path).ends_with(end);
    file::list(folder).into_iter().filter(fits).collect()
}
