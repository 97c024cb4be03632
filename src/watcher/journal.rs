//! Notes each change of state on the loop, and writes the journal on a thread.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Task, Tick};
use crate::config::{Config, Retention};
use crate::rows;
use crate::saved::journal::{self, Books, Entry};
use crate::saved::retention;
use crate::session::{Millis, State, seconds};
use crate::store::{Home, log};
use crate::system::clock;
use crate::system::worker::Worker;
use crate::view::{self, Row};

const COUNT_EVERY: Duration = Duration::from_secs(60);
/// By then the view's `today` can be read anew.
const WRITTEN_WITHIN: Millis = 1000;

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    days: u16,
    retention: Retention,
}

impl Settings {
    fn of(config: &Config) -> Self {
        Self { days: config.history.days, retention: config.retention }
    }
}

struct Changes {
    at: (Millis, Instant),
    entries: Vec<Entry>,
    /// The refs of rows that went away without a last state.
    gone: Vec<String>,
    /// `entries` has every row, so any other has gone.
    is_whole: bool,
    /// How the refs end on the machines that are out of reach.
    unknown: Vec<String>,
}

/// What differs when there is something to record. The cost of a turn is taken once that is over.
type Mark = (State, i64, Option<f64>);

fn mark(row: &Row) -> Mark {
    (row.state, row.since, row.cost_usd.filter(|_| !row.state.is_mid_turn()))
}

#[derive(Default)]
pub struct Journal {
    /// By `ref`.
    marks: HashMap<String, Mark>,
    settings: Option<Settings>,
    unknown: Vec<String>,
    /// A worker takes only its newest item, so the changes wait in a channel.
    writer: Option<(Sender<Changes>, Worker<Settings>)>,
}

impl Task for Journal {
    fn run(&mut self, &Tick { snapshot, view, now, changed, .. }: &Tick) -> Option<Millis> {
        let midnight = view.today.map(|_| snapshot.saved.today.ends_at);
        let settings = Settings::of(&snapshot.config);
        let lost = view.machines.iter().filter(|machine| !machine.online);
        let unknown: Vec<_> = lost.map(|machine| rows::qualified("", &machine.name)).collect();
        let is_whole = self.settings.replace(settings) != Some(settings) || unknown != self.unknown;
        self.unknown.clone_from(&unknown);
        if !changed && !is_whole {
            return midnight;
        }
        let mut changes =
            Changes { at: (now, Instant::now()), entries: Vec::new(), gone: Vec::new(), is_whole, unknown };
        let mut before = std::mem::take(&mut self.marks);
        for row in &view.sessions {
            if before.remove(&row.r#ref) != Some(mark(row)) || is_whole {
                changes.entries.push(row.to_entry());
            }
            self.marks.insert(row.r#ref.clone(), mark(row));
        }
        // A row that has left the view may only be hidden.
        if is_whole || !before.is_empty() {
            let rows = view::all_rows(snapshot, now);
            let hidden = rows.iter().filter(|row| !self.marks.contains_key(&row.r#ref));
            let wanted = hidden.filter(|row| before.remove(&row.r#ref).is_some() || is_whole);
            changes.entries.extend(wanted.map(Row::to_entry));
            changes.gone.extend(before.into_keys());
        }
        if !is_whole && changes.entries.is_empty() && changes.gone.is_empty() {
            return midnight;
        }
        let (sender, worker) = self.writer.get_or_insert_with(|| {
            let (sender, queue) = channel();
            let mut writer = Writer::new(snapshot.home.clone(), queue);
            (sender, Worker::start(move |settings| writer.work(*settings)))
        });
        _ = sender.send(changes);
        worker.send(settings);
        Some(now + WRITTEN_WITHIN)
    }

    fn stop(&mut self, _home: &Home) {
        if let Some(((_, worker), settings)) = self.writer.take().zip(self.settings) {
            worker.send(settings);
            worker.finish(Instant::now() + Duration::from_secs(1));
        }
    }
}

struct Writer {
    home: Home,
    queue: Receiver<Changes>,
    books: Option<Books>,
    /// By a clock that stands still while the machine sleeps.
    counted_to: Option<Instant>,
    /// The settings and the day for which old data was last deleted.
    tidied: Option<(Settings, jiff::civil::Date)>,
    last_failure: Option<String>,
}

impl Writer {
    fn new(home: Home, queue: Receiver<Changes>) -> Self {
        Self { home, queue, books: None, counted_to: None, tidied: None, last_failure: None }
    }

    fn work(&mut self, settings: Settings) -> Option<Duration> {
        // A home that is gone was a throwaway one.
        if !self.home.runtime().is_dir() {
            return None;
        }
        let failure = self.write(settings).and(self.tidy(settings)).err().map(|error| format!("{error:#}"));
        if let Some(failure) = failure.as_ref().filter(|_| failure != self.last_failure) {
            log::note(&self.home, format!("journal: {failure}"));
        }
        self.last_failure = failure;
        self.books.as_ref().is_some_and(Books::is_timing).then_some(COUNT_EVERY)
    }

    fn write(&mut self, settings: Settings) -> Result<()> {
        let mut queued: Vec<_> = self.queue.try_iter().collect();
        if settings.days == 0 {
            self.books = None;
            return Ok(());
        }
        let books = self.books.get_or_insert_with(|| Books::load(&self.home));
        let mut has_news = books.is_timing();
        if queued.is_empty() {
            let at = (clock::now(), Instant::now());
            queued.push(Changes {
                at,
                entries: Vec::new(),
                gone: Vec::new(),
                is_whole: false,
                unknown: books.unknown.clone(),
            });
        }
        let mut lines = Vec::new();
        for Changes { at: (now, instant), mut entries, gone, is_whole, unknown } in queued {
            let awake =
                self.counted_to.replace(instant).map(|before| (instant - before).as_millis() as Millis + 1);
            books.advance(now, awake);
            books.unknown = unknown;
            let present: HashSet<_> = entries.iter().map(|entry| entry.r#ref.clone()).collect();
            let has_gone =
                |last: &&Entry| gone.contains(&last.r#ref) || (is_whole && !present.contains(&last.r#ref));
            let ended =
                |last: &Entry| Entry { at: seconds(now), state: State::Ended, error: None, ..last.clone() };
            entries.extend(books.open().filter(has_gone).map(ended));
            has_news |= !entries.is_empty();
            lines.extend(entries.into_iter().filter(|entry| books.record(entry)));
        }
        lines.iter_mut().for_each(|entry| _ = entry.reply.take_if(|_| settings.retention.drops_replies));
        let saved = if has_news { books.save(&self.home) } else { Ok(()) };
        if lines.is_empty() { saved } else { journal::append(&self.home, clock::now(), &lines).and(saved) }
    }

    fn tidy(&mut self, settings: Settings) -> Result<()> {
        let occasion = (settings, journal::date_of(clock::now()));
        if self.tidied.replace(occasion) != Some(occasion) {
            retention::enforce(&self.home, settings.retention, clock::now())?;
        }
        Ok(())
    }
}
