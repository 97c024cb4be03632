//! What to fetch and when: the part that the watcher's timer and `--refresh` share.

use std::time::Duration;

use anyhow::Result;

use super::endpoint::MIN_WAIT;
use super::{endpoint, quota};
use crate::agents::accounts::Account;
use crate::session::{Millis, text};
use crate::store::spool;
use crate::store::usage::{Attempts, Fetched, Wait};
use crate::system::lock::Lock;
use crate::system::{Document, clock};
use crate::view::Snapshot;

const MAX_BACK_OFF: u32 = 3600;
/// How long to wait for another process that is fetching the same thing.
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    /// The watcher's timer: only what is running and due.
    Timer,
    /// The user asked at this time: everything that has not been tried since.
    Asked(Millis),
}

/// When the timer next has something to fetch; `None` while nothing that needs it is running.
pub fn next_due(snapshot: &Snapshot, now: Millis) -> Option<Millis> {
    let running: Vec<_> =
        endpoint::accounts(snapshot).filter(|it| endpoint::is_running(snapshot, it)).collect();
    if running.is_empty() && !quota::is_running(snapshot) {
        return None;
    }
    let fetched = Fetched::load(&snapshot.home).unwrap_or_default();
    let accounts = running.iter().filter_map(|account| endpoint::due(snapshot, &fetched, account, now));
    accounts.chain(quota::due(snapshot, &fetched, now)).min()
}

/// Failures to fetch are stored, to be shown with the figures. Only a failure to store is an error.
pub fn fetch(snapshot: &Snapshot, trigger: Trigger) -> Result<()> {
    for account in endpoint::accounts(snapshot) {
        let wanted = |fetched: &Fetched, now| match trigger {
            Trigger::Timer => endpoint::due(snapshot, fetched, &account, now).is_some_and(|due| due <= now),
            Trigger::Asked(at) => fetched.endpoint.get(&account.dir).is_none_or(|known| {
                known.quiet.end(now) <= now && !(at..=now).contains(&known.attempts.rest.from)
            }),
        };
        alone(snapshot, "usage-endpoint.lock", wanted, || endpoint::fetch(snapshot, &account))?;
    }
    if quota::is_in_use(snapshot) {
        let wanted = |fetched: &Fetched, now| match trigger {
            Trigger::Timer => quota::due(snapshot, fetched, now).is_some_and(|due| due <= now),
            Trigger::Asked(at) => !(at..=now).contains(&fetched.quotas.attempts.rest.from),
        };
        alone(snapshot, "usage-quota.lock", wanted, || quota::fetch(snapshot))?;
    }
    Ok(())
}

/// Why a refresh that the user asked for at `asked_at` left the endpoint alone.
pub fn not_asked(snapshot: &Snapshot, asked_at: Millis) -> Vec<String> {
    if !snapshot.config.usage.api && !quota::is_in_use(snapshot) {
        return vec![
            "nothing to fetch: `[usage] api` is off, so figures come from the agents' replies".into(),
        ];
    }
    let (fetched, now) = (Fetched::load(&snapshot.home).unwrap_or_default(), clock::now());
    let note = |account: Account| {
        let quiet = fetched.endpoint.get(&account.dir)?.quiet;
        let minutes = u64::try_from(quiet.end(now) - now).ok()?.div_ceil(60_000);
        (quiet.from < asked_at)
            .then(|| format!("the usage endpoint can next be asked for {} in {minutes} min", account.label))
    };
    endpoint::accounts(snapshot).filter_map(note).collect()
}

/// Waits its turn and only then decides, so that many processes at once make one attempt.
fn alone(
    snapshot: &Snapshot,
    lock: &str,
    wanted: impl Fn(&Fetched, Millis) -> bool,
    attempt: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let home = &snapshot.home;
    let Some(_turn) = Lock::within(&home.runtime().join(lock), PATIENCE)? else { return Ok(()) };
    if Fetched::update(home, |fetched| Ok(wanted(fetched, clock::now())))? {
        attempt()?;
        spool::poke(home);
    }
    Ok(())
}

impl Attempts {
    /// Starts the rest, which doubles with each failure after the first.
    pub(super) fn rest(&mut self, snapshot: &Snapshot) {
        let back_off = (MIN_WAIT << self.failures.saturating_sub(1).min(4)).min(MAX_BACK_OFF);
        self.rest =
            Wait { from: clock::now(), seconds: snapshot.config.usage.interval_seconds.max(back_off) };
    }

    pub(super) fn succeed(&mut self) {
        (self.failures, self.error) = (0, None);
    }

    pub(super) fn fail(&mut self, reason: &str) {
        self.failures = self.failures.saturating_add(1);
        self.explain(reason);
    }

    pub(super) fn explain(&mut self, reason: &str) {
        self.error = text::sanitize(reason, text::DETAIL);
    }
}
