//! Why a machine cannot be reached, and the way out.

use std::fmt;

use crate::session::text;
use crate::system::IS_MACOS;

/// How much of the end of standard error is looked at.
pub const MAX_BYTES: usize = 4096;
/// What the search for burgee prints, before `uname -sm`, when it finds none.
pub(super) const MISSING: &str = "burgee-is-missing";
const REFUSALS: [&str; 6] = [
    "account has expired",
    "Password change required",
    "Unable to negotiate",
    "administratively prohibited",
    "policy does not permit",
    "Access denied",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// Trying again soon would not help, and could get this address banned.
    Refused(String),
    /// The other end hung up with no reason given, which may be a refusal.
    Unexplained(String),
    /// With the machine's platform.
    Missing(String),
    Outdated,
    Other(String),
}

impl Failure {
    pub fn other(cause: impl fmt::Display) -> Self {
        Self::Other(text::sanitize(&format!("{cause:#}"), text::DETAIL).unwrap_or_default())
    }

    /// For a connection that has gone quiet. Tailscale, for one, prints an address and waits for a visit.
    pub fn silent(complaint: &[u8]) -> Self {
        let lines = lines(complaint);
        let is_request =
            |line: &&String| line.contains("https://") || line.starts_with("Confirm user presence");
        match (lines[lines.len().saturating_sub(2)..].iter().rfind(is_request), lines.last()) {
            (Some(request), _) => {
                Self::Refused(format!("ssh waits for you ({request}); do that, then run `burgee doctor`"))
            }
            (None, Some(line)) => Self::Other(format!("it does not answer, after saying: {line}")),
            (None, None) => Self::other("it does not answer"),
        }
    }

    /// From what the connection's program printed on standard error, and its exit code.
    pub fn of(complaint: &[u8], code: Option<i32>) -> Self {
        let lines = lines(complaint);
        if let Some((_, platform)) = lines.iter().find_map(|line| line.split_once(MISSING)) {
            return Self::Missing(platform.trim().into());
        }
        // A banner comes earlier, and may say anything. ssh adds these lines when a jump host or proxy has ended.
        let is_echo = |line: &&String| {
            ["kex_exchange_identification:", "Connection closed by UNKNOWN", "stdio forwarding failed"]
                .iter()
                .any(|it| line.starts_with(it))
        };
        let told: Vec<_> = lines.iter().filter(|line| !is_echo(line)).map(String::as_str).collect();
        let ending = told[told.len().saturating_sub(2)..].join(" ").replace("denied (os error", "");
        let ends_with = |words: &[&str]| words.iter().any(|it| ending.contains(it));
        let last = told.last().map(ToString::to_string);
        match () {
            () if lines.iter().any(|line| line.contains("unrecognized subcommand 'link'")) => Self::Outdated,
            () if ends_with(&["Host key verification failed"]) => Self::Refused(
                "ssh does not trust its host key; run ssh to it once, then `burgee doctor`".into(),
            ),
            () if ends_with(&["Permission denied (", "Too many authentication failures"]) => Self::Refused(
                "it refused the login; add your key with `ssh-add`, then run `burgee doctor`".into(),
            ),
            () if matches!(code, Some(0) | None) => Self::other("the connection was closed"),
            () if ends_with(&REFUSALS) => Self::Refused(format!(
                "{}; put that right, then run `burgee doctor`",
                last.unwrap_or_default()
            )),
            () if told.is_empty() && !lines.is_empty() => Self::Unexplained(
                "its jump host or proxy closed the connection; run ssh to it to see why".into(),
            ),
            () => match last {
                Some(line) if ends_with(&["Connection closed by ", "Received disconnect"]) => {
                    Self::Unexplained(line)
                }
                Some(line) if IS_MACOS && line.ends_with("No route to host") => Self::Other(format!(
                    "{line}; if it is on this network, allow SwiftBar and your terminal in System Settings > Privacy & Security > Local Network"
                )),
                Some(line) => Self::Other(line),
                None => Self::Other(format!("the connection ended with status {}", code.unwrap_or_default())),
            },
        }
    }
}

pub(super) fn lines(complaint: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(complaint).lines().filter_map(|line| text::sanitize(line, 200)).collect()
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Refused(cause) | Self::Unexplained(cause) | Self::Other(cause) => cause,
            Self::Missing(_) => "burgee is not installed there; `burgee machine add` sets it up",
            Self::Outdated => "its burgee is too old to link; `burgee machine add` updates it",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Failure;

    #[test]
    fn a_refusal_is_told_from_a_banner_and_from_a_network_fault() {
        let proxy = "kex_exchange_identification: Connection closed by remote host\r\nConnection closed by UNKNOWN port 65535\r\n";
        for (printed, kind) in [
            (format!("dev@bastion: Permission denied (publickey).\r\n{proxy}"), "Refused"),
            (format!("Host key verification failed.\r\n{proxy}"), "Refused"),
            (
                format!(
                    "channel 0: open failed: administratively prohibited\nstdio forwarding failed\n{proxy}"
                ),
                "Refused",
            ),
            (proxy.into(), "Unexplained"),
            ("Connection closed by 192.0.2.2 port 22".into(), "Unexplained"),
            (format!("ssh: connect to host bastion port 22: Connection refused\n{proxy}"), "Other"),
            (
                "Permission denied (if you ask)\nWelcome\nConnection to box closed by remote host.".into(),
                "Other",
            ),
            ("burgee: Permission denied (os error 13)".into(), "Other"),
        ] {
            assert!(
                format!("{:?}", Failure::of(printed.as_bytes(), Some(255))).starts_with(kind),
                "{printed}"
            );
        }
    }
}
