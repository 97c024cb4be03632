//! Adds to bindings that are still tmux's own: a click on the counts, and marks in the tree of `prefix s` and `w`.

use anyhow::Result;

use super::settings::Settings;
use crate::tools::tmux::escape;

/// tmux's own format cannot be added to, so this says the same in fewer words.
const TREE: &str = "#{?pane_format,#{?@burgee_pane,#{@burgee_pane} ,}#{pane_current_command}#{?pane_active,*,},\
    #{?window_format,#{?@burgee_window,#{@burgee_window} ,}#{window_name}#{window_flags},\
    #{?@burgee_session,#{@burgee_session} ,}#{session_windows} windows#{?session_attached, (attached),}}}";
const TREE_OPTION: &str = "@burgee-tree";

/// Each one's table and key, and the commands that versions of tmux give it.
const DEFAULTS: [(&str, &str, &[&str]); 4] = [
    ("prefix", "s", &["choose-tree -Zs"]),
    ("prefix", "w", &["choose-tree -Zw"]),
    ("root", "MouseDown1Status", &["select-window -t =", "switch-client -t ="]),
    ("root", "MouseDown1StatusRight", &[""]),
];

/// `click` is the shell command for a click on the counts.
pub fn extend(settings: &Settings, click: &str) -> Result<()> {
    settings.set(TREE_OPTION, TREE)?;
    let click = format!("run-shell -b {}", escape::quoted(click));
    for (table, key, usual) in DEFAULTS {
        let command = command_of(settings, table, key);
        let option = if table == "root" { "@burgee-click" } else { "@burgee-windows" };
        if !usual.contains(&command.as_str()) || settings.is_off(option)? {
            continue;
        }
        let tree = format!("{command} -F '#{{E:{TREE_OPTION}}}'");
        let ours = match (key, settings.has_user_ranges()) {
            ("MouseDown1Status", true) => {
                vec!["if-shell", "-F", "#{==:#{mouse_status_range},burgee}", &click, &command]
            }
            ("MouseDown1StatusRight", false) => vec!["if-shell", "-F", "#{@burgee}", &click],
            _ if table == "root" => continue,
            _ => vec![tree.as_str()],
        };
        settings.set(&note(key), &command)?;
        bind(settings, table, key, &ours)?;
    }
    Ok(())
}

pub fn restore(settings: &Settings) -> Result<()> {
    for (table, key, _) in DEFAULTS {
        let (now, before) = (command_of(settings, table, key), settings.get(&note(key))?);
        // Not a binding of the user's own that runs burgee.
        if now.contains(TREE_OPTION) || now.contains(" pick --click ") {
            match before.as_str() {
                "" => settings.server.run(["unbind-key", "-T", table, key]).map(drop)?,
                command => bind(settings, table, key, &[command])?,
            }
        }
        settings.unset(&note(key))?;
    }
    settings.unset(TREE_OPTION)
}

fn note(key: &str) -> String {
    format!("@burgee-was-key-{key}")
}

/// Keeps the description that `prefix ?` shows.
fn bind(settings: &Settings, table: &str, key: &str, command: &[&str]) -> Result<()> {
    let listed = settings.read(&["list-keys", "-N", "-P", "", "-T", table, key]).unwrap_or_default();
    let description = listed.trim_start().split_once(' ').map(|(_, text)| ["-N", text.trim()]);
    let start = ["bind-key", "-T", table].into_iter().chain(description.into_iter().flatten());
    settings.server.run(start.chain([key]).chain(command.iter().copied())).map(drop)
}

/// Empty if the key is not bound.
fn command_of(settings: &Settings, table: &str, key: &str) -> String {
    let listed = settings.read(&["list-keys", "-T", table, key]).unwrap_or_default();
    listed.split_whitespace().skip_while(|word| *word != key).skip(1).collect::<Vec<_>>().join(" ")
}
