//! Machines and containers that share a home cannot judge each other's pids, so each has a folder for its
//! board, spool and watcher. The home's own machine has the state folder itself; guests get one in `machines/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::lock::{self, Lock};
use super::versioned::Versioned;
use super::{atomic, holder};
use crate::system::domain::{self, Domain};
use crate::system::{file, process};

const FILE: &str = "owner.json";
const VERSION: u32 = 1;
const GUESTS: &str = "machines";
const PATIENCE: Duration = Duration::from_millis(500);
/// What goes with a running container that has to give up the state folder.
const SESSION_FILES: [&str; 6] =
    ["state.json", "spool", "requests", "told.json", "tmux.json", "launches.json"];

/// This domain's folder, claimed now if need be. `None` while there is no state folder, which this never makes.
pub fn runtime(state: &Path) -> Option<PathBuf> {
    claimed(state).or_else(|| {
        state.exists().then(|| {
            // In a read-only home the answer is the same, only not kept.
            let _held = Lock::within(&state.join(FILE).with_extension("lock"), PATIENCE);
            claim(state, as_guest(state))
        })
    })
}

/// This domain's folder, if it has one already.
pub fn claimed(state: &Path) -> Option<PathBuf> {
    if owner(state)?.is_current() { Some(state.into()) } else { as_guest(state) }
}

fn as_guest(state: &Path) -> Option<PathBuf> {
    guests(state).into_iter().find(|dir| owner(dir).is_some_and(|guest| guest.is_current()))
}

pub fn guests(state: &Path) -> Vec<PathBuf> {
    file::list(&state.join(GUESTS))
}

fn owner(dir: &Path) -> Option<Domain> {
    let stored: Versioned<Domain> = serde_json::from_slice(&file::read(&dir.join(FILE), 4096).ok()??).ok()?;
    Some(stored.data)
}

fn record(dir: &Path, domain: &Domain) -> Result<()> {
    atomic::replace(&dir.join(FILE), &serde_json::to_vec(&Versioned { version: VERSION, data: domain })?)
}

fn claim(state: &Path, as_guest: Option<PathBuf>) -> PathBuf {
    let us = Claimant {
        domain: Domain::current(),
        has_the_disk: domain::is_on_local_disk(state),
        starts_watchers: holder::may_start(),
    };
    let root = Folder::at(state);
    let dir = match (&root.owner, as_guest) {
        (Some(owner), _) if owner.is_current() => return state.into(),
        (owner, Some(dir)) if owner.is_some() || us.domain.is_container() => return dir,
        _ if us.may_have(&root) => state.into(),
        (Some(owner), _) if us.outranks(&root) => {
            _ = displace(state, owner, !us.finds_idle(&root));
            state.into()
        }
        _ => {
            let is_free = |dir: &PathBuf| us.may_have(&Folder::at(dir));
            guests(state).into_iter().find(is_free).unwrap_or_else(|| new_guest(state))
        }
    };
    _ = record(&dir, &us.domain);
    dir
}

fn new_guest(state: &Path) -> PathBuf {
    let mut names = (1..).map(|number: u32| state.join(GUESTS).join(number.to_string()));
    names.find(|dir| !dir.exists()).unwrap_or_default()
}

/// Makes the owner a guest, so that it does not take the folder back. Its watcher ends when the lock goes.
fn displace(state: &Path, owner: &Domain, is_running: bool) -> Result<()> {
    let dir = new_guest(state);
    record(&dir, owner)?;
    _ = fs::remove_file(state.join(holder::FILE));
    for name in SESSION_FILES.iter().filter(|_| is_running) {
        _ = fs::rename(state.join(name), dir.join(name));
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Watcher {
    Never,
    Gone,
    Ours,
    Foreign,
}

struct Folder {
    owner: Option<Domain>,
    watcher: Watcher,
}

impl Folder {
    fn at(dir: &Path) -> Self {
        let path = dir.join(holder::FILE);
        let watcher = match lock::held(&path).map(|lock| holder::holder(&lock)) {
            Some(Some(holder)) if !process::is_alive(holder.process) => Watcher::Foreign,
            Some(_) => Watcher::Ours,
            None if path.exists() => Watcher::Gone,
            None => Watcher::Never,
        };
        Self { owner: owner(dir), watcher }
    }
}

struct Claimant {
    domain: Domain,
    has_the_disk: bool,
    /// Then a folder with no watcher has no sessions either.
    starts_watchers: bool,
}

impl Claimant {
    /// The folder is nobody's, as in a home from the first release, or was ours before a restart.
    fn may_have(&self, folder: &Folder) -> bool {
        let us = &self.domain;
        match &folder.owner {
            None => folder.watcher != Watcher::Foreign || (!us.is_container() && self.has_the_disk),
            Some(_) if !self.finds_idle(folder) => false,
            // A step of an image's build has another first process than the container will, and no watcher.
            Some(owner) if owner.is_container() && us.is_container() => {
                us.resembles(owner) || owner.boot != us.boot || folder.watcher == Watcher::Never
            }
            Some(owner) => us.resembles(owner),
        }
    }

    /// A machine comes before a container, and a home on its own disk is its own, as after a move to a new laptop.
    fn outranks(&self, folder: &Folder) -> bool {
        let has_moved =
            |owner: &Domain| self.has_the_disk && owner.boot != self.domain.boot && self.finds_idle(folder);
        !self.domain.is_container()
            && folder.owner.as_ref().is_some_and(|owner| owner.is_container() || has_moved(owner))
    }

    fn finds_idle(&self, folder: &Folder) -> bool {
        let has_rebooted = folder.owner.as_ref().is_some_and(|owner| owner.boot != self.domain.boot);
        matches!(folder.watcher, Watcher::Never | Watcher::Gone) && (self.starts_watchers || has_rebooted)
    }
}

#[cfg(test)]
mod tests {
    use super::Watcher::{Foreign, Gone, Never, Ours};
    use super::*;

    /// `MACHINE BOOT [INIT]`
    fn domain(text: &str) -> Domain {
        let mut words = text.split(' ').map(String::from);
        let (machine, boot) = (words.next().unwrap(), words.next().unwrap());
        Domain { machine, boot, init: words.next(), ..Domain::default() }
    }

    #[test]
    fn who_gets_the_state_folder() {
        for (case, us, has_the_disk, owner, watcher, gets_it) in [
            ("a released home", "a 1", false, None, Ours, true),
            ("a released home in a container", "a 1 init", true, None, Ours, true),
            ("a released home whose host is watching", "a 1 init", true, None, Foreign, false),
            ("a released home whose container is watching", "a 1", true, None, Foreign, true),
            ("a released home on a server", "b 2", false, None, Foreign, false),
            ("a container on an idle host", "a 1 init", true, Some("a 1"), Gone, false),
            ("a host after its container", "a 1", true, Some("a 1 init"), Foreign, true),
            ("a restarted container", "a 1 init", true, Some("a 1 init"), Gone, true),
            ("a second container", "a 1 init", true, Some("a 1 init"), Foreign, false),
            ("a sandbox in a container", "a 1 bwrap", true, Some("a 1 init"), Gone, false),
            ("a container after its build", "a 1 init", true, Some("a 1 sh"), Never, true),
            ("a reboot with no machine id", " 2", false, Some(" 1"), Gone, true),
            ("a new laptop", "b 2", true, Some("a 1"), Gone, true),
            ("a second machine on a server's home", "b 2", false, Some("a 1"), Gone, false),
            ("a machine whose disk another is using", "b 2", true, Some("a 1"), Foreign, false),
        ] {
            let us = Claimant { domain: domain(us), has_the_disk, starts_watchers: true };
            let folder = Folder { owner: owner.map(domain), watcher };
            assert_eq!(us.may_have(&folder) || us.outranks(&folder), gets_it, "{case}");
        }
    }

    #[test]
    fn a_displaced_container_keeps_its_sessions_and_a_former_machine_leaves_them() {
        for is_running in [true, false] {
            let state = tempfile::tempdir().unwrap();
            let state = state.path();
            _ = ["state.json", "tidy.json", holder::FILE].map(|name| fs::write(state.join(name), ""));
            displace(state, &domain("a 1"), is_running).unwrap();
            let guest = &guests(state)[0];
            assert_eq!(owner(guest), Some(domain("a 1")));
            assert_eq!([guest, state].map(|dir| dir.join("state.json").exists()), [is_running, !is_running]);
            assert!(state.join("tidy.json").exists() && !state.join(holder::FILE).exists());
        }
    }
}
