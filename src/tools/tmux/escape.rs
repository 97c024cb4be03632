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

pub enum Piece<'t> {
    Plain(&'t str),
    /// `#{@name}` or `#{E:@name}`
    Option(&'t str),
}

/// Splits drawn text at the user options that it names. burgee's own are left out, since they hold sessions' text.
pub fn pieces(mut rest: &str) -> impl Iterator<Item = Piece<'_>> {
    let option_length = |text: &str| {
        let name = text.strip_prefix("#{@").or(text.strip_prefix("#{E:@"))?;
        let end = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
        (end.starts_with('}') && !name.starts_with("burgee")).then(|| text.len() - end.len() + 1)
    };
    std::iter::from_fn(move || {
        let mut plain = 0;
        while plain < rest.len() && option_length(&rest[plain..]).is_none() {
            plain += match rest[plain..].find('#') {
                Some(0) => 1 + usize::from(rest[plain..].starts_with("##")),
                next => next.unwrap_or(rest.len() - plain),
            };
        }
        let (piece, after) = rest.split_at(if plain > 0 { plain } else { option_length(rest)? });
        rest = after;
        Some(if plain > 0 { Piece::Plain(piece) } else { Piece::Option(piece) })
    })
}

pub fn has_options(drawn: &str) -> bool {
    pieces(drawn).any(|piece| matches!(piece, Piece::Option(_)))
}

/// As [`unexpanded`], but tmux fills in the user options.
pub fn with_options(drawn: &str) -> String {
    let format = |piece| match piece {
        Piece::Plain(text) => unexpanded(text),
        Piece::Option(option) => option.into(),
    };
    pieces(drawn).map(format).collect()
}
