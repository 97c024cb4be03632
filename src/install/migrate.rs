//! Rewrites, once and unasked, the commands that earlier releases put in users' templates.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::receipt::Receipt;
use super::user_file;
use crate::agents;
use crate::system::{Document, Home, file};

/// What the first release wrote above its line in tmux.conf.
pub(super) const TMUX_COMMENT: &str =
    "# burgee: keep this below any theme or plugin that sets the status bar.";

/// The group and verb that have replaced a command.
pub fn spelling(old: &str) -> Option<(Option<&'static str>, &str)> {
    Some(match old {
        "seen" | "rename" | "hide" | "unhide" | "pin" | "unpin" => (Some("session"), old),
        "kill" => (Some("session"), "close"),
        "snooze" | "mute" | "unmute" | "remind" | "sound" => (Some("alerts"), old),
        "test" | "test-alert" => (Some("alerts"), "test"),
        "nudge" | "tail" | "stop" => (Some(agents::dispatcher().0.name()), old),
        "file" => (Some("folder"), "put"),
        "unfile" => (Some("folder"), "take"),
        "move" => (Some("folder"), "order"),
        "group" => (Some("folder"), old),
        "approve" => (None, "allow"),
        "open" => (None, "jump"),
        "setup" => (None, "install"),
        "list" => (None, "status"),
        _ => return None,
    })
}

/// Returns each line that the user has to change. Nothing records that this has run, since old templates can
/// arrive with dotfiles at any time.
pub fn templates(home: &Home) -> Vec<String> {
    let with_contents = |path: PathBuf| if path.is_dir() { file::list(&path) } else { vec![path] };
    let is_template = |path: &PathBuf| file::name(path).to_lowercase().ends_with(".hbs");
    let mut left = Vec::new();
    for path in file::list(&home.templates()).into_iter().flat_map(with_contents).filter(is_template) {
        let Ok(Some(text)) = user_file::read(&path) else { continue };
        let calls = old_calls(&text);
        let failure =
            calls.iter().any(|call| call.new.is_some()).then(|| rewrite(home, &path).err()).flatten();
        for OldCall { at, new } in calls {
            let place = format!("{}:{}", path.display(), text[..at.start].matches('\n').count() + 1);
            let old = &text[at];
            left.extend(match (new, &failure) {
                (Some(new), Some(error)) => {
                    Some(format!("{place}: change `run {old}` to `run {new}` ({error:#})"))
                }
                (Some(_), None) => None,
                (None, _) => Some(format!(
                    "{place}: `run {old}` names a command that is now in a group; see `burgee --help`"
                )),
            });
        }
    }
    left
}

fn rewrite(home: &Home, path: &Path) -> Result<()> {
    user_file::require_writable(path)?;
    // The menu and a starting watcher may both be here.
    let _held = Receipt::lock(home)?;
    let before = user_file::read(path)?.unwrap_or_default();
    let after = respelled(&before);
    if after == before {
        return Ok(());
    }
    let backup = user_file::back_up(home, path, &before)?;
    user_file::write(path, Some(&before), Some(&after), None).inspect_err(|_| _ = fs::remove_file(backup))
}

fn respelled(text: &str) -> String {
    let mut text = text.to_owned();
    for OldCall { at, new } in old_calls(&text).into_iter().rev() {
        new.into_iter().for_each(|new| text.replace_range(at.clone(), &new));
    }
    text
}

/// The first argument of a `run` that names an old command.
struct OldCall {
    at: Range<usize>,
    /// `None` if it chooses between commands of different groups.
    new: Option<String>,
}

fn old_calls(text: &str) -> Vec<OldCall> {
    let call = |(start, name): (usize, &str)| {
        let (before, rest) = (text[..start].trim_end(), &text[start + name.len()..]);
        let is_in_tag = before.rfind("{{") > before.rfind("}}");
        if !is_in_tag || !before.ends_with(['{', '~', '(']) || !rest.starts_with(char::is_whitespace) {
            return None;
        }
        let start = text.len() - rest.trim_start().len();
        let (length, verbs) = first_argument(&text[start..])?;
        let mut new = text[start..start + length].to_owned();
        let mut groups = Vec::new();
        for verb in verbs.into_iter().rev() {
            let spelled = spelling(&text[start..][verb.clone()]);
            spelled.inspect(|(_, word)| new.replace_range(verb, word));
            groups.push(spelled.and_then(|(group, _)| group));
        }
        groups.dedup();
        let new = match groups[..] {
            [Some(group)] => Some(format!("\"{group}\" {new}")),
            [] | [None] if new == text[start..start + length] => return None,
            [None] => Some(new),
            _ => None,
        };
        Some(OldCall { at: start..start + length, new })
    };
    text.match_indices("run").filter_map(call).collect()
}

/// The length of a string or subexpression, and where the strings are that it can give.
fn first_argument(text: &str) -> Option<(usize, Vec<Range<usize>>)> {
    let (mut at, mut depth, mut strings) = (0, 0, Vec::new());
    loop {
        match *text.as_bytes().get(at)? {
            quote @ (b'"' | b'\'') => {
                let end = at + 1 + text[at + 1..].find(char::from(quote))?;
                strings.extend((depth <= 1).then_some(at + 1..end));
                at = end;
            }
            b'(' => depth += 1,
            b')' if depth > 0 => depth -= 1,
            byte if depth == 0 || byte == b'}' => return None,
            _ => {}
        }
        at += 1;
        if depth == 0 {
            return Some((at, strings));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{old_calls, respelled};

    #[test]
    fn only_the_verb_of_a_run_changes() {
        for (old, new) in [
            ("é {{~ run\r\n 'file' id \"move\"}}", "é {{~ run\r\n \"folder\" 'put' id \"move\"}}"),
            (r#"{{{run "approve" id}}}"#, r#"{{{run "allow" id}}}"#),
            (r#"{{#if (run "test-alert")}}"#, r#"{{#if (run "alerts" "test")}}"#),
            (
                r#"{{run (choose (eq é "stop") "unfile" "file") id}}"#,
                r#"{{run "folder" (choose (eq é "stop") "take" "put") id}}"#,
            ),
        ] {
            assert_eq!((respelled(old), respelled(new)), (new.into(), new.into()));
        }
        for kept in
            [r#"(run "seen") {{rerun "seen"}} {{run "folder" "move"}}"#, "{{run verb}} {{run (a \"seen"]
        {
            assert!(old_calls(kept).is_empty(), "{kept}");
        }
        assert!(old_calls(r#"{{run (choose bead "stop" "close")}}"#)[0].new.is_none());
    }
}
