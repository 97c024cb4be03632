//! A work tree's changes, from git itself. It takes no lock, and runs no program that any config names.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::session::Git;
use crate::system::Home;
use crate::tools::program;

const DEADLINE: Duration = Duration::from_secs(5);
const MAX_FILTER_BYTES: usize = 32 << 10;
const MAX_COMPARED: usize = 200;
/// These would point git at another repository, or `git config` at another file than `git status` reads.
const REDIRECTING: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_CONFIG"];

/// Two runs of git, and up to two more when files that a filter may handle are all that seems changed.
pub fn changes(home: &Home, cwd: &Path) -> Result<Git> {
    let program = program::find(home, "git").context("cannot find git")?;
    let keys = filter_keys(git(&program, cwd))?;
    let mut status = git(&program, cwd);
    // Comparing a touched file would run its filter.
    fields(&keys).for_each(|key| empty(&mut status, key));
    status.args(["status", "--porcelain=v2", "-z", "--branch", "--no-renames", "--ignore-submodules=dirty"]);
    let report = output(&mut status, &[])?;

    let (headers, entries): (Vec<_>, Vec<_>) = fields(&report).partition(|line| line.starts_with(b"#"));
    let counts = headers.iter().find_map(|line| str::from_utf8(line.strip_prefix(b"# branch.ab +")?).ok());
    let (ahead, behind) = counts.and_then(|counts| counts.split_once(" -")).unwrap_or_default();
    let dirty = match entries.iter().copied().map(differs_only_in_content).collect::<Option<Vec<_>>>() {
        Some(paths) if paths.is_empty() => false,
        Some(paths) if !keys.is_empty() => any_really_changed(&program, cwd, &keys, &paths)?,
        _ => true,
    };
    Ok(Git { dirty, ahead: ahead.parse().unwrap_or(0), behind: behind.parse().unwrap_or(0) })
}

/// `-C` leaves it to git, which has a deadline, to enter a folder that may be on a dead mount.
fn git(program: &Path, dir: &Path) -> Command {
    let mut git = Command::new(program);
    git.arg("-C").arg(dir).args(["--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"]);
    git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    git.env("GIT_LITERAL_PATHSPECS", "1").env("LC_ALL", "C");
    for name in REDIRECTING {
        git.env_remove(name);
    }
    git
}

fn output(git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
    let output = program::run(git, input, DEADLINE)?;
    ensure!(output.status.success(), "git failed ({})", output.status);
    Ok(output.stdout)
}

fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

/// As bytes, since a name need not be UTF-8. The user's own filters count too: git-lfs runs what a repository names.
fn filter_keys(mut git: Command) -> Result<Vec<u8>> {
    git.args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."]);
    let output = program::run(&mut git, &[], DEADLINE)?;
    // It exits with 1 when there is none.
    ensure!(matches!(output.status.code(), Some(0 | 1)), "git config failed ({})", output.status);
    ensure!(output.stdout.len() <= MAX_FILTER_BYTES, "git's config has too many filters to turn off");
    Ok(output.stdout)
}

/// Flags, because git before 2.31 would ignore the variables that do this, where it refuses an unknown flag.
fn empty(git: &mut Command, key: &[u8]) {
    if key.contains(&b'=') {
        git.env("BURGEE_EMPTY", "")
            .arg(OsStr::from_bytes(&[b"--config-env=", key, b"=BURGEE_EMPTY"].concat()));
    } else {
        git.arg("-c").arg(OsStr::from_bytes(&[key, b"="].concat()));
    }
}

/// The path of an entry that is unstaged, no submodule, and of unchanged mode.
fn differs_only_in_content(entry: &[u8]) -> Option<&[u8]> {
    let parts: Vec<_> = entry.strip_prefix(b"1 .M N... ")?.splitn(6, |byte| *byte == b' ').collect();
    let [_, mode_in_index, mode, _, _, path] = parts[..] else { return None };
    (mode == mode_in_index).then_some(path)
}

/// Without its filter, a file that was only touched differs from what git stored. So a filtered file counts
/// only if its size has changed, which is enough for git too.
fn any_really_changed(program: &Path, cwd: &Path, keys: &[u8], paths: &[&[u8]]) -> Result<bool> {
    let cwd = cwd.canonicalize()?;
    let root = cwd.ancestors().find(|dir| dir.join(".git").exists()).context("cannot find the work tree")?;
    let attributes =
        output(git(program, root).args(["check-attr", "-z", "--stdin", "filter"]), &paths.join(&0))?;
    let is_defined = |name: &[u8]| {
        let defines = |verb: &[u8]| fields(keys).any(|key| key == [b"filter.", name, verb].concat());
        defines(b".clean") || defines(b".process")
    };
    // Path, attribute and value, for each.
    if !attributes.split(|byte| *byte == 0).skip(2).step_by(3).all(is_defined) {
        return Ok(true);
    }
    let compared = paths.iter().take(MAX_COMPARED).map(|path| OsStr::from_bytes(path));
    let listing = output(git(program, root).args(["ls-files", "-z", "--debug", "--"]).args(compared), &[])?;
    Ok(sizes(&listing).any(|(path, stored)| {
        // The index keeps 32 bits, and zero when it does not know.
        let size = root.join(OsStr::from_bytes(path)).symlink_metadata().map(|file| file.len() as u32);
        stored != 0 && size.is_ok_and(|size| size != stored)
    }))
}

/// Each path ends with a zero byte, and is followed by lines of which the last is `  size: 3\tflags: 0`.
fn sizes(mut listing: &[u8]) -> impl Iterator<Item = (&[u8], u32)> {
    let mut until = move |end: &[u8]| {
        let before = listing.split_off(..memchr::memmem::find(listing, end)?)?;
        listing = &listing[end.len()..];
        Some(before)
    };
    std::iter::from_fn(move || {
        let (path, _, size, _) = (until(b"\0")?, until(b"  size: ")?, until(b"\t")?, until(b"\n")?);
        Some((path, str::from_utf8(size).ok()?.parse().ok()?))
    })
}
