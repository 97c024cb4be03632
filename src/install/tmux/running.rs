//! Finding the user's running servers.

use std::collections::BTreeSet;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::system::{Home, file, process};
use crate::tools::tmux::{self, servers};

/// The server that this runs in, those that burgee knows, and those that read this home's tmux.conf.
pub fn sockets(home: &Home) -> BTreeSet<PathBuf> {
    let uid = rustix::process::getuid().as_raw();
    let own = std::env::var("TMUX").ok().and_then(|variable| Some(tmux::parse_variable(&variable)?.0));
    let is_tmux =
        |pid: &u32| process::info(*pid).is_some_and(|info| info.name.split(':').next() == Some("tmux"));
    let started = process::all().into_iter().filter(is_tmux).map(process::launch);
    let at_home =
        started.filter(|launch| launch.variable("HOME").is_some_and(|dir| home.user == Path::new(&dir)));
    let found = at_home.filter_map(|launch| socket(&launch.args, launch.variable("TMUX_TMPDIR"), uid));
    let is_ours =
        |path: &PathBuf| path.metadata().is_ok_and(|file| file.file_type().is_socket() && file.uid() == uid);
    let all = own.into_iter().chain(servers::registered(home)).chain(found);
    all.filter(is_ours).map(|path| file::resolve(&path)).collect()
}

/// The socket that a tmux command line names; `None` if it chose a config of its own, as other programs' do.
fn socket(args: &[String], folder: Option<String>, uid: u32) -> Option<PathBuf> {
    let (mut label, mut path) = ("default", None);
    let mut words = args.iter().skip(1).map(String::as_str);
    while let Some(flags) = words.next().and_then(|word| word.strip_prefix('-')) {
        let Some(at) = flags.find(['c', 'f', 'L', 'S', 'T']) else { continue };
        let value = Some(&flags[at + 1..]).filter(|rest| !rest.is_empty()).or_else(|| words.next())?;
        match &flags[at..=at] {
            "f" if !value.ends_with("tmux.conf") => return None,
            "L" => label = value,
            "S" => path = Some(PathBuf::from(value)),
            _ => {}
        }
    }
    let folder = folder.filter(|folder| !folder.is_empty()).unwrap_or("/tmp".into());
    Some(path.unwrap_or_else(|| format!("{folder}/tmux-{uid}/{label}").into()))
        .filter(|path| path.is_absolute())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_line_names_its_socket() {
        for (line, expected) in [
            ("tmux", Some("/t/tmux-7/default")),
            ("tmux -2u new -s x -f y", Some("/t/tmux-7/default")),
            ("tmux -uLwork attach", Some("/t/tmux-7/work")),
            ("tmux -T RGB -S /run/s -f /h/.tmux.conf", Some("/run/s")),
            ("tmux -f /dev/null -L helper", None),
            ("tmux -S relative", None),
        ] {
            let args: Vec<_> = line.split(' ').map(String::from).collect();
            assert_eq!(super::socket(&args, Some("/t".into()), 7), expected.map(Into::into), "{line}");
        }
    }
}
