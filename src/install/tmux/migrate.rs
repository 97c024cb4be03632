//! Servers that an earlier release set up, and that are still running.

use anyhow::Result;

use super::keys;
use super::settings::Settings;

/// What the first release put in the theme's own options.
const FRAGMENTS: [(&str, &str); 3] = [
    ("status-right", "#{?@burgee,#{@burgee} ,}"),
    ("window-status-format", "#{?@burgee_window,#{@burgee_window},}"),
    ("window-status-current-format", "#{?@burgee_window,#{@burgee_window},}"),
];

/// Whether its hooks call a command that is gone.
pub fn has_old_hooks(listed: &str) -> bool {
    listed.lines().any(|hook| hook.contains(" seen --in-view") && !hook.contains(" session seen "))
}

/// Takes out the first release's parts of the bar, and notes its keys. Later ones set `@burgee-counts`.
pub fn first_release(settings: &Settings) -> Result<()> {
    if !settings.get("@burgee-counts")?.is_empty() {
        return Ok(());
    }
    for (name, fragment) in FRAGMENTS {
        let format = settings.get(name)?;
        if format.contains(fragment) {
            settings.set(name, &format.replace(fragment, ""))?;
        }
    }
    keys::adopt(settings)
}
