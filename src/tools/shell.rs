//! What the user's shell sets and a process that starts at login lacks: PATH, proxies, and where containers are.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::system::{Document, Home};

/// Each also counts in lower case.
const VARIABLES: [&str; 10] = [
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "DOCKER_HOST",
    "DOCKER_CONTEXT",
    "CONTAINER_HOST",
    "KUBECONFIG",
];
/// A PATH with nothing else in it is launchd's, cron's or sshd's.
const SYSTEM_DIRS: [&str; 7] =
    ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/usr/games"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Shell {
    path: Vec<PathBuf>,
    variables: BTreeMap<String, String>,
}

impl Document for Shell {
    const FILE: &str = "shell.json";
    const VERSION: u32 = 1;
}

fn own_path() -> Vec<PathBuf> {
    env::var_os("PATH").iter().flat_map(env::split_paths).collect()
}

fn is_bare(path: &[PathBuf]) -> bool {
    path.iter().all(|dir| SYSTEM_DIRS.iter().any(|system| dir == Path::new(system)))
}

/// Unless the user has typed this command, it only adds to what is known: a hook may come from an editor.
pub fn remember(home: &Home, is_typed: bool) {
    // What a project puts on PATH must not be run on behalf of the others.
    let project =
        env::current_dir().ok().filter(|dir| dir.join(".git").exists() && !home.user.starts_with(dir));
    let is_projects = |dir: &PathBuf| {
        dir.ends_with("node_modules/.bin")
            || dir.with_file_name("pyvenv.cfg").exists()
            || project.as_ref().is_some_and(|project| dir.starts_with(project))
    };
    let path: Vec<_> = own_path().into_iter().filter(|dir| dir.is_absolute() && !is_projects(dir)).collect();
    let names = VARIABLES.iter().flat_map(|name| [name.to_string(), name.to_lowercase()]);
    let has_password =
        |value: &String| value.split_once('@').is_some_and(|(user, _)| user.replace("://", "").contains(':'));
    let variables =
        names.filter_map(|name| Some((name.clone(), env::var(name).ok().filter(|it| !has_password(it))?)));
    let (own, known) =
        (Shell { path, variables: variables.collect() }, Shell::load(home).unwrap_or_default());
    if own != known
        && !is_bare(&own.path)
        && (is_typed || known.path.iter().all(|dir| own.path.contains(dir)))
    {
        _ = own.save(home);
    }
}

/// This process's PATH and the shell's.
pub fn path(home: &Home) -> Vec<PathBuf> {
    merged(Shell::load(home).unwrap_or_default().path)
}

fn merged(shells: Vec<PathBuf>) -> Vec<PathBuf> {
    let own = own_path();
    let (mut first, mut second) = if is_bare(&own) { (shells, own) } else { (own, shells) };
    second.retain(|dir| !first.contains(dir));
    first.append(&mut second);
    first
}

/// Gives a command what this process lacks.
pub fn lend<'a>(home: &Home, command: &'a mut Command) -> &'a mut Command {
    let Shell { path, variables } = Shell::load(home).unwrap_or_default();
    let path: Option<OsString> = (!path.is_empty()).then(|| env::join_paths(merged(path)).ok()).flatten();
    command.envs(path.map(|path| ("PATH", path)));
    command.envs(variables.into_iter().filter(|(name, _)| env::var_os(name).is_none()))
}
