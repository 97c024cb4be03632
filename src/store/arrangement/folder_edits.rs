//! Folders: their names, colours and order.

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use unicode_normalization::UnicodeNormalization;

use super::folder::{Direction, Folder};
use super::{Arrangement, Filing, checked_name};
use crate::session::rows::Color;
use crate::session::text;

const MAX_FOLDERS: usize = 100;
const ID_PREFIX: &str = "folder-";

/// Letter case, spacing and the way that an accent is encoded do not make another name.
pub fn same_name(a: &str, b: &str) -> bool {
    let folded = |name: &str| text::flatten(name).to_lowercase().nfc().collect::<String>();
    folded(a) == folded(b)
}

fn is_id(typed: &str) -> bool {
    typed.trim().strip_prefix(ID_PREFIX).is_some_and(|number| number.parse::<u32>().is_ok())
}

impl Arrangement {
    /// The folder with this name or id.
    pub fn folder(&self, typed: &str) -> Result<&Folder> {
        Ok(&self.folders[self.position(typed)?])
    }

    pub fn folder_mut(&mut self, typed: &str) -> Result<&mut Folder> {
        let index = self.position(typed)?;
        Ok(&mut self.folders[index])
    }

    fn position(&self, typed: &str) -> Result<usize> {
        let fits = |folder: &Folder| folder.id == typed.trim() || same_name(&folder.name, typed);
        match self.folders.iter().position(fits) {
            Some(index) => Ok(index),
            None => bail!("there is no folder '{}'; `burgee folder list` shows them", text::flatten(typed)),
        }
    }

    /// As [`Self::folder`], but a new name makes a new folder.
    pub fn folder_or_new(&mut self, typed: &str) -> Result<&Folder> {
        if is_id(typed) || self.position(typed).is_ok() {
            self.folder(typed)
        } else {
            self.add_folder(typed, None)
        }
    }

    /// With no colour given, it takes the least used.
    pub fn add_folder(&mut self, name: &str, color: Option<Color>) -> Result<&Folder> {
        ensure!(self.folders.len() < MAX_FOLDERS, "there are {MAX_FOLDERS} folders already; remove one");
        let name = self.free_name(name, None)?;
        let uses = |color: &Color| self.folders.iter().filter(|folder| folder.color == *color).count();
        let color = color.or(Color::value_variants().iter().copied().min_by_key(uses)).unwrap_or_default();
        self.folders_made += 1;
        let id = format!("{ID_PREFIX}{}", self.folders_made);
        self.folders.push(Folder { id, name, color, order: Vec::new() });
        Ok(&self.folders[self.folders.len() - 1])
    }

    pub fn rename_folder(&mut self, folder: &str, name: &str) -> Result<()> {
        let index = self.position(folder)?;
        self.folders[index].name = self.free_name(name, Some(index))?;
        Ok(())
    }

    pub fn move_folder(&mut self, folder: &str, direction: Direction) -> Result<()> {
        let index = self.position(folder)?;
        direction.shift(&mut self.folders, index);
        Ok(())
    }

    /// Its sessions stay in the list, and the rules that filled it go.
    pub fn remove_folder(&mut self, folder: &str) -> Result<()> {
        let Folder { id, .. } = self.folders.remove(self.position(folder)?);
        self.expected.retain(|expected| expected.folder != id);
        self.projects.values_mut().for_each(|marks| _ = marks.folder.take_if(|folder| *folder == id));
        let filed_there = Filing::In(id);
        for marks in self.sessions.values_mut().filter(|marks| marks.filing == filed_there) {
            marks.filing = Filing::ByRule;
        }
        Ok(())
    }

    fn free_name(&self, typed: &str, own_index: Option<usize>) -> Result<String> {
        let name = checked_name(typed)?;
        ensure!(!is_id(&name), "'{name}' has the form of a folder's id; choose another name");
        let taken = self.position(&name).is_ok_and(|index| Some(index) != own_index);
        ensure!(!taken, "there is a folder called '{name}' already; choose another name");
        Ok(name)
    }
}
