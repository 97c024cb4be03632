//! Bringing an open session to the front.

use std::path::Path;

use serde_json::Value;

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
    /// For when that fails: brings forward any of the application's processes.
    pub raise_any: Vec<Step>,
    /// Lists the panes, for a terminal whose `select` leaves its other windows in front. See [`other_window`].
    pub list: Option<Step>,
}

/// For a terminal that is not tmux. `tty` is the device that the session reads from.
pub fn focus(os: Os, terminal: &Terminal, tty: Option<&Path>, dir: Option<&Path>) -> Focus {
    let recorded = Recorded(terminal);
    let mut raise = match (os, recorded.bundle(), recorded.number("WINDOWID")) {
        (Os::Mac, Some(bundle), _) => vec![Step::new("open", ["-b", bundle])],
        (Os::Linux, _, Some(window)) => {
            vec![Step::new("xdotool", ["windowactivate", window]), Step::new("wmctrl", ["-i", "-a", window])]
        }
        _ => Vec::new(),
    };
    let by_pid = recorded
        .pid()
        .filter(|_| os == Os::Mac)
        .map(|pid| vec![Step::applescript(scripts::RAISE_PROCESS, [pid])]);
    let raise_any = by_pid.map(|steps| std::mem::replace(&mut raise, steps)).unwrap_or_default();
    // A multiplexer's panes keep the variables of the first terminal to attach, so no outer tab is chosen.
    let app = recorded.app().filter(|_| in_multiplexer(terminal).is_empty());
    let select = app.and_then(|app| select(os, app, recorded, tty, dir)).unwrap_or_default();
    let list = (app == Some(App::WezTerm)).then(|| recorded.wezterm(&["list", "--format", "json"]));
    Focus { select, raise, raise_any, list }
}

/// The steps that select a pane of Zellij or herdr, all of which are to be run.
pub fn in_multiplexer(terminal: &Terminal) -> Vec<Step> {
    let recorded = Recorded(terminal);
    let zellij = recorded
        .number("ZELLIJ_PANE_ID")
        .and_then(|pane| recorded.zellij(&["action", "focus-pane-id", pane]));
    // From herdr 0.9 a client follows a change of tab, but not `agent focus`.
    let herdr =
        [("tab", "HERDR_TAB_ID"), ("agent", "HERDR_PANE_ID")].into_iter().filter_map(|(kind, name)| {
            Some(recorded.client("herdr", "HERDR_SOCKET_PATH", &[kind, "focus", recorded.get(name)?]))
        });
    herdr.chain(zellij).collect()
}

/// From what [`Focus::list`] prints: the title of the session's window, if there are others.
pub fn other_window(terminal: &Terminal, listing: &str) -> Option<String> {
    let panes: Vec<Value> = serde_json::from_str(listing).ok()?;
    let id: u64 = Recorded(terminal).get("WEZTERM_PANE")?.parse().ok()?;
    let own = panes.iter().find(|pane| pane["pane_id"] == id)?;
    let words = |name| own[name].as_str().unwrap_or_default();
    let has_others = panes.iter().any(|pane| pane["window_id"] != own["window_id"]);
    has_others.then(|| format!("'{}' in the workspace {}", words("window_title"), words("workspace")))
}

fn select(os: Os, app: App, recorded: Recorded, tty: Option<&Path>, dir: Option<&Path>) -> Option<Vec<Step>> {
    let script = |script, value: Option<&Path>| value.map(|value| Step::applescript(script, [value]));
    let one = |step: Option<Step>| step.map(|step| vec![step]);
    match (app, os) {
        (App::ITerm, Os::Mac) => {
            let id = recorded.get("ITERM_SESSION_ID");
            let in_tab =
                script(scripts::ITERM_FOCUS, id.and_then(|id| id.rsplit(':').next()).map(Path::new).or(tty));
            // A script cannot see a floating hotkey window.
            let anywhere = id
                .filter(|id| is_plain(id, ":-"))
                .map(|id| open_url(os, &format!("iterm2:///reveal?sessionid={id}")));
            Some(in_tab.into_iter().chain(anywhere).collect())
        }
        (App::Cmux, _) => {
            let plain = |name| recorded.get(name).filter(|id| is_plain(id, ":-_"));
            let (workspace, surface) = (plain("CMUX_WORKSPACE_ID")?, plain("CMUX_SURFACE_ID")?);
            // By default its socket refuses a process that it did not start.
            let url = format!("cmux://workspace/{workspace}/surface/{surface}");
            let by_url = Step { tentative: true, ..Step::new("open", ["-b", recorded.bundle()?, &url]) };
            let args = ["focus-panel", "--panel", surface, "--workspace", workspace];
            let by_socket = recorded.client("cmux", "CMUX_SOCKET_PATH", &args);
            Some((os == Os::Mac).then_some(by_url).into_iter().chain([by_socket]).collect())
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
