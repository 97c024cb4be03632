//! The desktop widget, in Übersicht's folder.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::widget_file;
use crate::install::Machine;
use crate::install::part::Part;
use crate::install::report::Report;
use crate::tools::program;

const WIDGET: &str = include_str!("../../../widgets/ubersicht/burgee.jsx");
const CARD_FILE: &str = "card.html";
const FIRST_WORDS: &str = "// burgee for ";
/// The lines that users are invited to change.
const CHOICES: [&str; 2] = ["const POSITION = ", "const MAX_ROWS = "];

/// The preference is an archived URL, which `defaults` cannot print. This fails if it is unset.
const READ_FOLDER: &str = "$.NSKeyedUnarchiver.unarchiveObjectWithData(\
    $.NSUserDefaults.alloc.initWithSuiteName('tracesOf.Uebersicht').dataForKey('widgetDirectory')).path.js";

pub struct Ubersicht;

impl Part for Ubersicht {
    fn name(&self) -> &'static str {
        "ubersicht"
    }

    fn title(&self) -> &'static str {
        "Übersicht"
    }

    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        let support = machine.home.user.join("Library/Application Support");
        let folders = ["\u{dc}bersicht", "U\u{308}bersicht"].map(|name| support.join(name));
        folders
            .iter()
            .filter(|folder| folder.is_dir())
            .take(1)
            .map(|folder| chosen_folder().unwrap_or(folder.join("widgets")).join("burgee.jsx"))
            .collect()
    }

    fn add(&self, _: &Machine, _: &Path, text: &str) -> Result<String> {
        let choose = |shipped| {
            let choice = CHOICES.iter().find(|choice| str::starts_with(shipped, **choice));
            let is_whole = |line: &&str| line.trim_end().ends_with(';');
            let theirs =
                choice.and_then(|choice| text.split_inclusive('\n').find(|line| line.starts_with(choice)));
            theirs.filter(is_whole).unwrap_or(shipped)
        };
        Ok(WIDGET.split_inclusive('\n').map(choose).collect())
    }

    fn remove(&self, text: &str, _: &str) -> Result<String> {
        Ok(if text.starts_with(FIRST_WORDS) { String::new() } else { text.into() })
    }

    fn examine(&self, machine: &Machine, path: &Path, text: &str, report: &mut Report) -> Result<bool> {
        let is_ours = text.starts_with(FIRST_WORDS);
        if is_ours {
            widget_file::examine(machine, CARD_FILE, self.add(machine, path, text)? == text, report);
        }
        Ok(is_ours)
    }

    fn take_effect(&self, machine: &Machine) -> Vec<String> {
        Vec::from_iter(widget_file::keep(machine, CARD_FILE))
    }

    fn own_file(&self) -> Option<u32> {
        Some(0o644)
    }
}

/// The widgets folder that is set in Übersicht's preferences.
fn chosen_folder() -> Option<PathBuf> {
    let mut osascript = Command::new(program::on_path("osascript")?);
    osascript.args(["-l", "JavaScript", "-e", READ_FOLDER]);
    let printed = program::output(&mut osascript, Duration::from_secs(10)).ok()?;
    Some(PathBuf::from(printed.trim_end_matches('\n'))).filter(|path| path.is_absolute() && path.is_dir())
}
