//! What to fetch and when: the part that the watcher's timer and `--refresh` share.

use std::time::Duration;

use anyhow::Result;

use super::stored::{Attempts, Fetched, Wait};
use super::{endpoint, quota};
use crate::fleet::Fleet;
use crate::session::{Millis, text};
use crate::sources::accounts::Account;
use crate::store::lock::Lock;
use crate::store::{Document, spool};
use crate::system::clock;

pub(super) const SHORTEST_WAIT: u32 = 300;
const LONGEST_BACK_OFF: u32 = 3600;
/// How long to wait for another process that is fetching the same thing.
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    /// The watcher's timer: only what is running and due.
    Timer,
    /// The user asked at this time: everything that has not been tried since.
    Asked(Millis),
}

/// When the timer next has something to fetch; `None` while nothing that needs it is running.
pub fn next_due(fleet: &Fleet, now: Millis) -> Option<Millis> {
    let running: Vec<_> =
        endpoint::accounts(fleet).filter(|it| endpoint::is_running(fleet, &it.dir)).collect();
    if running.is_empty() && !quota::is_running(fleet) {
        return None;
    }
    let fetched = Fetched::load(&fleet.home).unwrap_or_default();
    let accounts = running.iter().filter_map(|account| endpoint::due(fleet, &fetched, account, now));
    accounts.chain(quota::due(fleet, &fetched, now)).min()
}

/// Failures to fetch are stored, to be shown with the figures. Only a failure to store is an error.
pub fn fetch(fleet: &Fleet, occasion: Occasion) -> Result<()> {
    for account in endpoint::accounts(fleet) {
        let wanted = |fetched: &Fetched, now| match occasion {
            Occasion::Timer => endpoint::due(fleet, fetched, &account, now).is_some_and(|due| due <= now),
            Occasion::Asked(at) => fetched.endpoint.get(&account.dir).is_none_or(|known| {
                known.quiet.end(now) <= now && !(at..=now).contains(&known.attempts.rest.from)
            }),
        };
        alone(fleet, "usage-endpoint.lock", wanted, || endpoint::fetch(fleet, &account))?;
    }
    if quota::is_in_use(fleet) {
        let wanted = |fetched: &Fetched, now| match occasion {
            Occasion::Timer => quota::due(fleet, fetched, now).is_some_and(|due| due <= now),
            Occasion::Asked(at) => !(at..=now).contains(&fetched.koryph.attempts.rest.from),
        };
        alone(fleet, "usage-koryph.lock", wanted, || quota::fetch(fleet))?;
    }
    Ok(())
}

/// Why a refresh that the user asked for at `asked_at` left the endpoint alone.
pub fn not_asked(fleet: &Fleet, asked_at: Millis) -> Vec<String> {
    if !fleet.config.usage.api && !quota::is_in_use(fleet) {
        return vec![
            "nothing to fetch: `[usage] api` is off, so figures come from the agents' replies".into(),
        ];
    }
    let (fetched, now) = (Fetched::load(&fleet.home).unwrap_or_default(), clock::now());
    let note = |account: Account| {
        let quiet = fetched.endpoint.get(&account.dir)?.quiet;
        let minutes = u64::try_from(quiet.end(now) - now).ok()?.div_ceil(60_000);
        (quiet.from < asked_at)
            .then(|| format!("the usage endpoint can next be asked for {} in {minutes} min", account.label))
    };
    endpoint::accounts(fleet).filter_map(note).collect()
}

/// Waits its turn and only then decides, so that many processes at once make one attempt.
fn alone(
    fleet: &Fleet,
    lock: &str,
    wanted: impl Fn(&Fetched, Millis) -> bool,
    attempt: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let home = &fleet.home;
    let Some(_turn) = Lock::within(&home.state.join(lock), PATIENCE)? else { return Ok(()) };
    if Fetched::update(home, |fetched| Ok(wanted(fetched, clock::now())))? {
        attempt()?;
        spool::poke(home);
    }
    Ok(())
}

impl Attempts {
    /// Starts the rest, which doubles with each failure after the first.
    pub(super) fn rest(&mut self, fleet: &Fleet) {
        let back_off = (SHORTEST_WAIT << self.failures.saturating_sub(1).min(4)).min(LONGEST_BACK_OFF);
        self.rest = Wait { from: clock::now(), seconds: fleet.config.usage.interval_seconds.max(back_off) };
    }

    pub(super) fn succeed(&mut self) {
        (self.failures, self.error) = (0, None);
    }

    pub(super) fn fail(&mut self, reason: &str) {
        self.failures = self.failures.saturating_add(1);
        self.explain(reason);
    }

    pub(super) fn explain(&mut self, reason: &str) {
        self.error = text::shown(reason, text::DETAIL);
    }
}
