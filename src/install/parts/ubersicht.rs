//! The desktop widget, in Übersicht's folder.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::install::doctor::Report;
use crate::install::{Machine, Part};

const WIDGET: &str = include_str!("../../../widgets/ubersicht/burgee.jsx");
const FIRST_WORDS: &str = "// burgee for ";
/// The lines that users are invited to change.
const CHOICES: [&str; 2] = ["const POSITION = ", "const MAX_ROWS = "];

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
            .map(|folder| folder.join("widgets/burgee.jsx"))
            .collect()
    }

    fn add(&self, _: &Machine, text: &str) -> Result<String> {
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

    fn examine(&self, machine: &Machine, _: &Path, text: &str, report: &mut Report) -> Result<bool> {
        match text.starts_with(FIRST_WORDS) {
            false => return Ok(false),
            true if self.add(machine, text)? == text => report.ok("the widget"),
            true => report.could_install("the widget is edited, or from another release"),
        }
        Ok(true)
    }

    fn own_file(&self) -> Option<u32> {
        Some(0o644)
    }
}
