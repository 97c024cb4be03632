//! Opening a new tab or window that runs a command.

use std::path::Path;

use super::scripts;
use super::step::{App, Os, Recorded, Step};
use crate::session::Terminal;

/// Alternatives for a terminal of the same kind as this one, tmux aside. None if it cannot be driven.
pub fn open(os: Os, terminal: &Terminal, shell: &str, command: &[String]) -> Vec<Step> {
    let recorded = Recorded(terminal);
    let in_shell = &in_login_shell(os, shell, command);
    let with_command = |step: Step| step.args(in_shell);
    let start = |program: &str, args: &[&str]| match (os, recorded.bundle()) {
        (Os::Mac, Some(bundle)) => {
            Step::new("open", ["-n", "-b", bundle, "--args"]).args(args).args(in_shell)
        }
        _ => Step::new(program, args).args(in_shell).lasting(),
    };
    let in_zellij = recorded.zellij(&["run", "--close-on-exit", "--"]).map(with_command);
    let in_app =
        match (recorded.app(), os) {
            (Some(App::ITerm), Os::Mac) => typed(scripts::ITERM_OPEN, command),
            (Some(App::Terminal), Os::Mac) => typed(scripts::TERMINAL_OPEN, command),
            (Some(App::Ghostty), Os::Mac) => {
                [typed(scripts::GHOSTTY_OPEN, command), vec![start("", &["-e"])]].concat()
            }
            (Some(App::Ghostty), Os::Linux) => vec![start("ghostty", &["-e"])],
            (Some(App::Cmux), _) => Vec::from_iter(shell_line(command).map(|line| {
                recorded.client("cmux", "CMUX_SOCKET_PATH", &["new-workspace", "--command", &line])
            })),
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

/// On macOS, an application that was not started from a shell has none of what the user's start-up files set.
pub fn in_login_shell(os: Os, shell: &str, command: &[String]) -> Vec<String> {
    let Some(line) = shell_line(command).filter(|_| os == Os::Mac) else { return command.into() };
    // The C shells take `-l` only as their sole argument.
    let login =
        (!Path::new(shell).file_name().is_some_and(|name| name == "csh" || name == "tcsh")).then_some("-l");
    [shell].into_iter().chain(login).chain(["-i", "-c", &format!("exec {line}")]).map(Into::into).collect()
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

/// These terminals take only a line for the user's shell.
fn typed(script: &str, command: &[String]) -> Vec<Step> {
    shell_line(command).map(|line| Step::applescript(script, [line])).into_iter().collect()
}

/// None with a control character, which would act as a key.
fn shell_line(command: &[String]) -> Option<String> {
    shlex::try_join(command.iter().map(String::as_str)).ok().filter(|line| !line.contains(char::is_control))
}
