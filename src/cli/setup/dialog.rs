//! Showing a change and asking about it.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use similar::{ChangeTag, TextDiff};

use crate::session::redact::redact;

/// Input that never holds an answer, as from `yes`, must still come to an end.
const MAX_ATTEMPTS: usize = 3;
const MAX_SUMMARY_LINES: usize = 6;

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
        self.agrees_to(question, None)
    }

    /// With a change's `texts`, before and after, the user can ask for its diff first.
    pub fn agrees_to(&mut self, question: &str, texts: Option<[&str; 2]>) -> Result<bool> {
        if self.flags.dry_run || self.flags.yes {
            return Ok(!self.flags.dry_run);
        }
        let choices = if texts.is_some() { "[y/N, d for the diff]" } else { "[y/N]" };
        let answer = decide(&format!("{question} {choices}"), &["y", "yes"], |other| match (other, texts) {
            ("d" | "diff", Some(texts)) => show_diff(texts),
            _ => say("Please answer y or n."),
        })?;
        self.answered |= answer.is_some();
        ensure!(self.answered, "there is nobody to ask, so nothing was changed; pass --yes to go ahead");
        Ok(answer == Some(true))
    }

    /// A matter of taste, which `--yes` leaves at its default.
    pub fn prefers(&self, question: &str) -> Result<bool> {
        self.offer(&format!("\n{question} [y/N]"), &["y", "yes"], "Please answer y or n.")
    }

    /// Takes the whole word, so that neither `--yes` nor `yes |` can opt in.
    pub fn opts_in(&self, question: &str) -> Result<bool> {
        self.offer(&format!("{question} [yes/No]"), &["yes"], "For this one, type the whole word yes, or no.")
    }

    pub fn asks(&self) -> bool {
        !self.flags.dry_run && !self.flags.yes
    }

    fn offer(&self, question: &str, yes: &[&str], hint: &str) -> Result<bool> {
        Ok(self.asks() && decide(question, yes, |_| say(hint))? == Some(true))
    }
}

/// Asks again after any `other` answer than yes or no. `None` at the end of input.
fn decide(question: &str, yes: &[&str], other: impl Fn(&str)) -> Result<Option<bool>> {
    for _ in 0..MAX_ATTEMPTS {
        match ask(question)?.as_deref() {
            None => return Ok(None),
            Some("" | "n" | "no") => return Ok(Some(false)),
            Some(answer) if yes.contains(&answer) => return Ok(Some(true)),
            Some(answer) => other(answer),
        }
    }
    say("Taking that as no.");
    Ok(Some(false))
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
fn show_line(line: &str) {
    let style = match line.chars().next() {
        Some('+') => AnsiColor::Green.on_default(),
        Some('-') => AnsiColor::Red.on_default(),
        Some('~') => AnsiColor::Yellow.on_default(),
        _ => Style::new(),
    };
    say(paint(style, &redact(line.trim_end())));
}

/// With no `summary`, the first few changed lines stand for it.
pub fn show_summary(summary: Option<Vec<String>>, [before, after]: [&str; 2]) {
    let lines = summary.unwrap_or_else(|| {
        let diff = TextDiff::from_lines(before, after);
        let changed = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
        changed.map(|change| format!("{} {}", change.tag(), change.value())).collect()
    });
    lines.iter().take(MAX_SUMMARY_LINES).for_each(|line| show_line(line));
    if lines.len() > MAX_SUMMARY_LINES {
        say(format!("  and {} more", lines.len() - MAX_SUMMARY_LINES));
    }
}

pub fn show_diff([before, after]: [&str; 2]) {
    let diff = TextDiff::from_lines(before, after);
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        say(paint(Style::new().dimmed(), &hunk.header().to_string()));
        hunk.iter_changes().for_each(|change| show_line(&format!("{}{}", change.tag(), change.value())));
    }
}
