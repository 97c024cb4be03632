//! Versioned JSON files in the state folder: `{"version": 1, "data": …}`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::lock::Lock;
pub use super::versioned::Versioned;
use super::{Home, atomic, create_private_dir};
use crate::session::Problem;
use crate::system::{clock, file};

const MAX_BYTES: u64 = 64 << 20;
pub const SET_ASIDE: &str = "set-aside";

pub trait Document: Serialize + DeserializeOwned + Default + Clone + PartialEq {
    const FILE: &str;
    const VERSION: u32;
    /// It cannot be rebuilt: sync each write, and never displace a newer version.
    const PRECIOUS: bool = false;
    /// It holds the user's own choices, so even a damaged one is never displaced.
    const CHOICES: bool = false;

    fn path(home: &Home) -> PathBuf {
        if Self::PRECIOUS { &home.state } else { home.runtime() }.join(Self::FILE)
    }

    /// A missing file is the default value.
    fn load(home: &Home) -> Result<Self> {
        read(home)?.map_err(|fault| anyhow!("{} {}", Self::path(home).display(), fault.cause()))
    }

    /// Locks, loads, edits, and writes only if that changed anything and `edit` succeeded.
    fn update<T>(home: &Home, edit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let _held = Self::lock(home)?;
        let before = Self::load_or_set_aside(home)?;
        let mut after = before.clone();
        let outcome = edit(&mut after)?;
        if after != before {
            after.save(home)?;
        }
        Ok(outcome)
    }

    /// A separate file, because saving replaces the data file's inode.
    fn lock(home: &Home) -> Result<Lock> {
        Lock::acquire(&Self::path(home).with_extension("lock")).inspect(|_| home.claim_if_new())
    }

    /// For the lock's holder: an unreadable file is moved away, to be reported, and the default used.
    fn load_or_set_aside(home: &Home) -> Result<Self> {
        let path = Self::path(home);
        match read(home)? {
            Ok(document) => Ok(document),
            Err(fault) if Self::CHOICES || (Self::PRECIOUS && matches!(fault, Fault::Newer(_))) => {
                bail!("{} {}", path.display(), fault.cause())
            }
            Err(fault) => {
                let folder = home.state.join(SET_ASIDE);
                create_private_dir(&folder)?;
                let why = if matches!(fault, Fault::Newer(_)) { "newer" } else { "corrupt" };
                fs::rename(&path, folder.join(format!("{}.{why}-{}", Self::FILE, clock::now())))
                    .with_context(|| format!("cannot set {} aside", path.display()))?;
                Ok(Self::default())
            }
        }
    }

    /// For the lock's holder.
    fn save(&self, home: &Home) -> Result<()> {
        let bytes = serde_json::to_vec(&Versioned { version: Self::VERSION, data: self })?;
        let replace = if Self::PRECIOUS { atomic::replace_durably } else { atomic::replace };
        // The user may keep it in their dotfiles.
        let path = if Self::CHOICES { file::resolve(&Self::path(home)) } else { Self::path(home) };
        replace(&path, &bytes)
    }
}

enum Fault {
    Newer(u32),
    Corrupt(serde_json::Error),
}

impl Fault {
    fn cause(&self) -> String {
        match self {
            Self::Newer(version) => format!("is in format {version}, from a newer burgee; upgrade this one"),
            Self::Corrupt(error) => {
                format!("is damaged ({error}); correct it, or move it away to start afresh")
            }
        }
    }
}

fn read<D: Document>(home: &Home) -> Result<Result<D, Fault>> {
    let Some(bytes) = file::read(&D::path(home), MAX_BYTES)? else {
        if D::CHOICES {
            file::refuse_dangling_link(&D::path(home))?;
        }
        return Ok(Ok(D::default()));
    };
    // An editor may have saved it, after the user corrected it.
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    // Checking the whole once is quicker than checking each string.
    let parsed: serde_json::Result<Versioned<D>> =
        str::from_utf8(bytes).map_err(serde::de::Error::custom).and_then(serde_json::from_str);
    Ok(match parsed {
        Ok(Versioned { version, data }) if version <= D::VERSION => Ok(data),
        Ok(Versioned { version, .. }) => Err(Fault::Newer(version)),
        Err(error) => match serde_json::from_slice::<Versioned<Option<IgnoredAny>>>(bytes) {
            Ok(Versioned { version, .. }) if version > D::VERSION => Err(Fault::Newer(version)),
            _ => Err(Fault::Corrupt(error)),
        },
    })
}

/// Deletes the copies of one document that were set aside.
pub fn delete_set_aside(home: &Home, name: &str) {
    let copies = file::list(&home.state.join(SET_ASIDE)).into_iter();
    copies.filter(|copy| file::name(copy).starts_with(name)).for_each(|copy| _ = fs::remove_file(copy));
}

/// One problem for each file that was set aside, until the user deletes it.
pub fn set_aside_problems(home: &Home) -> Vec<Problem> {
    let files = file::list(&home.state.join(SET_ASIDE));
    let report = |path: &PathBuf| {
        let message = format!("an unreadable file was set aside and begun afresh; delete {}", path.display());
        Problem::new("state", message)
    };
    files.iter().take(3).map(report).collect()
}
