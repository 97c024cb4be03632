//! One command of a route, and the terminals that routes are chosen for.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use crate::session::Terminal;
use crate::system::IS_MACOS;
use crate::tools::terminal;

pub(super) const BUNDLE: &str = "__CFBundleIdentifier";
pub(super) const CODE: &str = "com.microsoft.VSCode";
pub(super) const CURSOR: &str = "com.todesktop.230313mzl4w4u92";

#[derive(Clone, Copy, PartialEq)]
pub enum Os {
    Mac,
    Linux,
}

impl Os {
    pub const THIS: Self = if IS_MACOS { Self::Mac } else { Self::Linux };
}

/// One run of a program.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub program: String,
    pub args: Vec<OsString>,
    pub variable: Option<(&'static str, String)>,
    /// It may become the window that it opens, so it is not waited for.
    pub lasting: bool,
    /// It is expected to fail in some versions, so a later alternative's error says more.
    pub tentative: bool,
    /// The terminal device that reports [`marker`] as its directory while this runs.
    pub marks: Option<PathBuf>,
}

/// A directory that no other tab is in.
pub fn marker() -> String {
    format!("/burgee-jump-{}", std::process::id())
}

impl Step {
    pub fn new(program: &str, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self {
            program: program.into(),
            args: Vec::new(),
            variable: None,
            lasting: false,
            tentative: false,
            marks: None,
        }
        .args(args)
    }

    /// The values reach the script as arguments, never as source.
    pub fn applescript(script: &str, values: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        Self::new("osascript", ["-e", script, "--"]).args(values)
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    pub fn lasting(self) -> Self {
        Self { lasting: true, ..self }
    }
}

/// The application whose window holds a session, under any multiplexer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum App {
    ITerm,
    Terminal,
    Ghostty,
    WezTerm,
    Kitty,
    Warp,
    Alacritty,
    Code,
    Cursor,
    Windsurf,
    Zed,
    JetBrains,
}

/// Each with its name as a host, and its usual bundle id.
pub(super) const APPS: [(App, &str, &str); 12] = [
    (App::ITerm, "iTerm", "com.googlecode.iterm2"),
    (App::Terminal, "Terminal", "com.apple.Terminal"),
    (App::Ghostty, "Ghostty", "com.mitchellh.ghostty"),
    (App::WezTerm, "WezTerm", "com.github.wez.wezterm"),
    (App::Kitty, "kitty", "net.kovidgoyal.kitty"),
    (App::Warp, "Warp", "dev.warp.Warp-Stable"),
    (App::Alacritty, "Alacritty", "org.alacritty"),
    (App::Code, "VS Code", CODE),
    (App::Cursor, "Cursor", CURSOR),
    (App::Windsurf, "Windsurf", "com.exafunction.windsurf"),
    (App::Zed, "Zed", "dev.zed.Zed"),
    (App::JetBrains, "JetBrains", "com.jetbrains.intellij"),
];

/// A terminal's recorded variables. Each is checked for its form before it reaches a command line.
#[derive(Clone, Copy)]
pub(super) struct Recorded<'a>(pub &'a Terminal);

impl<'a> Recorded<'a> {
    pub(super) fn get(self, name: &str) -> Option<&'a str> {
        self.0.vars.get(name).map(String::as_str).filter(|value| !value.starts_with('-'))
    }

    pub(super) fn number(self, name: &str) -> Option<&'a str> {
        self.get(name).filter(|value| value.parse::<u64>().is_ok())
    }

    pub(super) fn app(self) -> Option<App> {
        let mut outer = self.0.clone();
        outer.vars.retain(|name, _| !name.starts_with("TMUX") && !name.starts_with("ZELLIJ"));
        let by_host = APPS.iter().find(|(_, host, _)| Some(*host) == terminal::host(&outer));
        let by_bundle = || APPS.iter().find(|(.., bundle)| Some(*bundle) == self.get(BUNDLE));
        by_host.or_else(by_bundle).map(|(app, ..)| *app)
    }

    /// The recorded id comes first: it tells a fork or a preview build from the original.
    pub(super) fn bundle(self) -> Option<&'a str> {
        let usual = || APPS.iter().find(|(app, ..)| Some(*app) == self.app()).map(|(.., bundle)| *bundle);
        self.get(BUNDLE).filter(|id| is_plain(id, ".-")).or_else(usual)
    }

    pub(super) fn wezterm(self, args: &[&str]) -> Step {
        let variable = self.get("WEZTERM_UNIX_SOCKET").map(|socket| ("WEZTERM_UNIX_SOCKET", socket.into()));
        Step { variable, ..Step::new("wezterm", ["cli", "--no-auto-start"]).args(args) }
    }

    /// Older kittys have no `kitten`.
    pub(super) fn kitty(self, args: &[&str]) -> Vec<Step> {
        let Some(socket) = self.get("KITTY_LISTEN_ON") else { return Vec::new() };
        ["kitten", "kitty"].map(|program| Step::new(program, ["@", "--to", socket]).args(args)).into()
    }

    pub(super) fn zellij(self, args: &[&str]) -> Option<Step> {
        Some(Step::new("zellij", ["--session", self.get("ZELLIJ_SESSION_NAME")?]).args(args))
    }
}

pub(super) fn is_plain(text: &str, punctuation: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

pub(super) fn open_url(os: Os, url: &str) -> Step {
    match os {
        Os::Mac => Step::new("open", [url]),
        Os::Linux => Step::new("xdg-open", [url]).lasting(),
    }
}
