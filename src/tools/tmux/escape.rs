//! Text that must pass through tmux's parsers unchanged. Each function undoes one of them.

/// For drawing, where `#[` would start a style.
pub fn drawn(text: &str) -> String {
    text.replace('#', "##")
}

/// For `display-message`, which expands times, then formats, and then draws.
pub fn message(text: &str) -> String {
    argument(&unexpanded(&drawn(text)).replace('%', "%%"))
}

/// Keeps an argument that ends in `;` from ending the command.
pub fn argument(text: &str) -> String {
    text.strip_suffix(';').map_or_else(|| text.into(), |rest| format!("{rest}\\;"))
}

/// One word of a tmux command.
pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// A tmux command that runs a shell line in the background, with nothing in it read as a format.
pub fn run_shell(line: &str) -> String {
    format!("run-shell -b {}", quoted(&unexpanded(line)))
}

/// Text that comes out of tmux's format expansion as it went in. That halves each run of `#` but one before `[`.
pub fn unexpanded(text: &str) -> String {
    let mut doubled = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('#') {
        let after = rest[start..].trim_start_matches('#');
        let end = rest.len() - after.len();
        doubled.push_str(&rest[..end]);
        if !after.starts_with('[') {
            doubled.push_str(&rest[start..end]);
        }
        rest = after;
    }
    doubled + rest
}
