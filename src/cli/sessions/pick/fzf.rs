//! Running fzf. Nothing here is newer than its version 0.38.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::system::Home;
use crate::tools::program;

const MIN_VERSION: [u32; 2] = [0, 38];
const KEYS: &str =
    "enter go  ^y allow  ^a always  ^x deny  ^t answer/reason/reply\n^s seen/unread  ^r resume  ^f/^b scroll";

pub fn find(home: &Home) -> Result<PathBuf> {
    // fzf's own installer puts it here, and on the PATH of interactive shells only.
    let path = program::find(home, "fzf").or_else(|| program::find(home, "~/.fzf/bin/fzf"));
    let path = path.context("the picker needs fzf 0.38 or later; install it, or use `burgee jump NAME`")?;
    let version = program::output(command(&path).arg("--version"), Duration::from_secs(10))?;
    let version = version.split_whitespace().next().unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    ensure!(
        numbers.len() < 2 || numbers[..] >= MIN_VERSION[..],
        "the picker needs fzf 0.38 or later, and {} is {version}; upgrade it",
        path.display()
    );
    Ok(path)
}

/// Without the user's default options, many of which would change what the keys do or what fzf prints.
fn command(program: &Path) -> Command {
    let mut fzf = Command::new(program);
    fzf.env_remove("FZF_DEFAULT_OPTS").env_remove("FZF_DEFAULT_OPTS_FILE");
    fzf
}

fn users_colors() -> Vec<String> {
    let options = std::env::var("FZF_DEFAULT_OPTS").ok().and_then(|options| shlex::split(&options));
    let mut options = options.into_iter().flatten().peekable();
    let mut colors = Vec::new();
    while let Some(option) = options.next() {
        if option == "--color" {
            colors
                .extend(options.next_if(|next| !next.starts_with('-')).map(|spec| format!("--color={spec}")));
        } else if option.starts_with("--color=") {
            colors.push(option);
        }
    }
    colors
}

/// Returns the first field of the chosen line; `None` if the user leaves.
pub fn run(
    home: &Home,
    program: &Path,
    dir: &Path,
    lines: &str,
    query: Option<&str>,
    client: Option<&str>,
) -> Result<Option<String>> {
    let mut fzf = command(program);
    // Paths and names travel in variables, out of reach of fzf's parser and the shell's.
    fzf.env("SHELL", "/bin/sh").env("PICK_SHELL", std::env::var_os("SHELL").unwrap_or("/bin/sh".into()));
    fzf.env("PICK_PROGRAM", std::env::current_exe().or_else(|_| program::burgee(home))?).env("PICK_DIR", dir);
    fzf.envs(client.map(|client| ("PICK_CLIENT", client)));
    let client = if client.is_some() { r#" --client "$PICK_CLIENT""# } else { "" };
    let step = |step: &str| {
        format!(r#"SHELL="$PICK_SHELL" exec "$PICK_PROGRAM" pick-step --dir "$PICK_DIR"{client} {step}"#)
    };
    let act = |name: &str| format!("transform-preview-label({})", step(&format!("{name} {{1}}")));
    let scroll = |name: &str| format!("execute-silent({})+refresh-preview", step(&format!("{name} {{1}}")));
    let bindings = [
        // The step returns at the next change. fzf's --listen would let any local user run commands.
        ("load", format!("refresh-preview+reload-sync({})", step("list"))),
        ("ctrl-y", act("allow")),
        ("ctrl-a", act("always")),
        ("ctrl-x", act("deny")),
        ("ctrl-t", format!("execute({} </dev/tty)+{}", step("type {1}"), act("typed"))),
        ("ctrl-s", act("seen")),
        ("ctrl-r", act("resume")),
        ("ctrl-f", scroll("page-down")),
        ("pgdn", scroll("page-down")),
        ("ctrl-b", scroll("page-up")),
        ("pgup", scroll("page-up")),
        ("change", "first".into()),
    ];
    fzf.args(["--ansi", "--exact", "--no-sort", "--no-hscroll", "--layout=reverse", "--no-info", "--cycle"]);
    fzf.args(["--delimiter=\t", "--with-nth=2..", "--preview-window=down,65%,border-top", "--header", KEYS]);
    fzf.args(["--preview-label-pos=2", "--preview", &step("preview {1}")]).args(users_colors());
    fzf.arg(format!("--query={}", query.unwrap_or_default()));
    fzf.args(bindings.map(|(key, action)| format!("--bind={key}:{action}")));
    let mut child = fzf.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start fzf")?;
    // If it has exited already, its status says why.
    _ = child.stdin.take().context("cannot reach fzf")?.write_all(lines.as_bytes());
    let output = child.wait_with_output()?;
    match output.status.code() {
        Some(0) => Ok(String::from_utf8_lossy(&output.stdout).split_once('\t').map(|(item, _)| item.into())),
        Some(1 | 130) | None => Ok(None),
        Some(code) => bail!("fzf failed with status {code}; `burgee menu` works without it"),
    }
}
