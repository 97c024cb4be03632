//! Opening a new tab or window that runs a command.

use super::{App, Os, Recorded, Step, scripts};
use crate::session::Terminal;

/// Alternatives for a terminal of the same kind as this one, tmux aside. None if it cannot be driven.
pub fn open(os: Os, terminal: &Terminal, command: &[String]) -> Vec<Step> {
    let recorded = Recorded(terminal);
    let with_command = |step: Step| step.args(command);
    let start = |program: &str, args: &[&str]| match (os, recorded.bundle()) {
        (Os::Mac, Some(bundle)) => Step::new("open", ["-n", "-b", bundle, "--args"]).args(args).args(command),
        _ => Step::new(program, args).args(command).lasting(),
    };
    let in_zellij = recorded.zellij(&["run", "--close-on-exit", "--"]).map(with_command);
    let in_app = match (recorded.app(), os) {
        (Some(App::ITerm), Os::Mac) => typed(scripts::ITERM_OPEN, command),
        (Some(App::Terminal), Os::Mac) => typed(scripts::TERMINAL_OPEN, command),
        (Some(App::Ghostty), Os::Mac) => {
            [typed(scripts::GHOSTTY_OPEN, command), vec![start("", &["-e"])]].concat()
        }
        (Some(App::Ghostty), Os::Linux) => vec![start("ghostty", &["-e"])],
        (Some(App::WezTerm), _) => {
            vec![with_command(recorded.wezterm(&["spawn", "--"])), start("wezterm", &["start", "--"])]
        }
        (Some(App::Kitty), _) => {
            let tabs = recorded.kitty(&["launch", "--type=tab"]).into_iter().map(with_command);
            tabs.chain([start("kitty", &[])]).collect()
        }
        (Some(App::Alacritty), _) => vec![start("alacritty", &["-e"])],
        _ => Vec::new(),
    };
    in_zellij.into_iter().chain(in_app).collect()
}

/// Alternatives for the system's own terminal.
pub fn default_terminal(os: Os, command: &[String]) -> Vec<Step> {
    match os {
        Os::Mac => typed(scripts::TERMINAL_OPEN, command),
        Os::Linux => vec![
            Step::new("xdg-terminal-exec", command).lasting(),
            Step::new("x-terminal-emulator", ["-e"]).args(command).lasting(),
            Step::new("xterm", ["-e"]).args(command).lasting(),
        ],
    }
}

/// These terminals take only a line for the user's shell, where a control character would act as a key.
fn typed(script: &str, command: &[String]) -> Vec<Step> {
    let line = shlex::try_join(command.iter().map(String::as_str)).ok();
    let line = line.filter(|line| !line.contains(char::is_control));
    line.map(|line| Step::applescript(script, [line])).into_iter().collect()
}
