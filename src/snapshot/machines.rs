//! Other machines' rows live only in the watcher's memory, so a watcher that is gone or stuck leaves none to be believed.

use std::time::Duration;

use super::Snapshot;
use super::watcher::{self, Request, Silence};
use crate::remote::report::Report;
use crate::remote::{self, ssh_agent};
use crate::store::watcher_lock;
use crate::system::{clock, file};

/// The watcher has just answered, or is about to be missed anyway, so it is only the rows that take time.
const PATIENCE: Duration = Duration::from_secs(1);

impl Snapshot {
    /// Asks the watcher, unless it has just been found silent. With no machines configured, it does nothing.
    pub fn load_machines(&mut self, silence: Option<Silence>) {
        let wanted = remote::configured(&self.home, &self.config);
        if wanted.is_empty() {
            return self.machines.clear();
        }
        // A new agent may hold the key that a machine asked for.
        if ssh_agent::remember(&self.home) {
            watcher::reconnect(&self.home);
        }
        let cause = match silence.map_or_else(|| watcher::send(&self.home, Request::Machines, PATIENCE), Err)
        {
            Ok(reports) => return self.machines = reports,
            Err(Silence::TimedOut) => Some("the watcher does not answer; see `burgee doctor`"),
            Err(Silence::Absent) if watcher_lock::current(&self.home).is_some_and(|it| !it.listens) => Some(
                "the watcher has no socket, as the path of its folder is too long; set a shorter BURGEE_HOME",
            ),
            Err(Silence::Absent) if watcher_lock::may_start() => {
                watcher::ensure_running(&self.home);
                None
            }
            Err(Silence::Absent) => Some("the watcher is not running; run `burgee watch`"),
        };
        // A time that moved on at each look would be news to a follower each time.
        let since =
            watcher_lock::lock_path(&self.home).metadata().map_or(clock::now(), |it| file::modified(&it));
        let unheard = |name| {
            let mut report = Report::connecting(name, 0, since);
            report.error = cause.map(Into::into);
            report
        };
        self.machines = wanted.iter().map(|machine| unheard(&machine.name)).collect();
    }
}
