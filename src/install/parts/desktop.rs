//! A Linux desktop: Conky's config, and the entries that start Conky and the tray at login.

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::widget_file;
use crate::install::Machine;
use crate::install::part::Part;
use crate::install::report::Report;
use crate::system::watcher_lock::may_start;
use crate::tools::{program, tray};

const CONFIG: &str = include_str!("../../../widgets/conky/burgee.conf");
const FIRST_WORDS: &str = "-- burgee for Conky";
/// What comes before this in the config is the user's.
const DIVIDER: &str = "-- `burgee install` keeps";
const CONKY_FILE: &str = "conky.txt";
const ENTRY_MARK: &str = "# Written by `burgee install`.";

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "macos") && (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"))
}

fn conky_config(machine: &Machine) -> PathBuf {
    machine.home.user.join(".config/conky/burgee.conf")
}

pub struct Conky;

impl Part for Conky {
    fn name(&self) -> &'static str {
        "conky"
    }

    fn title(&self) -> &'static str {
        "Conky"
    }

    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        Vec::from_iter(program::on_path("conky").map(|_| conky_config(machine)))
    }

    fn add(&self, _: &Machine, _: &Path, text: &str) -> Result<String> {
        Ok(match text.find(DIVIDER).zip(CONFIG.find(DIVIDER)) {
            Some((theirs, ours)) => text[..theirs].to_owned() + &CONFIG[ours..],
            None => CONFIG.into(),
        })
    }

    fn remove(&self, text: &str, _: &str) -> Result<String> {
        Ok(if is_config(text) { String::new() } else { text.into() })
    }

    fn examine(&self, machine: &Machine, path: &Path, text: &str, report: &mut Report) -> Result<bool> {
        if is_config(text) {
            widget_file::examine(machine, CONKY_FILE, self.add(machine, path, text)? == text, report);
        }
        Ok(is_config(text))
    }

    fn own_file(&self) -> Option<u32> {
        Some(0o644)
    }

    /// A Conky from an earlier install reloads its config by itself.
    fn take_effect(&self, machine: &Machine) -> Vec<String> {
        let is_first = !machine.home.widget_file(CONKY_FILE).exists();
        let failure = widget_file::keep(machine, CONKY_FILE);
        failure.or_else(|| is_first.then(|| Login::Conky.start(machine))).into_iter().collect()
    }
}

fn is_config(text: &str) -> bool {
    text.starts_with(FIRST_WORDS) || text.contains(DIVIDER)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Login {
    Conky,
    Tray,
}

impl Login {
    fn command(self, machine: &Machine) -> Vec<String> {
        match self {
            Self::Conky => vec!["conky".into(), "-c".into(), conky_config(machine).display().to_string()],
            Self::Tray => vec![machine.binary.path.display().to_string(), "tray".into()],
        }
    }

    /// Starts it without waiting for the next login, and says how that went.
    fn start(self, machine: &Machine) -> String {
        let words = self.command(machine);
        if !has_display() || !may_start() {
            return format!("`{}` starts it on your desktop", words.join(" "));
        }
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(&machine.home.user).process_group(0);
        match command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
            Ok(_) => "started".into(),
            Err(error) => format!("cannot start {}: {error}", words[0]),
        }
    }
}

impl Part for Login {
    fn name(&self) -> &'static str {
        if *self == Self::Tray { "tray" } else { "conky-login" }
    }

    fn title(&self) -> &'static str {
        if *self == Self::Tray { "Tray menu at login" } else { "Conky at login" }
    }

    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        let (file, is_wanted) = match self {
            Self::Conky => ("burgee-conky.desktop", program::on_path("conky").is_some()),
            Self::Tray => ("burgee-tray.desktop", has_display()),
        };
        // The desktop reads this folder, so here the variable counts.
        let chosen = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let path = chosen.unwrap_or(machine.home.user.join(".config")).join("autostart").join(file);
        Vec::from_iter((is_wanted || path.exists()).then_some(path))
    }

    /// A desktop's settings turn an entry off by adding a line to it, so only the command is renewed.
    fn add(&self, machine: &Machine, _: &Path, text: &str) -> Result<String> {
        let words: Vec<_> = self.command(machine).iter().map(|word| exec_word(word)).collect();
        let exec = format!("Exec={}", words.join(" "));
        if text.contains(ENTRY_MARK) {
            let lines = text.lines().map(|line| if line.starts_with("Exec=") { &exec } else { line });
            return Ok(lines.flat_map(|line| [line, "\n"]).collect());
        }
        let name = if *self == Self::Tray { "menu" } else { "widget" };
        Ok(format!("[Desktop Entry]\n{ENTRY_MARK}\nType=Application\nName=burgee {name}\n{exec}\n"))
    }

    fn remove(&self, text: &str, _: &str) -> Result<String> {
        Ok(if text.contains(ENTRY_MARK) { String::new() } else { text.into() })
    }

    fn examine(&self, machine: &Machine, path: &Path, text: &str, report: &mut Report) -> Result<bool> {
        if !text.contains(ENTRY_MARK) {
            return Ok(false);
        }
        match (*self == Self::Tray && has_display()).then(tray::probe).flatten() {
            Some(complaint) => report.advise(complaint, "then run `burgee tray`"),
            None if self.add(machine, path, text)? == text => report.ok("it starts at login"),
            None => report.could_install("it starts another command"),
        }
        Ok(true)
    }

    fn own_file(&self) -> Option<u32> {
        Some(0o644)
    }

    fn take_effect(&self, machine: &Machine) -> Vec<String> {
        let start = || has_display().then(tray::probe).flatten().unwrap_or_else(|| self.start(machine));
        Vec::from_iter((*self == Self::Tray).then(start))
    }
}

/// One argument of `Exec=`: quoted, and then escaped again as any value in the file is.
fn exec_word(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) {
        return word.into();
    }
    let escaped = |c| match c {
        '"' | '`' | '$' => format!("\\\\{c}"),
        '\\' => "\\".repeat(4),
        '%' => "%%".into(),
        _ => c.into(),
    };
    format!("\"{}\"", word.chars().map(escaped).collect::<String>())
}
