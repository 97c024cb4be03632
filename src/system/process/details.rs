//! What the system tells of a process.

#[derive(Default)]
pub struct Info {
    pub name: String,
    pub parent: u32,
    /// Clock ticks since boot on Linux; Unix microseconds on macOS.
    pub started: u64,
    pub zombie: bool,
    /// Another user's, and so only its parent is known of it.
    pub foreign: bool,
    /// By a signal, as after Ctrl-Z.
    pub stopped: bool,
}

/// A process's arguments and environment. Never store or log one: it holds secrets.
#[derive(Default)]
pub struct Launch {
    pub args: Vec<String>,
    pub(super) environment: Vec<String>,
}

impl Launch {
    pub fn variable(&self, name: &str) -> Option<String> {
        self.environment.iter().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')).map(Into::into)
    }

    /// Alone, or as `--flag=value`.
    pub fn has_flag(&self, flags: &[&str]) -> bool {
        self.args.iter().any(|word| word.split('=').next().is_some_and(|name| flags.contains(&name)))
    }
}

pub(super) fn strings(nul_separated: &[u8]) -> impl Iterator<Item = String> {
    let parts = nul_separated.split(|b| *b == 0).filter(|part| !part.is_empty());
    parts.map(|part| String::from_utf8_lossy(part).into_owned())
}
