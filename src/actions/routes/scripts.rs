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

/// Some windows, such as Settings, fail when asked for tabs. A window is held by its id, since its index changes
/// as it comes forward.
pub const TERMINAL_FOCUS: &str = r#"on run {wanted}
tell application id "com.apple.Terminal"
repeat with anId in (get id of every window)
set theId to contents of anId
set theDevices to {}
try
set theDevices to tty of every tab of window id theId
end try
repeat with n from 1 to (count of theDevices)
if (item n of theDevices) is wanted then
set selected of tab n of window id theId to true
set miniaturized of window id theId to false
set frontmost of window id theId to true
return
end if
end repeat
end repeat
end tell
error "no tab holds it"
end run"#;

/// Ghostty has `tty` from 1.4.
pub const GHOSTTY_FOCUS_TTY: &str = r#"on run {wanted}
tell application id "com.mitchellh.ghostty"
focus (first terminal whose tty is wanted)
end tell
end run"#;

/// A directory that was reported a moment ago may not have reached Ghostty yet.
pub const GHOSTTY_FOCUS_DIR: &str = r#"on run {wanted}
repeat 10 times
tell application id "com.mitchellh.ghostty"
set candidates to every terminal whose working directory is wanted
if (count of candidates) is 1 then
focus (item 1 of candidates)
return
end if
end tell
if (count of candidates) > 1 then error "several tabs are in its directory"
delay 0.05
end repeat
error "no tab holds it"
end run"#;

pub const RAISE_PROCESS: &str = r#"on run {wanted}
tell application "System Events" to set frontmost of (first process whose unix id is (wanted as integer)) to true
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

/// Unlike a notification, this needs no permission.
pub const ALERT: &str = r#"on run {theMessage}
activate
display alert "burgee" message theMessage giving up after 60
end run"#;
