//! Getting a snapshot. It never fails: whatever goes wrong becomes a problem.

use super::ask::{self, Request, Served, Silence};
use super::{once, start};
use crate::config::Config;
use crate::remote::report::Report;
use crate::remote::{self, ssh_agent};
use crate::session::Event;
use crate::system::{Home, clock, file, watcher_lock};
use crate::view::{Saved, Snapshot};

/// For commands: every source is read now.
pub fn refresh(home: &Home) -> Snapshot {
    match ask::ask(home, Request::Refresh) {
        Ok(answer) => served(home, answer),
        Err(silence) => with_unheard_machines(once::run(home, None, true), silence),
    }
}

/// For renders: the state as the watcher has it.
pub fn cached(home: &Home) -> Snapshot {
    match ask::ask(home, Request::State) {
        Ok(answer) => served(home, answer),
        Err(silence) => Snapshot::without_watcher(home, silence, None),
    }
}

impl Snapshot {
    /// Reads every source in this process, with one more event.
    pub fn without_watcher(home: &Home, silence: Silence, event: Option<Event>) -> Self {
        with_unheard_machines(once::run(home, event, false), silence)
    }

    /// After this process has changed a saved file.
    pub fn reloaded(&self) -> Self {
        served(&self.home, Served::of(self))
    }
}

pub(super) fn served(home: &Home, Served { board, problems, machines, today, values }: Served) -> Snapshot {
    let config = Config::load(home).0;
    // A new agent may hold the key that a machine asked for.
    if !machines.is_empty() && ssh_agent::remember(home) {
        ask::reconnect(home);
    }
    let (today, values) = (today.into_owned(), values.into_owned());
    Snapshot {
        saved: Saved { today, values, ..Saved::load(home, &config, &board) },
        home: home.clone(),
        config,
        board: board.into_owned(),
        machines: machines.into_owned(),
        problems: problems.into_owned(),
    }
}

/// Other machines' rows live only in the watcher's memory, so without it each is listed as out of reach.
pub(super) fn with_unheard_machines(mut snapshot: Snapshot, silence: Silence) -> Snapshot {
    let Snapshot { home, config, machines, .. } = &mut snapshot;
    let wanted = remote::configured(home, config);
    if wanted.is_empty() {
        return snapshot;
    }
    ssh_agent::remember(home);
    let cause = match silence {
        Silence::TimedOut => Some("the watcher does not answer; see `burgee doctor`"),
        Silence::Absent if watcher_lock::current(home).is_some_and(|holder| !holder.listens) => Some(
            "the watcher has no socket, as the path of its folder is too long; set a shorter BURGEE_HOME",
        ),
        Silence::Absent if watcher_lock::may_start() => {
            start::ensure_running(home);
            None
        }
        Silence::Absent => Some("the watcher is not running; run `burgee watch`"),
    };
    // A time that moved on at each look would be news to a follower each time.
    let since = watcher_lock::lock_path(home).metadata().map_or(clock::now(), |it| file::modified(&it));
    for machine in wanted {
        let mut report = Report::connecting(&machine.name, 0, since);
        report.error = cause.map(Into::into);
        machines.push(report);
    }
    snapshot
}
