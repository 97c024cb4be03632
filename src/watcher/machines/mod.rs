//! One link for each configured machine. Each has a thread, so a slow one delays nothing else.

mod link;

use std::hash::{DefaultHasher, Hash};
use std::time::{Duration, Instant};

use link::Link;

use super::{Task, Tick};
use crate::alerts::deliver::Channel;
use crate::remote::report::Report;
use crate::remote::wire::Receipt;
use crate::remote::{self, Clocks};
use crate::session::Millis;
use crate::snapshot::Snapshot;
use crate::store::Document;
use crate::system::background::Waker;
use crate::system::descriptors;

/// How long a stopping watcher waits for its connections to close.
const CLOSES_WITHIN: Duration = Duration::from_secs(1);

pub struct Links {
    waker: Waker,
    /// In the config's order.
    links: Vec<Link>,
}

impl Links {
    pub fn new(waker: Waker) -> Self {
        Self { waker, links: Vec::new() }
    }

    /// Opens and closes links as the config says, and puts their news in the snapshot.
    pub fn update(&mut self, snapshot: &mut Snapshot, is_config_new: bool) {
        if is_config_new {
            self.follow_config(snapshot);
        }
        for link in &self.links {
            let Some(news) = link.take_news() else { continue };
            snapshot.machines.retain(|known| known.name != link.machine.name);
            snapshot.machines.extend(news);
            let place = |report: &Report| self.links.iter().position(|link| link.machine.name == report.name);
            snapshot.machines.sort_by_cached_key(place);
        }
    }

    fn follow_config(&mut self, Snapshot { home, config, machines, .. }: &mut Snapshot) {
        let wanted = remote::configured(home, config);
        if wanted.is_empty() && self.links.is_empty() {
            return;
        }
        descriptors::raise_limit();
        let receipt = Receipt {
            identity: remote::identity(home),
            tells: config.alerts.enabled,
            pushes: Channel::Push.is_on(&config.alerts),
        };
        let mut old = std::mem::take(&mut self.links);
        for machine in wanted {
            let link = match old.iter().position(|link| link.machine == *machine) {
                Some(index) => Ok(old.swap_remove(index)),
                None => Link::open(home, machine, receipt.clone(), self.waker.clone()),
            };
            match link {
                Ok(link) => self.links.push(link),
                Err(error) => super::log::note(home, format_args!("cannot link {}: {error}", machine.name)),
            }
        }
        self.links.iter().for_each(|link| link.set_receipt(&receipt));
        old.into_iter().for_each(Link::dismiss);
        machines.retain(|report| wanted.iter().any(|machine| machine.name == report.name));
    }

    /// Has each link that is down try again now.
    pub fn retry(&self) {
        self.links.iter().for_each(Link::retry);
    }
}

impl Drop for Links {
    fn drop(&mut self) {
        let threads: Vec<_> = self.links.drain(..).map(Link::close).collect();
        let deadline = Instant::now() + CLOSES_WITHIN;
        while threads.iter().any(|thread| !thread.is_finished()) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Differs when there is more to show than activity.
pub fn hash_states(reports: &[Report], hasher: &mut DefaultHasher) {
    for report in reports {
        (&report.name, report.online, &report.error, report.states).hash(hasher);
    }
}

/// Tells the commands that follow the view when another machine's rows have changed.
#[derive(Default)]
pub struct Bell {
    rung: Vec<(u64, String)>,
}

impl Task for Bell {
    fn run(&mut self, Tick { snapshot, .. }: &Tick) -> Option<Millis> {
        let current: Vec<_> = snapshot.machines.iter().map(|it| (it.revision, it.name.clone())).collect();
        if current != self.rung {
            self.rung = current;
            let shifts = snapshot.machines.iter().map(|report| (report.name.clone(), report.shift)).collect();
            _ = Clocks { shifts }.save(&snapshot.home);
        }
        None
    }

    fn stop(&mut self, home: &super::Home) {
        if !self.rung.is_empty() {
            _ = Clocks::load(home).and_then(|clocks| clocks.save(home));
        }
    }
}
