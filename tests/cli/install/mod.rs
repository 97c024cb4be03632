//! `install`, `uninstall` and `doctor`, with nothing on PATH but stand-ins.

mod agents;
mod claude;
mod copy;
mod doctor;
mod dotfiles;
mod hosts;
mod mac_apps;
mod manual;
mod plugin;
mod safety;
mod scripts;
mod tmux;
mod trial;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::harness::{BURGEE, Sandbox, feed};

const SETTINGS: &str = ".claude/settings.json";
const LATEST: &str = "2.1.358";

/// A home with burgee linked at `~/bin/burgee`.
struct Setup(Sandbox);

impl Deref for Setup {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Setup {
    fn bare() -> Self {
        let setup = Self(Sandbox::unwatched());
        setup.link(BURGEE, "bin/burgee");
        setup
    }

    fn with_claude(version: &str) -> Self {
        let setup = Self::bare();
        setup.set_claude(version);
        setup
    }

    fn new() -> Self {
        Self::with_claude(LATEST)
    }

    fn set_claude(&self, version: &str) {
        self.script("claude", &format!("echo '{version} (Claude Code)'"));
    }

    fn link(&self, target: impl AsRef<Path>, relative: &str) -> PathBuf {
        let link = self.path(relative);
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, &link).unwrap();
        link
    }

    /// Moves the link to burgee out of PATH.
    fn move_burgee(&self, relative: &str) -> PathBuf {
        fs::remove_file(self.path("bin/burgee")).unwrap();
        self.link(BURGEE, relative)
    }

    /// The real `defaults`, tmux and agents of whoever runs the tests are out of its reach.
    fn command_at(&self, burgee: &Path, args: &[&str]) -> Command {
        let mut command = self.program(burgee);
        command.args(args).env("PATH", self.path("bin"));
        command
    }

    fn command(&self, args: &[&str]) -> Command {
        self.command_at(&self.path("bin/burgee"), args)
    }

    #[track_caller]
    fn install(&self) -> String {
        succeeds(&mut self.command(&["install", "--yes"]))
    }

    #[track_caller]
    fn uninstall(&self) -> String {
        succeeds(&mut self.command(&["uninstall", "--yes"]))
    }

    /// Requires install to fail, and returns its message.
    #[track_caller]
    fn refused(&self) -> String {
        let output = self.command(&["install", "--yes"]).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    fn answering(&self, command: &str, answers: &str) -> Output {
        feed(&mut self.command(&[command]), answers)
    }

    fn json(&self, relative: &str) -> Value {
        serde_json::from_str(self.read(relative).trim_start_matches('\u{feff}')).unwrap()
    }

    fn edit(&self, relative: &str, edit: impl FnOnce(&mut Value)) {
        let mut value = self.json(relative);
        edit(&mut value);
        self.write(relative, format!("{value:#}\n"));
    }

    fn events(&self, relative: &str) -> Vec<String> {
        self.json(relative)["hooks"].as_object().unwrap().keys().cloned().collect()
    }

    fn shell(&self, command: &Value, input: &str) -> Output {
        feed(self.program("sh").args(["-c", command.as_str().unwrap()]), input)
    }

    /// Every file in the home, with its contents.
    fn files(&self) -> BTreeMap<String, String> {
        let (mut files, mut folders) = (BTreeMap::new(), vec![self.home().to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
                let name = entry.path().strip_prefix(self.home()).unwrap().display().to_string();
                match entry.file_type().unwrap() {
                    kind if kind.is_dir() => folders.push(entry.path()),
                    kind if kind.is_file() => _ = files.insert(name.clone(), self.read(&name)),
                    _ => _ = files.insert(name, "(not a regular file)".into()),
                }
            }
        }
        files
    }
}

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// What an agent's hook should run.
fn runs(arguments: &str) -> String {
    runs_at(r#""$HOME/bin/burgee""#, arguments)
}

fn runs_at(program: &str, arguments: &str) -> String {
    format!("[ -x {program} ] || exec cat >/dev/null; exec {program} {arguments}")
}

fn handler<'a>(settings: &'a Value, event: &str) -> &'a Value {
    &settings["hooks"][event].as_array().unwrap().last().unwrap()["hooks"][0]
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
