//! Writes each transition to the journal at once, and keeps the totals and the timeline.

use std::collections::HashSet;
use std::time::Instant;

use anyhow::Result;

use super::context::{Context, Published, Transitions};
use super::schedule::{Deadline, SAVE_EVERY};
use crate::config::{Config, Retention};
use crate::engine::{Batch, Input};
use crate::session::rows;
use crate::session::{Key, Millis, NoteKind, State, seconds};
use crate::store::journal::{self, Books, Day, Entry};
use crate::store::retention;
use crate::system::tasks::blocking;
use crate::system::{Home, clock, log};

const COUNT_EVERY: Millis = 60_000;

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

#[derive(Default)]
struct Journal {
    /// `None` while no history is kept.
    books: Option<Books>,
    /// By a clock that stands still while the machine sleeps.
    counted_to: Option<Instant>,
    /// The books are a checkpoint of the lines, and are saved less often.
    save: Deadline,
    saved_at: Millis,
    /// The totals that the view has.
    shown: Day,
    /// The settings and the day for which old data was last deleted.
    tidied: Option<(Settings, jiff::civil::Date)>,
}

pub async fn run(mut context: Context, mut transitions: Transitions) {
    let (mut journal, mut last_failure) = (Journal::default(), None);
    // A home that is gone was a throwaway one.
    while context.changed_or(journal.save.at()).await && context.home.runtime().is_dir() {
        let (published, now) = (context.latest(), clock::now());
        let settings = Settings::of(&published.snapshot.config);
        let written = journal.write(&published, transitions.drain(), settings, now);
        drop(published);
        let written = written.and(journal.save_if_due(&context, now));
        let failure =
            written.and(journal.tidy(&context.home, settings).await).err().map(|it| format!("{it:#}"));
        if let Some(failure) = failure.as_ref().filter(|_| failure != last_failure) {
            log::note(&context.home, format!("journal: {failure}"));
        }
        last_failure = failure;
    }
    if context.home.runtime().is_dir() && journal.save.at().is_some() {
        journal.save.set(0, 0);
        journal.count_to(clock::now());
        _ = journal.save_if_due(&context, clock::now());
    }
    context.stopping().await
}

impl Journal {
    fn count_to(&mut self, now: Millis) {
        let awake =
            self.counted_to.replace(Instant::now()).map(|before| before.elapsed().as_millis() as Millis);
        self.books.iter_mut().for_each(|books| books.advance(now, awake));
    }

    fn write(
        &mut self,
        published: &Published,
        Batch { transitions, mut notes }: Batch,
        settings: Settings,
        now: Millis,
    ) -> Result<()> {
        let (Published { snapshot, view, refs, .. }, home) = (published, &published.snapshot.home);
        if settings.days == 0 {
            (self.books, self.save) = (None, Deadline::default());
            return Ok(());
        }
        let mut entries: Vec<_> =
            transitions.iter().map(|it| Entry { began: it.at, ..it.row.to_entry() }).collect();
        if self.books.is_none() {
            (self.books, self.counted_to) = (Some(Books::load(home)), None);
            entries.extend(view.sessions.iter().map(|row| row.to_entry()));
            self.save.set(now, now);
        }
        self.count_to(now);
        let Some(books) = &mut self.books else { return Ok(()) };
        let lost = snapshot.machines.iter().filter(|machine| !machine.online);
        books.unknown = lost.map(|machine| rows::qualified("", &machine.name)).collect();

        let mut has_news = !entries.is_empty();
        entries.retain(|entry| books.record(entry));
        for row in &view.sessions {
            has_news |= row.spent_usd.is_some_and(|spent| books.spend(&row.r#ref, spent));
        }
        let gone = gone(books, refs, now);
        entries.extend(gone.into_iter().filter(|entry| books.record(entry)));
        if has_news || !entries.is_empty() {
            self.save.set(now.max(now.min(self.saved_at) + SAVE_EVERY), now);
        }
        for entry in entries.iter_mut().filter(|_| settings.retention.drops_replies) {
            let own = Key::from_ref(&entry.r#ref).and_then(|key| snapshot.board.get(&key));
            // With no better title, a row goes by a prompt.
            let is_named =
                own.is_some_and(|it| it.facts.title.is_some() || it.facts.generated_title.is_some());
            (entry.reply, entry.title) = (None, entry.title.take().filter(|_| is_named));
        }
        notes.retain(|it| it.note.kind != NoteKind::Prompt || !settings.retention.drops_replies);
        let noted = if notes.is_empty() { Ok(()) } else { journal::notes::append(home, now, &notes) };
        if entries.is_empty() { noted } else { journal::append(home, now, &entries).and(noted) }
    }

    fn save_if_due(&mut self, context: &Context, now: Millis) -> Result<()> {
        let is_due = self.save.take_if_due(now);
        let today = self.books.as_ref().map(|books| books.day.clone()).unwrap_or_default();
        // Time alone moves the totals on, and telling of each step would never let the watcher rest.
        let differs = |shown: &Day| {
            (shown.total().turns, shown.total().cost_usd) != (today.total().turns, today.total().cost_usd)
        };
        if today != self.shown && (is_due || differs(&self.shown) || self.books.is_none()) {
            self.shown = today.clone();
            context.send(Input::Today(today));
        }
        let Some(books) = self.books.as_mut().filter(|_| is_due) else { return Ok(()) };
        if books.is_timing() {
            self.save.set(now + COUNT_EVERY, now);
        }
        if books.is_empty() {
            return Ok(());
        }
        self.saved_at = now;
        books.save(&context.home)
    }

    async fn tidy(&mut self, home: &Home, settings: Settings) -> Result<()> {
        let (occasion, home) = ((settings, journal::date_of(clock::now())), home.clone());
        if self.tidied.replace(occasion) == Some(occasion) {
            return Ok(());
        }
        blocking(move || retention::enforce(&home, settings.retention, clock::now())).await
    }
}

/// An end for each session whose row went away without one.
fn gone(books: &Books, refs: &HashSet<String>, now: Millis) -> Vec<Entry> {
    let ended = |last: &Entry| Entry {
        at: seconds(now),
        state: State::Ended,
        error: None,
        began: None,
        ..last.clone()
    };
    books.open().filter(|last| !refs.contains(&last.r#ref)).map(ended).collect()
}
