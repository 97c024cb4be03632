//! How an answer reaches a waiting hook: a file that the hook keeps locked, and that an answer renames and fills.
//! Only one rename or removal can succeed, so a request is answered once, or withdrawn, and never both.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::session::{Millis, Verdict};
use crate::system::lock::{self, Lock};
use crate::system::{Home, clock, file};

const ID_BYTES: usize = 12;
/// A hook that is killed leaves its file behind.
const ABANDONED_AFTER: Millis = 60_000;
const HOOK_ANSWERS_WITHIN: Duration = Duration::from_secs(10);

pub struct PendingRequest(PathBuf);

impl PendingRequest {
    /// A new request, which is open for as long as the lock is held.
    pub fn issue(home: &Home) -> Result<(Self, Lock)> {
        let is_old = |made: fs::Metadata| clock::now() - file::modified(&made) > ABANDONED_AFTER;
        for path in file::list(&folder(home)) {
            if path.metadata().is_ok_and(is_old) && lock::held(&path).is_none() {
                _ = fs::remove_file(path);
            }
        }
        let path = folder(home).join(new_id()?);
        Lock::acquire(&path).map(|lock| (Self(path), lock))
    }

    pub fn named(home: &Home, id: &str) -> Option<Self> {
        let plain = id.len() == ID_BYTES * 2 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        plain.then(|| Self(folder(home).join(id)))
    }

    pub fn id(&self) -> &str {
        file::name(&self.0)
    }

    /// Its hook is alive and has had no answer.
    pub fn is_open(&self) -> bool {
        lock::held(&self.0).is_some()
    }

    /// For a request that no hook holds: keeps out a second answer while the first is on its way.
    pub fn claim(&self) -> Result<Option<Lock>> {
        Lock::within(&self.0, Duration::ZERO)
    }

    /// Gives the answer, and returns whether the hook passed it on.
    pub fn redeem(&self, verdict: &Verdict) -> Result<bool> {
        let answer = self.answer();
        match fs::rename(&self.0, &answer) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(false),
            renamed => renamed.with_context(|| format!("cannot write {}", answer.display()))?,
        }
        let written = fs::write(&answer, serde_json::to_vec(verdict)?);
        written
            .inspect_err(|_| _ = fs::rename(&answer, &self.0))
            .with_context(|| format!("cannot write {}", answer.display()))?;
        let deadline = Instant::now() + HOOK_ANSWERS_WITHIN;
        while lock::held(&answer).is_some() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(5));
        }
        // The hook removes an answer that it takes, so one that is still here can be taken back.
        match fs::remove_file(&answer) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(true),
            removed => {
                removed.map(|()| false).with_context(|| format!("cannot take {} back", answer.display()))
            }
        }
    }

    /// For the hook: the answer that has been given, if any.
    pub fn verdict(&self) -> Option<Verdict> {
        serde_json::from_slice(&fs::read(self.answer()).ok()?).ok()
    }

    /// For the hook: false if the answer has been taken back meanwhile.
    pub fn take(&self) -> bool {
        fs::remove_file(self.answer()).is_ok()
    }

    pub fn withdraw(&self) {
        _ = fs::remove_file(&self.0);
    }

    fn answer(&self) -> PathBuf {
        self.0.with_extension("answer")
    }
}

pub fn new_id() -> Result<String> {
    let mut random = [0; ID_BYTES];
    getrandom::fill(&mut random).ok().context("the system has no random numbers")?;
    Ok(hex::encode(random))
}

fn folder(home: &Home) -> PathBuf {
    home.runtime().join("requests")
}
