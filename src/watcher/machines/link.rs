//! Keeps one machine's stream open. A heartbeat is dealt with here, and does not wake the loop.

use std::rc::Rc;
use std::time::Duration;

use tokio::sync::{Notify, mpsc, watch};
use tokio::time::{Instant, sleep_until};

use super::stream::Stream;
use crate::config::machines::Machine;
use crate::engine::Input;
use crate::remote::Clocks;
use crate::remote::failure::Failure;
use crate::remote::report::Report;
use crate::remote::wire::{RECEIPT_AFTER, Receipt};
use crate::session::rows::Transition;
use crate::system::tasks::Backoff;
use crate::system::{Document, Home, clock};
use crate::watcher::context::Message;

/// From one attempt's start to the next.
const RETRY: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(25));
const RETRY_REFUSED: Backoff = Backoff::new(Duration::from_secs(15 * 60), Duration::from_secs(60 * 60));
/// Stays under the five failures in ten minutes at which fail2ban bans.
const RETRY_UNEXPLAINED: Backoff = Backoff::new(Duration::from_secs(60), Duration::from_secs(15 * 60));
const MIN_PAUSE: Duration = Duration::from_millis(100);
/// A link that lasted this long was sound, so the back-off starts afresh.
const SOUND_AFTER: Duration = Duration::from_secs(10);

pub struct Link {
    pub home: Home,
    pub machine: Machine,
    pub report: Report,
    pub receipts: watch::Receiver<Receipt>,
    pub retry: Rc<Notify>,
    pub messages: mpsc::UnboundedSender<Message>,
}

impl Link {
    pub async fn run(mut self) {
        let afresh = [RETRY, RETRY_REFUSED, RETRY_UNEXPLAINED];
        let ([mut failures, mut refusals, mut hang_ups], retry) = (afresh, Rc::clone(&self.retry));
        loop {
            let began = Instant::now();
            let Err(failure) = self.connect().await else { return };
            if self.report.online && began.elapsed() > SOUND_AFTER {
                [failures, refusals, hang_ups] = afresh;
            }
            let gap = match failure {
                Failure::Refused(_) if !self.report.online => refusals.next(),
                Failure::Unexplained(_) if !self.report.online => hang_ups.next(),
                _ => failures.next(),
            };
            if self.report.error != Some(failure.to_string()) {
                self.report.lose(failure, clock::now());
                self.post(Vec::new());
            }
            tokio::select! {
                () = sleep_until((began + gap).max(Instant::now() + MIN_PAUSE)) => {}
                () = retry.notified() => {}
                // Fails once the link is closed.
                _ = self.receipts.wait_for(|_| false) => return,
            }
        }
    }

    /// `Ok` once there is no more to do.
    async fn connect(&mut self) -> Result<(), Failure> {
        let mut stream = Stream::open(&self.home, &self.machine).map_err(Failure::other)?;
        let outcome = self.listen(&mut stream).await;
        stream.end().await;
        outcome
    }

    async fn listen(&mut self, stream: &mut Stream) -> Result<(), Failure> {
        let mut confirmed_at = Instant::now();
        loop {
            let frame = tokio::select! {
                biased;
                changed = self.receipts.changed() => if changed.is_ok() { None } else { return Ok(()) },
                frame = stream.next() => Some(frame?),
            };
            if let Some(mut frame) = frame {
                let (shift, transitions) = (self.report.shift, Report::transitions(&mut frame));
                let has_news = self.report.take(frame, clock::now())? || !transitions.is_empty();
                // A config that is shared between machines lists this one too.
                if self.report.identity == self.receipts.borrow().identity {
                    self.send(Input::NoMachine(self.machine.name.clone()));
                    return Ok(());
                }
                if self.report.shift != shift {
                    let mut clocks = Clocks::load(&self.home).unwrap_or_default();
                    clocks.shifts.insert(self.machine.name.clone(), self.report.shift);
                    _ = clocks.save(&self.home);
                }
                if has_news {
                    self.post(transitions);
                } else if confirmed_at.elapsed() <= RECEIPT_AFTER {
                    continue;
                }
            }
            confirmed_at = Instant::now();
            let receipt = self.receipts.borrow().clone();
            stream.send(&receipt).await;
        }
    }

    fn post(&mut self, transitions: Vec<Transition>) {
        self.report.seal();
        self.send(Input::Machine(self.report.clone().into(), transitions));
    }

    /// A link that has been replaced must not speak for its successor.
    fn send(&self, input: Input) {
        if self.receipts.has_changed().is_ok() {
            _ = self.messages.send(Message::Input(input));
        }
    }
}
