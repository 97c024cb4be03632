//! One file's change: worked out, shown, backed up and written.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::machine::Machine;
use super::part::Target;
use super::receipt::{Entry, Receipt};
use super::user_file::{self, back_up, backups, digest, read, split_bom};
use crate::system::{Document, file};

/// `None` stands for no file.
pub struct Change<'a> {
    machine: &'a Machine,
    target: &'a Target,
    pub before: Option<String>,
    pub after: Option<String>,
    installing: bool,
}

impl<'a> Change<'a> {
    /// `None` if burgee is in the file already, as it should be.
    pub fn install(machine: &'a Machine, target: &'a Target) -> Result<Option<Self>> {
        let before = read(&target.path)?;
        let (bom, text) = split_bom(before.as_deref().unwrap_or_default());
        let bom = if target.part.own_file().is_some() { "" } else { bom };
        let after = Some(bom.to_owned() + &target.part.add(machine, &target.path, text)?);
        Self { machine, target, before, after, installing: true }.unless_idle()
    }

    /// `None` if burgee is not in the file.
    pub fn uninstall(machine: &'a Machine, target: &'a Target) -> Result<Option<Self>> {
        let Some(before) = read(&target.path)? else { return Ok(None) };
        let entry = machine.receipt.files.get(&target.path);
        let backup = entry.and_then(|entry| entry.original.as_ref());
        let original = backup.and_then(|name| read(&backups(&machine.home).join(name)).ok()?);
        let untouched = entry.is_some_and(|entry| entry.restorable && entry.written == digest(&before));
        let after = if untouched && backup.is_some() == original.is_some() {
            original
        } else {
            let (bom, text) = split_bom(&before);
            let rest = target.part.remove(text, split_bom(original.as_deref().unwrap_or_default()).1)?;
            let is_our_making = target.part.own_file().is_some() || (entry.is_some() && backup.is_none());
            let is_spent = rest != text && is_our_making && ["", "{}"].contains(&rest.trim());
            (!is_spent).then(|| bom.to_owned() + &rest)
        };
        Self { machine, target, before: Some(before), after, installing: false }.unless_idle()
    }

    fn unless_idle(self) -> Result<Option<Self>> {
        if self.before == self.after {
            return Ok(None);
        }
        user_file::require_writable(&self.target.path)?;
        Ok(Some(self))
    }

    /// The change makes or deletes a file that is all burgee's, so its lines are not worth showing.
    pub fn is_whole_file(&self) -> bool {
        self.target.part.own_file().is_some() && (self.before.is_none() || self.after.is_none())
    }

    /// The change in a few lines, each starting with `+`, `-` or `~`; `None` if the changed lines say it best.
    pub fn summary(&self) -> Option<Vec<String>> {
        if self.target.part.own_file().is_some() {
            let verb = match (&self.before, &self.after) {
                (None, _) => "+ add",
                (_, None) => "- remove",
                _ => "~ update",
            };
            return Some(vec![format!("{verb} a file of burgee's own")]);
        }
        let [before, after] = self.texts().map(|text| split_bom(text).1);
        self.target.part.summary(before, after)
    }

    pub fn wraps_status_line(&self) -> bool {
        self.target.part.wraps_status_line(split_bom(self.texts()[1]).1)
    }

    /// Before and after. A missing file's text is empty.
    pub fn texts(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|text| text.as_deref().unwrap_or_default())
    }

    /// Returns the backup, if one was needed.
    pub fn apply(&self) -> Result<Option<PathBuf>> {
        let (home, path) = (&self.machine.home, &self.target.path);
        if self.installing {
            self.machine.binary.put_in_place()?;
        }
        Receipt::update(home, |receipt| {
            let old = receipt.files.remove(path);
            let untouched =
                old.as_ref().filter(|old| self.before.as_deref().map(digest).as_ref() == Some(&old.written));
            let unsaved = self.before.as_ref().filter(|_| !untouched.is_some_and(|old| old.restorable));
            let backup = unsaved.map(|text| back_up(home, path, text)).transpose()?;
            let made = path.ancestors().skip(1).take_while(|folder| !folder.exists()).last();
            user_file::write(
                path,
                self.before.as_deref(),
                self.after.as_deref(),
                self.target.part.own_file(),
            )
            .inspect_err(|_| _ = backup.as_ref().map(fs::remove_file))?;
            if self.installing {
                let written = digest(self.after.as_deref().unwrap_or_default());
                let restorable = untouched.map_or_else(|| self.was_free_of_burgee(), |old| old.restorable);
                let entry = match old.clone().filter(|_| !self.was_free_of_burgee()) {
                    Some(old) => Entry { written, restorable, ..old },
                    None => {
                        let original = backup.as_ref().map(|backup| file::name(backup).into());
                        Entry {
                            part: self.target.part.name().into(),
                            written,
                            original,
                            restorable,
                            made_folder: made.is_some(),
                            made_from: made.filter(|made| Some(*made) != path.parent()).map(Into::into),
                        }
                    }
                };
                receipt.files.insert(path.clone(), entry);
            } else if let Some(old) = old {
                self.tidy_up(&old, receipt);
            }
            Ok(backup)
        })
    }

    fn was_free_of_burgee(&self) -> bool {
        let (_, text) = split_bom(self.before.as_deref().unwrap_or_default());
        self.target.part.remove(text, "").is_ok_and(|rest| rest == text)
    }

    /// Deletes the backup that is now back in place, and the folders that install made if they are empty.
    fn tidy_up(&self, entry: &Entry, receipt: &mut Receipt) {
        let backup = entry.original.as_ref().map(|name| backups(&self.machine.home).join(name));
        if let Some(backup) = backup.filter(|backup| read(backup).is_ok_and(|text| text == self.after)) {
            _ = fs::remove_file(backup);
        }
        let path = &self.target.path;
        let Some(top) = entry.made_from.as_deref().or(path.parent()).filter(|_| entry.made_folder) else {
            return;
        };
        let mut made = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        _ = made.try_for_each(fs::remove_dir);
        // They go with the last of burgee's files in them.
        for (_, other) in receipt.files.iter_mut().filter(|(other, _)| other.starts_with(top)) {
            (other.made_folder, other.made_from) = (true, Some(top.into()));
        }
    }
}
