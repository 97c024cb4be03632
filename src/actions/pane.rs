//! Going to a tmux pane.

/// A tmux command that runs a shell line in the background, with nothing in it read as a format.
pub fn run_shell(line: &str) -> String {
    format!("run-shell -b '{}'", unexpanded(line).replace('\'', r"'\''"))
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
