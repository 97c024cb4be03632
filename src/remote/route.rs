//! The command lines that run something on another machine. All their words are the user's or burgee's own.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::failure::MISSING;
use super::ssh_agent;
use crate::config::machines::Machine;
use crate::system::{Home, file};
use crate::tools::program;

/// ssh takes the first value that it is given, so these outrank the user's. None of them touches host keys.
const SSH_OPTIONS: [&str; 10] = [
    "BatchMode=yes",
    "ConnectTimeout=10",
    // Only for an ssh whose watcher was killed: on a live link, frames arrive sooner.
    "ServerAliveInterval=10",
    "ServerAliveCountMax=2",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    // A shared connection is used if there is one. One that burgee began would outlive its link.
    "ControlMaster=no",
    // Either would hide a refusal: the first a jump host's, the second the machine's.
    "ControlPersist=no",
    "LogLevel=INFO",
];
const ENGINES: [&str; 6] = ["docker", "docker-compose", "podman", "nerdctl", "kubectl", "oc"];

// These scripts hold no single quote, backslash, `!` or line break, so every login shell passes them on whole.
/// Gives a non-interactive shell the PATH that the user has in a terminal. An interactive shell takes the terminal
/// and does not give it back, so it runs in a session of its own. macOS has no setsid, but it has perl.
const USERS_PATH: &str = r#"s=$(command -v setsid || { command -v perl && echo -MPOSIX -e "setsid;exec@ARGV" --; }); PATH=$($s "${SHELL:-sh}" -l -i -c "printenv PATH" </dev/null 2>/dev/null | grep "^/.*:" | tail -n 1):$PATH; PATH=${PATH#:}"#;
const TRY: &str = r#"[ -f "$b" ] && [ -x "$b" ] && exec "$b" "$@""#;
const PLACES: &str = r#""$(cat "${BURGEE_HOME:-$HOME/.local/state/burgee}/bin-path" 2>/dev/null)" "$(command -v burgee)" "$HOME/.local/bin/burgee" "$HOME/.cargo/bin/burgee" "$HOME/.local/share/burgee/bin/burgee" /opt/homebrew/bin/burgee /usr/local/bin/burgee /home/linuxbrew/.linuxbrew/bin/burgee"#;
/// Stores standard input as the program `$1`, unless that is burgee and does not run there.
const RECEIVE: &str = r#"d=$HOME/.local/bin; t=$d/.$1.$$; mkdir -p "$d" && cat >"$t" && chmod 755 "$t" && { [ "$1" = burgee-net ] || "$t" --version >/dev/null; } && mv -f "$t" "$d/$1" && exit; rm -f "$t"; exit 1"#;

pub struct Line {
    pub program: String,
    pub args: Vec<String>,
}

/// Finds burgee there, and runs it with `args`.
pub fn burgee(machine: &Machine, args: &[&str], in_terminal: bool) -> Line {
    shell(machine, &search(), args, in_terminal)
}

/// As [`burgee`], for a command that looks for the user's other programs.
pub fn burgee_with_users_path(machine: &Machine, args: &[&str], in_terminal: bool) -> Line {
    shell(machine, &format!("{USERS_PATH}; {}", search()), args, in_terminal)
}

/// Stores its input as `~/.local/bin/NAME`.
pub fn receiver(machine: &Machine, name: &str) -> Line {
    shell(machine, RECEIVE, &[name], false)
}

/// Prints `uname -sm`.
pub fn platform(machine: &Machine) -> Line {
    shell(machine, "echo; uname -sm", &[], false)
}

/// A login shell is slow to start, so it is asked last.
fn search() -> String {
    format!(
        "for b in {PLACES}; do {TRY}; done; {USERS_PATH}; b=$(command -v burgee); {TRY}; \
         echo {MISSING} $(uname -sm) >&2; exit 127"
    )
}

fn shell(machine: &Machine, script: &str, args: &[&str], in_terminal: bool) -> Line {
    let words = ["sh", "-c", script, "sh"].into_iter().chain(args.iter().copied());
    let as_one_line = || words.clone().fold("exec".to_owned(), |line, word| format!("{line} '{word}'"));
    let Some((program, given)) = machine.command.split_first() else {
        let (options, destination) = machine.ssh_words().unwrap_or_default();
        let mut args: Vec<_> =
            SSH_OPTIONS.iter().flat_map(|option| ["-o", option]).map(String::from).collect();
        args.extend(options.into_iter().filter(|option| option != "-q"));
        args.extend(["-a", "-x", if in_terminal { "-t" } else { "-T" }, "--"].map(String::from));
        args.extend([destination, as_one_line()]);
        return Line { program: "ssh".into(), args };
    };
    let mut args = given.to_vec();
    let is_engine = machine.command.iter().any(|word| ENGINES.contains(&file::name(Path::new(word))));
    if let Some(exec) = args.iter().position(|word| word == "exec").filter(|_| in_terminal && is_engine) {
        args.retain(|word| word != "-T");
        args.insert((exec + 1).min(args.len()), "-t".into());
    }
    // `gcloud compute ssh` and its like hand the rest to a shell, as ssh does.
    match machine.command.iter().any(|word| file::name(Path::new(word)) == "ssh") {
        true => args.push(as_one_line()),
        false => args.extend(words.map(String::from)),
    }
    Line { program: program.clone(), args }
}

impl Line {
    pub fn command(&self, home: &Home) -> Result<Command> {
        let mut command = program::command(home, &self.program)?;
        command.args(&self.args).envs(variables(home)).current_dir(&home.user);
        Ok(command)
    }
}

pub fn variables(home: &Home) -> Vec<(&'static str, String)> {
    // The ssh that reaches a jump host does not inherit batch mode.
    let never_asks = [("SSH_ASKPASS_REQUIRE", "force".into()), ("SSH_ASKPASS", "false".into())];
    never_asks.into_iter().chain(ssh_agent::find(home).map(|socket| (ssh_agent::VARIABLE, socket))).collect()
}

/// Whether a local program with these arguments is an interactive connection to the machine.
pub fn leads_to(machine: &Machine, args: &[String]) -> bool {
    let Some((program, args)) = args.split_first() else { return false };
    let program = file::name(Path::new(program));
    if let Some((own, given)) = machine.command.split_first() {
        let target = given.iter().rfind(|word| !word.starts_with('-'));
        return program == file::name(Path::new(own)) && target.is_none_or(|target| args.contains(target));
    }
    let destination = machine.ssh_words().unwrap_or_default().1;
    let mut words = args.iter().flat_map(|arg| arg.split(' '));
    ["ssh", "mosh-client", "et"].contains(&program)
        && !args.iter().any(|arg| ["-T", "-N", "-W"].contains(&arg.as_str()))
        && words.any(|word| [host(&destination), &machine.name].contains(&host(word)))
}

/// `box`, of `ssh://dev@box:2222`.
pub fn host(destination: &str) -> &str {
    let address = destination.strip_prefix("ssh://");
    let host = address.unwrap_or(destination).rsplit('@').next().unwrap_or_default();
    host.rsplit_once(':').filter(|_| address.is_some()).map_or(host, |(host, _)| host)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine(ssh: Option<&str>, command: &[&str]) -> Machine {
        let command = command.iter().map(|word| word.to_string()).collect();
        Machine { name: "box".into(), ssh: ssh.map(Into::into), command }
    }

    #[test]
    fn no_script_has_a_character_that_some_login_shell_would_change() {
        assert!(!(search() + RECEIVE).contains(['\'', '\\', '!', '\n']));
    }

    #[test]
    fn a_container_gets_a_terminal_only_when_one_is_wanted() {
        let start = |command: &[&str], in_terminal| {
            let args = burgee(&machine(None, command), &[], in_terminal).args;
            args[..args.len() - 4].join(" ")
        };
        assert_eq!(start(&["docker", "exec", "-i", "dev"], false), "exec -i dev");
        assert_eq!(start(&["docker", "exec", "-i", "dev"], true), "exec -t -i dev");
        assert_eq!(
            start(&["sudo", "docker", "compose", "exec", "-T", "dev"], true),
            "docker compose exec -t dev"
        );
        assert_eq!(start(&["incus", "exec", "dev", "--"], true), "exec dev --");
    }

    #[test]
    fn a_terminal_is_known_by_its_program_and_host() {
        let leads = |machine: &Machine, line: &str| leads_to(machine, &shlex::split(line).unwrap());
        let (ssh, docker) =
            (machine(Some("ssh://dev@big:22"), &[]), machine(None, &["docker", "exec", "-i", "dev"]));
        assert!(leads(&ssh, "/usr/bin/ssh -t root@big tmux attach") && leads(&ssh, "ssh box"));
        assert!(leads(&ssh, "mosh-client '-# big |' 10.0.0.1 60001"));
        assert!(!leads(&ssh, "ssh bigger") && !leads(&ssh, "ssh -T big") && !leads(&ssh, "vim big"));
        assert!(leads(&docker, "docker exec -it dev bash") && !leads(&docker, "docker exec -it db bash"));
    }
}
