//! Bringing an open session to the front.

use std::path::Path;

use super::scripts;
use super::step::{App, BUNDLE, CODE, CURSOR, Os, Recorded, Step, is_plain, marker, open_url};
use crate::agents::{self, Application};
use crate::session::{Session, Terminal};

/// Each list holds alternatives, to be tried until one works.
#[derive(Debug, Default, PartialEq)]
pub struct Focus {
    /// Selects the very pane, tab or window.
    pub select: Vec<Step>,
    /// Brings the application forward.
    pub raise: Vec<Step>,
}

/// For a terminal that is not tmux. `tty` is the device that the session reads from.
pub fn focus(os: Os, terminal: &Terminal, tty: Option<&Path>, dir: Option<&Path>) -> Focus {
    let recorded = Recorded(terminal);
    let raise = match (os, recorded.bundle(), recorded.number("WINDOWID")) {
        (Os::Mac, Some(bundle), _) => vec![Step::new("open", ["-b", bundle])],
        (Os::Linux, _, Some(window)) => {
            vec![Step::new("xdotool", ["windowactivate", window]), Step::new("wmctrl", ["-i", "-a", window])]
        }
        _ => Vec::new(),
    };
    let select = if terminal.vars.contains_key("ZELLIJ_SESSION_NAME") {
        // Its panes keep the variables of the first terminal to attach, so no outer tab is chosen.
        let pane = recorded.number("ZELLIJ_PANE_ID");
        pane.and_then(|pane| recorded.zellij(&["action", "focus-pane-id", pane])).into_iter().collect()
    } else {
        recorded.app().and_then(|app| select(os, app, recorded, tty, dir)).unwrap_or_default()
    };
    Focus { select, raise }
}

fn select(os: Os, app: App, recorded: Recorded, tty: Option<&Path>, dir: Option<&Path>) -> Option<Vec<Step>> {
    let script = |script, value: Option<&Path>| value.map(|value| Step::applescript(script, [value]));
    let one = |step: Option<Step>| step.map(|step| vec![step]);
    match (app, os) {
        (App::ITerm, Os::Mac) => {
            let id = recorded.get("ITERM_SESSION_ID").and_then(|id| id.rsplit(':').next());
            one(script(scripts::ITERM_FOCUS, id.map(Path::new).or(tty)))
        }
        (App::Terminal, Os::Mac) => one(script(scripts::TERMINAL_FOCUS, tty)),
        (App::Ghostty, Os::Mac) => {
            let by_tty = script(scripts::GHOSTTY_FOCUS_TTY, tty).map(|step| Step { tentative: true, ..step });
            let by_marker = tty.map(|tty| Step {
                marks: Some(tty.into()),
                ..Step::applescript(scripts::GHOSTTY_FOCUS_DIR, [marker()])
            });
            Some([by_tty, by_marker, script(scripts::GHOSTTY_FOCUS_DIR, dir)].into_iter().flatten().collect())
        }
        (App::WezTerm, _) => {
            Some(vec![recorded.wezterm(&["activate-pane", "--pane-id", recorded.number("WEZTERM_PANE")?])])
        }
        (App::Kitty, _) => {
            let window = format!("id:{}", recorded.number("KITTY_WINDOW_ID")?);
            Some(recorded.kitty(&["focus-window", "--match", &window]))
        }
        (App::Warp, _) => one(recorded
            .get("WARP_FOCUS_URL")
            .filter(|url| is_warp_session(url))
            .map(|url| open_url(os, url))),
        (App::Code | App::Cursor | App::Windsurf | App::Zed | App::JetBrains, _) => {
            Some(editor_window(os, app, recorded.bundle()?, dir?))
        }
        _ => None,
    }
}

fn is_warp_session(url: &str) -> bool {
    url.split_once("://session/")
        .is_some_and(|(scheme, id)| scheme.starts_with("warp") && is_plain(scheme, "") && is_plain(id, "-"))
}

/// An editor that is asked to open a directory raises the window that has it.
fn editor_window(os: Os, app: App, bundle: &str, dir: &Path) -> Vec<Step> {
    let launchers: &[&str] = match app {
        _ if os == Os::Mac => return vec![Step::new("open", ["-b", bundle]).args([dir])],
        App::Cursor => &["cursor"],
        App::Windsurf => &["windsurf"],
        App::Zed => &["zed", "zeditor"],
        App::JetBrains => {
            &["idea", "pycharm", "webstorm", "goland", "rustrover", "clion", "phpstorm", "rubymine"]
        }
        _ => &["code", "codium", "code-insiders"],
    };
    launchers.iter().map(|launcher| Step::new(launcher, [dir]).lasting()).collect()
}

/// For a session that lives in an application and not in a terminal: shows that conversation, whether open
/// or closed. Each stage holds alternatives, and must succeed before the next.
pub fn conversation(os: Os, session: &Session) -> Option<Vec<Vec<Step>>> {
    match agents::named(&session.key.agent)?.application(session)? {
        Application::Editor(link) => {
            let terminal = session.facts.terminal.clone().unwrap_or_default();
            let recorded = Recorded(&terminal);
            let (app, scheme, bundle) = match recorded.get(BUNDLE).unwrap_or_default() {
                id if id.contains("todesktop") => (App::Cursor, "cursor", id),
                id if id.contains("windsurf") => (App::Windsurf, "windsurf", id),
                id @ "com.microsoft.VSCodeInsiders" => (App::Code, "vscode-insiders", id),
                id @ "com.vscodium" => (App::Code, "vscodium", id),
                _ if recorded.get("CURSOR_TRACE_ID").is_some() => (App::Cursor, "cursor", CURSOR),
                _ => (App::Code, "vscode", CODE),
            };
            // The link acts on the front window, and begins a new conversation in any other workspace.
            let link = format!("{scheme}://{link}");
            Some(vec![editor_window(os, app, bundle, session.home_dir()?), vec![open_url(os, &link)]])
        }
        Application::Url(url) => Some(vec![vec![open_url(os, &url)]]),
        Application::Bundle(id) => {
            (os == Os::Mac && session.is_live()).then(|| vec![vec![Step::new("open", ["-b", id])]])
        }
    }
}
