//! What a person typed, out of a prompt that Claude Code or an editor has added to.

/// How the prompts begin that Claude Code submits by itself.
const OWN: [&str; 4] = ["<task-notification>", "<command-", "<local-command-", "<bash-"];
/// Elements that are put before or after the words, by how their names begin.
const ADDED: [&str; 5] =
    ["<ide_", "<system-reminder>", "<browser_instruction>", "<browser tab", "<terminal name="];

/// `None` if nothing was typed.
pub fn typed(prompt: &str) -> Option<&str> {
    let is_added = |text: &str| ADDED.iter().any(|start| text.starts_with(start));
    let mut rest = prompt.trim_start();
    while is_added(rest) {
        let name = rest[1..].split([' ', '>']).next()?;
        // With no end, the text has been cut short inside the element.
        rest = rest.split_once(&format!("</{name}>"))?.1.trim_start();
    }
    // A sentence may mention a tag, but does not end with its closing one.
    let ends_with_tag = rest.trim_end().rsplit_once("</").is_some_and(|(_, name)| name.ends_with('>'));
    let added = rest.match_indices('<').map(|(at, _)| at).find(|at| ends_with_tag && is_added(&rest[*at..]));
    let words = rest[..added.unwrap_or(rest.len())].trim_end();
    (!words.is_empty() && !OWN.iter().any(|start| words.starts_with(start))).then_some(words)
}
