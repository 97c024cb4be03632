//! Talking to a user who may have no terminal: a click in SwiftBar carries no text and shows no output.

use std::io::{self, IsTerminal, Write};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

pub use super::pane::tell as tell_client;
use super::routes::{Step, scripts};
use super::steps;
use crate::session::text;
use crate::system::Home;
use crate::tools::{program, swiftbar, tray};

const TYPING_TAKES: Duration = Duration::from_secs(1800);

/// `given`, else a line from the terminal, else from a dialog. `None` if the user cancels.
pub fn given_or_asked(
    home: &Home,
    given: Option<String>,
    question: &str,
    suggestion: &str,
) -> Result<Option<String>> {
    if given.is_some() {
        return Ok(given);
    }
    let line_of = |text: &str| text.trim_end_matches(['\r', '\n']).to_owned();
    if io::stdin().is_terminal() {
        write!(io::stderr(), "{question} ")?;
        let mut line = String::new();
        return Ok((io::stdin().read_line(&mut line)? > 0).then(|| line_of(&line)));
    }
    let has_screen = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    let on_linux = [
        Step::new(
            "zenity",
            [
                "--entry",
                "--title=burgee",
                // zenity resolves backslashes, and takes an underscore for a mnemonic.
                &format!("--text={}", question.replace('\\', "\\\\").replace('_', "__")),
                &format!("--entry-text={suggestion}"),
            ],
        ),
        Step::new("kdialog", ["--title", "burgee", "--inputbox", question, "--", suggestion]),
    ];
    let (path, step) = [Step::applescript(scripts::ASK, [question, suggestion])]
        .into_iter()
        .chain(on_linux.into_iter().filter(|_| has_screen))
        .find_map(|step| Some((program::find(home, &step.program)?, step)))
        .context("there is no terminal or dialog to ask in; give the text as an argument")?;
    let answer = program::run(Command::new(path).args(step.args), &[], TYPING_TAKES)?;
    Ok(answer.status.success().then(|| line_of(&String::from_utf8_lossy(&answer.stdout))))
}

/// Shows a message as a notification, if SwiftBar or the tray ran this command.
pub fn tell_menu_user(home: &Home, message: &str) {
    let message = text::sanitize(message, text::DETAIL).unwrap_or_default();
    if is_click() && (tray::ran_us() || swiftbar::notify(home, "burgee", &message, None).is_err()) {
        alert(home, &message);
    }
}

/// Notifications may be turned off, so a click's failure is shown in an alert.
pub fn tell_failure(home: &Home, error: &anyhow::Error) {
    if is_click() {
        alert(home, &text::sanitize(&format!("{error:#}"), text::DETAIL).unwrap_or_default());
    }
}

fn is_click() -> bool {
    (swiftbar::ran_us() || tray::ran_us()) && !io::stderr().is_terminal()
}

fn alert(home: &Home, message: &str) {
    let step = match tray::ran_us() {
        // As a summary, which unlike a body is not markup.
        true => Step::new("notify-send", ["--app-name=burgee", "--", message]),
        false => Step::applescript(scripts::ALERT, [message]).lasting(),
    };
    _ = steps::first_that_works(home, &[step]);
}
