//! A server's global options. What burgee replaces is noted in the server itself, and so goes when it does.

use anyhow::{Result, ensure};

use crate::tools::tmux::{Server, escape};

const OLDEST: (u32, u32) = (3, 2);
const FIRST_TO_REPORT_FOCUS: (u32, u32) = (3, 3);
const FIRST_WITH_USER_RANGES: (u32, u32) = (3, 4);

pub struct Settings<'a> {
    pub server: &'a Server,
    pub version: String,
}

impl<'a> Settings<'a> {
    pub fn of(server: &'a Server) -> Result<Self> {
        let version = server.run(["display-message", "-p", "#{version}"])?.trim().into();
        let settings = Self { server, version };
        ensure!(settings.is_at_least(OLDEST), "burgee needs tmux 3.2 or later, not {}", settings.version);
        Ok(settings)
    }

    pub fn reports_focus(&self) -> bool {
        self.is_at_least(FIRST_TO_REPORT_FOCUS)
    }

    /// Whether a click on one part of the bar's right side can be told from a click on another.
    pub fn has_user_ranges(&self) -> bool {
        self.is_at_least(FIRST_WITH_USER_RANGES)
    }

    /// A version with no number, such as `master`, counts as new.
    fn is_at_least(&self, wanted: (u32, u32)) -> bool {
        let mut numbers = self.version.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
        numbers.next().zip(numbers.next()).is_none_or(|version| version >= wanted)
    }

    /// What a command prints, exactly: tmux 3.4 puts a backslash before whatever looks like a variable.
    pub fn read(&self, args: &[&str]) -> Result<String> {
        let printed = self.server.run(args)?;
        let printed = printed.strip_suffix('\n').unwrap_or(&printed);
        if self.version != "3.4" {
            return Ok(printed.into());
        }
        let starts_name = |c: char| c.is_ascii_alphabetic() || "_{".contains(c);
        let mut pieces = printed.split("\\$");
        let first = pieces.next().unwrap_or_default().to_owned();
        Ok(pieces
            .fold(first, |text, rest| text + if rest.starts_with(starts_name) { "$" } else { "\\$" } + rest))
    }

    /// Empty if it is not set.
    pub fn get(&self, name: &str) -> Result<String> {
        self.read(&["show-options", "-gqv", name])
    }

    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        self.server.run(["set-option", "-g", name, &escape::argument(value)]).map(drop)
    }

    pub fn unset(&self, name: &str) -> Result<()> {
        self.server.run(["set-option", "-gqu", name]).map(drop)
    }

    pub fn is_off(&self, name: &str) -> Result<bool> {
        Ok(["off", "no", "false", "none", "0"].contains(&self.get(name)?.trim().to_lowercase().as_str()))
    }

    /// Sets the option, and notes what it held.
    pub fn replace(&self, name: &str, value: &str) -> Result<()> {
        let before = self.get(name)?;
        if before != value {
            self.set(&format!("@burgee-was-{name}"), &before)?;
            self.set(name, value)?;
        }
        Ok(())
    }

    /// Undoes [`Self::replace`], unless the option is no longer what `ours` makes of the old value.
    /// Returns whether it did.
    pub fn restore(&self, name: &str, ours: impl Fn(&str) -> String) -> Result<bool> {
        let note = format!("@burgee-was-{name}");
        let before = self.get(&note)?;
        let is_ours = !before.is_empty() && self.get(name)? == ours(&before);
        if is_ours {
            self.set(name, &before)?;
        }
        self.unset(&note).map(|()| is_ours)
    }
}
