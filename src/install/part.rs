//! What install needs to know about one kind of file.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::machine::Machine;
use super::report::Report;
use crate::session::Board;

/// One kind of file that burgee adds itself to. A new one is a file in `parts/` and a line in `parts::all`.
pub(super) trait Part {
    /// Its name in the receipt.
    fn name(&self) -> &str;

    /// The program that reads the file.
    fn title(&self) -> &'static str;

    /// The files on this machine, existing or not; none if the program is absent.
    fn files(&self, machine: &Machine) -> Vec<PathBuf>;

    /// Why the program's version cannot take burgee, if it cannot. It then has no files.
    fn misfit(&self, _machine: &Machine) -> Option<String> {
        None
    }

    /// The text with burgee in it. A missing file's text is empty.
    fn add(&self, machine: &Machine, path: &Path, text: &str) -> Result<String>;

    /// The text with no burgee in it. `original` is the file as install first found it, if that is known.
    fn remove(&self, text: &str, original: &str) -> Result<String>;

    /// Reports on a file that burgee is in. Returns false, with nothing reported, if it is not.
    fn examine(&self, machine: &Machine, path: &Path, text: &str, report: &mut Report) -> Result<bool>;

    /// Reports on what overrides these files in the current folder and in the open sessions' projects.
    fn examine_projects(&self, _machine: &Machine, _board: &Board, _report: &mut Report) {}

    /// A change in a few lines, each starting with `+`, `-` or `~`; `None` if the changed lines say it best.
    fn summary(&self, _before: &str, _after: &str) -> Option<Vec<String>> {
        None
    }

    /// The file has burgee's status line, around one of the user's.
    fn wraps_status_line(&self, _text: &str) -> bool {
        false
    }

    /// The whole file is burgee's, and has this mode.
    fn own_file(&self) -> Option<u32> {
        None
    }

    /// Has a running program take up the installed file, and says how that went.
    fn take_effect(&self, _machine: &Machine) -> Vec<String> {
        Vec::new()
    }

    /// What is left for the user to do once the file is written.
    fn next_step(&self) -> Option<&'static str> {
        None
    }
}

pub struct Target {
    pub(super) part: Rc<dyn Part>,
    pub path: PathBuf,
}

impl Target {
    pub fn title(&self) -> &'static str {
        self.part.title()
    }

    pub fn take_effect(&self, machine: &Machine) -> Vec<String> {
        self.part.take_effect(machine)
    }

    pub fn next_step(&self) -> Option<&'static str> {
        self.part.next_step()
    }
}
