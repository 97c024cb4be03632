//! Why a machine cannot be reached, and the way out.

use std::fmt;

use crate::session::text;

/// How much of the end of standard error is looked at.
pub const MAX_BYTES: usize = 4096;
/// What the search for burgee prints, before `uname -sm`, when it finds none.
pub(super) const MISSING: &str = "burgee-is-missing";

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// Trying again soon would not help, and could get this address banned.
    Refused(String),
    /// With the machine's platform.
    Missing(String),
    Outdated,
    Other(String),
}

impl Failure {
    pub fn other(cause: impl fmt::Display) -> Self {
        Self::Other(text::sanitize(&format!("{cause:#}"), text::DETAIL).unwrap_or_default())
    }

    pub fn silent() -> Self {
        Self::other("it does not answer")
    }

    /// From what the connection's program printed on standard error, and its exit code.
    pub fn of(complaint: &[u8], code: Option<i32>) -> Self {
        let complaint = String::from_utf8_lossy(complaint);
        let lines: Vec<_> = complaint.lines().filter_map(|line| text::sanitize(line, 200)).collect();
        if let Some((_, platform)) = lines.iter().find_map(|line| line.split_once(MISSING)) {
            return Self::Missing(platform.trim().into());
        }
        // A banner comes earlier, and may say anything.
        let ending = lines[lines.len().saturating_sub(2)..].join(" ");
        match () {
            () if complaint.contains("unrecognized subcommand 'link'") => Self::Outdated,
            () if ending.contains("Host key verification failed") => Self::Refused(
                "ssh does not trust its host key; run ssh to it once, then `burgee doctor`".into(),
            ),
            () if ["Permission denied (", "Too many authentication failures"]
                .iter()
                .any(|it| ending.contains(it)) =>
            {
                Self::Refused(
                    "it refused the login; add your key with `ssh-add`, then run `burgee doctor`".into(),
                )
            }
            () => Self::Other(match (lines.last(), code) {
                (_, Some(0) | None) => "the connection was closed".into(),
                (Some(line), _) => line.clone(),
                (None, Some(code)) => format!("the connection ended with status {code}"),
            }),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Refused(cause) | Self::Other(cause) => cause,
            Self::Missing(_) => "burgee is not installed there; `burgee machine add` sets it up",
            Self::Outdated => "its burgee is too old to link; `burgee machine add` updates it",
        })
    }
}
