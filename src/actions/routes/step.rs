//! One command of a route, and the terminals that routes are chosen for.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use crate::session::Terminal;
use crate::system::IS_MACOS;
use crate::tools::terminal;
pub(super) use crate::tools::terminal::BUNDLE;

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
    Cmux,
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
pub(super) const APPS: [(App, &str, &str); 13] = [
    (App::ITerm, "iTerm", "com.googlecode.iterm2"),
    (App::Terminal, "Terminal", "com.apple.Terminal"),
    (App::Ghostty, "Ghostty", "com.mitchellh.ghostty"),
    (App::Cmux, "cmux", "com.cmuxterm.app"),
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
        outer.vars.retain(|name, _| !["TMUX", "ZELLIJ", "HERDR"].iter().any(|start| name.starts_with(start)));
        let by_host = APPS.iter().find(|(_, host, _)| Some(*host) == terminal::host(&outer));
        let by_bundle = || APPS.iter().find(|(.., bundle)| Some(*bundle) == self.get(BUNDLE));
        by_host.or_else(by_bundle).map(|(app, ..)| *app)
    }

    /// The recorded id comes first: it tells a fork or a preview build from the original. Another application's
    /// was inherited, by a terminal that was started from that one's shell.
    pub(super) fn bundle(self) -> Option<&'a str> {
        let usual = || APPS.iter().find(|(app, ..)| Some(*app) == self.app()).map(|(.., bundle)| *bundle);
        let is_inherited =
            |id: &str| APPS.iter().any(|(app, _, bundle)| *bundle == id && Some(*app) != self.app());
        self.get(BUNDLE).filter(|id| is_plain(id, ".-") && !is_inherited(id)).or_else(usual)
    }

    /// For the terminals that can run as one process for each window.
    pub fn pid(self) -> Option<&'a str> {
        let in_socket = |name| self.get(name)?.trim_end_matches(".sock").rsplit_once('-').map(|(_, pid)| pid);
        let pid = match self.app()? {
            App::Kitty => self.get("KITTY_PID"),
            App::Alacritty => in_socket("ALACRITTY_SOCKET"),
            App::WezTerm => in_socket("WEZTERM_UNIX_SOCKET"),
            _ => None,
        };
        pid.filter(|pid| pid.parse::<u32>().is_ok())
    }

    /// A program that finds its server by this variable.
    pub fn client(self, program: &str, socket: &'static str, args: &[&str]) -> Step {
        Step { variable: self.get(socket).map(|path| (socket, path.into())), ..Step::new(program, args) }
    }

    pub(super) fn wezterm(self, args: &[&str]) -> Step {
        self.client("wezterm", "WEZTERM_UNIX_SOCKET", &["cli", "--no-auto-start"]).args(args)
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
