//! Showing a change and asking about it.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use similar::{ChangeTag, TextDiff};

use crate::session::redact::redact;

#[derive(Clone, Copy, clap::Args)]
pub struct Flags {
    /// Make every change without asking; never turns on an opt-in feature
    #[arg(long, short)]
    pub yes: bool,
    /// Show the changes and make none
    #[arg(long, short = 'n')]
    pub dry_run: bool,
}

pub struct Dialog {
    pub flags: Flags,
    answered: bool,
}

impl Dialog {
    pub fn new(flags: Flags) -> Self {
        Self { flags, answered: false }
    }

    pub fn agrees(&mut self, question: &str) -> Result<bool> {
        if self.flags.dry_run || self.flags.yes {
            return Ok(!self.flags.dry_run);
        }
        let answer = ask(&format!("{question} [y/N]"))?;
        self.answered |= answer.is_some();
        ensure!(self.answered, "there is nobody to ask, so nothing was changed; pass --yes to go ahead");
        Ok(matches!(answer.as_deref(), Some("y" | "yes")))
    }

    /// Takes the whole word, so that neither `--yes` nor `yes |` can opt in.
    pub fn opts_in(&self, explanation: &str) -> Result<bool> {
        if self.flags.dry_run || self.flags.yes {
            return Ok(false);
        }
        Ok(ask(&format!("\n{explanation}\nType yes to turn it on [no]"))?.as_deref() == Some("yes"))
    }
}

/// `None` at the end of input.
fn ask(question: &str) -> Result<Option<String>> {
    write(&format!("{question} "));
    let answer = io::stdin().lines().next().transpose()?;
    if answer.is_none() || !io::stdin().is_terminal() {
        say("");
    }
    Ok(answer.map(|answer| answer.trim().to_lowercase()))
}

pub fn say(line: impl AsRef<str>) {
    write(&format!("{}\n", line.as_ref()));
}

/// A closed pipe must not leave the set-up half done.
fn write(text: &str) {
    let mut stdout = io::stdout().lock();
    _ = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
}

/// One line of text from a file, made safe for the terminal and coloured if colour is wanted.
pub fn paint(style: Style, text: &str) -> String {
    let is_wanted =
        io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let style = if is_wanted { style } else { Style::new() };
    format!("{style}{}{style:#}", text.replace(|c: char| c.is_control() && c != '\t', " "))
}

/// Settings hold API keys, and this output may be pasted or read by an agent.
pub fn show_diff(before: &str, after: &str) {
    let diff = TextDiff::from_lines(before, after);
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        say(paint(Style::new().dimmed(), &hunk.header().to_string()));
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                ChangeTag::Insert => AnsiColor::Green.on_default(),
                ChangeTag::Delete => AnsiColor::Red.on_default(),
                ChangeTag::Equal => Style::new(),
            };
            say(paint(style, &format!("{}{}", change.tag(), redact(change.value().trim_end()))));
        }
    }
}
