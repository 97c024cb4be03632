//! The event loop: takes messages, refreshes, publishes, answers and saves, then sleeps until something happens.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::process::{self, getpid, kill_process};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::context::Message;
use super::instance::Instance;
use super::machines::Links;
use super::publisher::Publisher;
use super::schedule::Schedule;
use super::triggers::Triggers;
use super::{rescue, server, tasks};
use crate::agents::Role;
use crate::engine::client::{self, Request, Served};
use crate::engine::sources::Findings;
use crate::engine::{Refresher, SaveOutcome};
use crate::session::{Event, Millis};
use crate::system::tasks::{blocking, sleep_until};
use crate::system::{Home, clock, log, watcher_lock};

/// A watcher that is started on demand alerts of what began this shortly before: the event that started it.
const NEWS_BEFORE_START: Millis = 15_000;
/// Past this, the loop goes on without the agents' files.
const READING_PATIENCE: Duration = Duration::from_secs(3);
const MAX_UNSAVED_RECORDS: usize = 200;
const SAVE_AGAIN_AFTER: Millis = 1000;
/// Longer than a call to tmux may take, so that the options are cleared.
const STOPS_WITHIN: Duration = Duration::from_secs(3);

pub enum Ending {
    Stopped,
    /// Another watcher was running already, or has taken over.
    Superfluous,
}

pub struct Signals {
    stops: [Signal; 3],
    suspend: Option<Signal>,
}

impl Signals {
    pub fn listen(catch_suspend: bool) -> Result<Self> {
        let listen = |kind| signal(kind).context("cannot listen for signals");
        let [terminate, interrupt, hang_up] =
            [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()].map(listen);
        let suspend = catch_suspend.then(|| listen(SignalKind::from_raw(libc::SIGTSTP))).transpose()?;
        Ok(Self { stops: [terminate?, interrupt?, hang_up?], suspend })
    }

    /// Returns at a signal to stop. Ctrl-Z has another process stand in first.
    async fn stopped(&mut self, home: &Home) {
        let Self { stops: [terminate, interrupt, hang_up], suspend } = self;
        loop {
            tokio::select! {
                _ = terminate.recv() => return,
                _ = interrupt.recv() => return,
                _ = hang_up.recv() => return,
                Some(()) = async { suspend.as_mut()?.recv().await } => {
                    client::start_rescue(home);
                    _ = kill_process(getpid(), process::Signal::STOP);
                }
            }
        }
    }
}

type Asked = (Request, oneshot::Sender<Vec<u8>>);

pub struct EventLoop {
    home: Home,
    instance: Instance,
    signals: Signals,
    detached: bool,
    sender: mpsc::UnboundedSender<Message>,
    messages: mpsc::UnboundedReceiver<Message>,
    refresher: Refresher,
    triggers: Triggers,
    links: Links,
    publisher: Publisher,
    schedule: Schedule,
    menu_stamp: Option<u64>,
}

impl EventLoop {
    pub fn new(home: &Home, instance: Instance, signals: Signals, detached: bool) -> Self {
        let (sender, messages) = mpsc::unbounded_channel();
        let triggers = Triggers::new(home, sender.clone());
        Self {
            home: home.clone(),
            refresher: Refresher::new(home, Role::Watcher, Some(triggers.waker())),
            links: Links::new(sender.clone()),
            publisher: Publisher::new(home, sender.clone()),
            schedule: Schedule::default(),
            menu_stamp: None,
            instance,
            signals,
            detached,
            sender,
            messages,
            triggers,
        }
    }

    pub async fn run(mut self) -> Result<Ending> {
        let (home, had_home) = (self.home.clone(), self.home.user.is_dir());
        let (mut outputs, mut server) = (JoinSet::new(), JoinSet::new());
        let news_since = self.detached.then(|| clock::now() - NEWS_BEFORE_START);
        tasks::spawn_all(&mut outputs, self.publisher.context(), news_since);
        let mut batch = vec![Message::Everything];
        let mut failure = None;
        // Saving in a home that has been deleted would recreate it.
        while home.user.is_dir() || !had_home {
            // The state directory was deleted, or a rescue has displaced this watcher.
            if !self.instance.is_valid() {
                let Some(instance) = Instance::claim(&home, self.detached)? else {
                    return Ok(Ending::Superfluous);
                };
                self.instance = instance;
                self.publisher.restyle();
                batch.push(Message::Everything);
            }
            self.turn(std::mem::take(&mut batch)).await;
            if let Some(listener) = self.instance.take_listener()? {
                server.abort_all();
                server.spawn_local(server::run(listener, self.publisher.context().clone()));
            }
            if self.triggers.is_out_of_descriptors() {
                _ = std::fs::remove_file(home.feed());
                failure = Some("it has run out of file descriptors; raise `ulimit -n`");
                break;
            }
            let due = self.next_turn();
            tokio::select! {
                biased;
                () = self.signals.stopped(&home) => {
                    // The outputs may be another watcher's by now.
                    if !self.instance.is_valid() {
                        return Ok(Ending::Superfluous);
                    }
                    self.refresher.save();
                    break;
                }
                // Its output would go stale unseen. The next hook starts a new watcher.
                Some(_) = outputs.join_next() => {
                    failure = Some("one of its tasks has failed; please report it");
                    break;
                }
                _ = self.messages.recv_many(&mut batch, usize::MAX) => {}
                () = sleep_until(due) => {}
            }
        }
        _ = std::fs::remove_file(watcher_lock::socket_path(&home));
        drop((server, self.triggers));
        self.publisher.stop();
        let finish = async { while outputs.join_next().await.is_some() {} };
        _ = timeout(STOPS_WITHIN, async { tokio::join!(finish, self.links.close()) }).await;
        let Some(failure) = failure else { return Ok(Ending::Stopped) };
        log::note(&home, format_args!("the watcher ends: {failure}"));
        bail!("the watcher ends: {failure}")
    }

    fn next_turn(&self) -> Option<Millis> {
        let Schedule { publish, save, .. } = &self.schedule;
        let timers =
            [publish.at(), save.at(), self.triggers.due_at(), self.refresher.next_refresh(clock::now())];
        timers.into_iter().flatten().min()
    }

    async fn turn(&mut self, messages: Vec<Message>) {
        let (mut asked, mut has_input) = (Vec::new(), false);
        for message in messages {
            has_input |= matches!(message, Message::Input(_));
            asked.extend(self.take(message));
        }
        let now = clock::now();
        if self.refresher.next_refresh(now).is_some_and(|at| at <= now) {
            self.triggers.refresh_now();
        }
        let (records, troubles) = (self.refresher.unsaved_records(), self.refresher.troubles());
        let changes = self.triggers.take_if_due(!asked.is_empty(), now);
        let mut is_urgent = false;
        if let Some((mut changes, is_prompted)) = changes {
            let findings = match self.refresher.begin(&mut changes) {
                Some(reading) => self.unless_stuck(blocking(|| reading.run())).await,
                None => None,
            };
            self.refresher.finish(findings);
            if changes.everything {
                self.after_reading_everything();
            }
            is_urgent = changes.everything;
            has_input |= is_prompted || self.refresher.unsaved_records() != records;
        }
        is_urgent |= self.refresher.engine.has_transitions();
        // These are answered from what has been published.
        is_urgent |= asked.iter().any(|(request, _)| matches!(request, Request::AwaitClosed(_)));

        let now = clock::now();
        if has_input || is_urgent {
            self.schedule.note(self.refresher.snapshot(), is_urgent, now);
        }
        if self.schedule.publish.take_if_due(now) {
            self.schedule.published(now);
            self.triggers.watch(&self.refresher, now);
            let again_at = self.publisher.publish(&mut self.refresher.engine, self.triggers.trouble(), now);
            again_at.into_iter().for_each(|at| self.schedule.publish.set(at, now));
        } else if self.triggers.has_moved() {
            self.triggers.watch(&self.refresher, now);
        }
        asked.into_iter().for_each(|asked| self.answer(asked));
        let is_backed_up =
            records <= MAX_UNSAVED_RECORDS && self.refresher.unsaved_records() > MAX_UNSAVED_RECORDS;
        if self.schedule.save.take_if_due(now) || is_backed_up || self.refresher.troubles() != troubles {
            self.save(now);
        }
    }

    /// Returns a request, to be answered after the refresh.
    fn take(&mut self, message: Message) -> Option<Asked> {
        match message {
            Message::Input(input) => self.refresher.step(input),
            Message::Event(event) => self.deliver(*event),
            Message::Path { path, is_moved, is_log } => self.triggers.note_path(path, is_moved, is_log),
            Message::Spool => self.triggers.refresh_now(),
            Message::Everything => self.triggers.refresh_everything(),
            Message::Late(findings) => {
                self.refresher.take_late(*findings);
                self.triggers.refresh_everything();
            }
            Message::Request(request, reply) => {
                match &request {
                    Request::Deliver(event) => self.deliver(event.clone()),
                    Request::StatusLine(line) => self.deliver(line.event.clone()),
                    Request::Refresh | Request::Subscribe { .. } => self.triggers.refresh_everything(),
                    Request::Menu(menu) if self.menu_stamp.replace(menu.stamp) != Some(menu.stamp) => {
                        self.triggers.refresh_everything();
                    }
                    Request::Reconnect => self.links.retry(),
                    _ => {}
                }
                return Some((request, reply));
            }
        }
        None
    }

    fn deliver(&mut self, event: Event) {
        if self.refresher.deliver(event) {
            self.triggers.refresh_now();
        }
    }

    /// A reading that takes too long comes back later, as a message.
    async fn unless_stuck(&self, reading: impl Future<Output = Findings> + 'static) -> Option<Findings> {
        let (mut reading, sender) = (Box::pin(reading), self.sender.clone());
        let findings = timeout(READING_PATIENCE, &mut reading).await.ok();
        if findings.is_none() {
            tokio::task::spawn_local(async move { _ = sender.send(Message::Late(reading.await.into())) });
        }
        findings
    }

    fn after_reading_everything(&mut self) {
        let machines = self.links.update(self.refresher.snapshot());
        machines.into_iter().for_each(|input| self.refresher.step(input));
        let was_stood_in_for = std::fs::remove_file(rescue::stood_in_path(&self.home)).is_ok();
        if self.triggers.has_new_style() | was_stood_in_for {
            self.publisher.restyle();
        }
    }

    fn answer(&mut self, (request, reply): Asked) {
        let snapshot = self.refresher.snapshot();
        let answer = match request {
            Request::State | Request::Refresh => serde_json::to_vec(&Served::of(snapshot)),
            Request::LastInput => serde_json::to_vec(&self.publisher.last_input()),
            Request::Menu(menu) => serde_json::to_vec(&self.publisher.menu(snapshot, &menu)),
            Request::StatusLine(line) => serde_json::to_vec(&self.publisher.status_line(snapshot, *line)),
            _ => serde_json::to_vec(&()),
        };
        _ = reply.send(answer.unwrap_or_default());
    }

    fn save(&mut self, now: Millis) {
        let problems = self.refresher.snapshot().problems.len();
        let outcome = self.refresher.save();
        self.schedule.saved(outcome == SaveOutcome::Written, now);
        match outcome {
            SaveOutcome::Written | SaveOutcome::Unchanged => {}
            SaveOutcome::Outdated => self.triggers.refresh_everything(),
            SaveOutcome::Failed => self.schedule.save.set(now + SAVE_AGAIN_AFTER, now),
        }
        if self.refresher.snapshot().problems.len() != problems {
            self.schedule.publish.set(now, now);
        }
    }
}
