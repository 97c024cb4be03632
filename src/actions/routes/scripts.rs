//! AppleScript. Each script takes its values as arguments, and fails when it finds no single match.

/// By a session's id or its terminal device.
pub const ITERM_FOCUS: &str = r#"on run {wanted}
tell application id "com.googlecode.iterm2"
repeat with aWindow in windows
repeat with aTab in tabs of aWindow
repeat with aSession in sessions of aTab
if (id of aSession) is wanted or (tty of aSession) is wanted then
select aSession
select aTab
select aWindow
return
end if
end repeat
end repeat
end repeat
end tell
error "no tab holds it"
end run"#;

pub const TERMINAL_FOCUS: &str = r#"on run {wanted}
tell application id "com.apple.Terminal"
repeat with aWindow in windows
repeat with aTab in tabs of aWindow
if (tty of aTab) is wanted then
set selected of aTab to true
set miniaturized of aWindow to false
set frontmost of aWindow to true
return
end if
end repeat
end repeat
end tell
error "no tab holds it"
end run"#;

/// Ghostty 1.3.0 has no `tty`, so this fails there.
pub const GHOSTTY_FOCUS_TTY: &str = r#"on run {wanted}
tell application id "com.mitchellh.ghostty"
focus (first terminal whose tty is wanted)
end tell
end run"#;

pub const GHOSTTY_FOCUS_DIR: &str = r#"on run {wanted}
tell application id "com.mitchellh.ghostty"
set candidates to every terminal whose working directory is wanted
if (count of candidates) is not 1 then error "no single tab is in its directory"
focus (item 1 of candidates)
end tell
end run"#;

pub const ITERM_OPEN: &str = r#"on run {shellLine}
tell application id "com.googlecode.iterm2"
if (count of windows) is 0 then
create window with default profile
else
tell current window to create tab with default profile
end if
tell current session of current window to write text shellLine
activate
end tell
end run"#;

pub const TERMINAL_OPEN: &str = r#"on run {shellLine}
tell application id "com.apple.Terminal"
do script shellLine
activate
end tell
end run"#;

pub const GHOSTTY_OPEN: &str = r#"on run {shellLine}
tell application id "com.mitchellh.ghostty"
set theSetup to new surface configuration
set initial input of theSetup to shellLine & linefeed
new window with configuration theSetup
activate
end tell
end run"#;

pub const ASK: &str = r#"on run {question, suggestion}
activate
return text returned of (display dialog question default answer suggestion with title "burgee")
end run"#;

pub const NOTIFY: &str = r#"on run {theMessage}
display notification theMessage with title "burgee"
end run"#;
