//! What a mistyped name was probably meant to be.

const MAX_LENGTH: usize = 64;
const MAX_LISTED: usize = 8;

pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = Some(typed.to_lowercase()).filter(|typed| typed.len() <= MAX_LENGTH)?;
    let distance = |name: &str| {
        let shares_a_word =
            typed.len().min(name.len()) > 3 && (name.contains(&typed) || typed.contains(name));
        let edits = strsim::osa_distance(&typed, name);
        (edits <= typed.len().max(name.len()).div_ceil(3) || shares_a_word).then_some(edits)
    };
    known.into_iter().filter_map(|name| Some((distance(name)?, name))).min().map(|(_, name)| name)
}

/// `unknown theme 'asci'; did you mean 'ascii'?`
pub fn unknown<'a>(kind: &str, typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match closest(typed, known.iter().copied()) {
        Some(meant) => format!("unknown {kind} '{typed}'; did you mean '{meant}'?"),
        None if (1..=MAX_LISTED).contains(&known.len()) => {
            format!("unknown {kind} '{typed}'; use {}", known.join(", "))
        }
        None => format!("unknown {kind} '{typed}'"),
    }
}
