//! Keeps one machine's stream open. A heartbeat is dealt with here, and does not wake the loop.

mod stream;

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use stream::{Heard, Stream};

use crate::config::machines::Machine;
use crate::remote::Clocks;
use crate::remote::failure::Failure;
use crate::remote::report::Report;
use crate::remote::wire::{RECEIPT_AFTER, Receipt};
use crate::store::{Document, Home};
use crate::system::background::Waker;
use crate::system::clock;

/// The least and the greatest time from one attempt's start to the next.
const RETRY: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(25)];
const RETRY_REFUSED: [Duration; 2] = [Duration::from_secs(15 * 60), Duration::from_secs(60 * 60)];
/// A link that lasted this long was sound, so the back-off starts afresh.
const SOUND_AFTER: Duration = Duration::from_secs(10);

/// The orders that the loop gives, a byte each. Closing the socket ends the link.
const TRY_NOW: u8 = b't';
const SEND_RECEIPT: u8 = b'r';

pub struct Link {
    pub machine: Machine,
    shared: Arc<Mutex<Shared>>,
    orders: UnixStream,
    thread: JoinHandle<()>,
}

struct Shared {
    /// `Some(None)` if the machine has turned out to be this one.
    news: Option<Option<Report>>,
    receipt: Receipt,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Link {
    pub fn open(home: &Home, machine: &Machine, receipt: Receipt, waker: Waker) -> io::Result<Self> {
        let shift = Clocks::load(home).unwrap_or_default().shifts.get(&machine.name).copied();
        let report = Report::connecting(&machine.name, shift.unwrap_or(0), clock::now());
        let shared = Arc::new(Mutex::new(Shared { news: Some(Some(report.clone())), receipt }));
        let (orders, theirs) = UnixStream::pair()?;
        orders.set_nonblocking(true)?;
        let (home, machine) = (home.clone(), machine.clone());
        let keeper = Keeper {
            home,
            machine: machine.clone(),
            report,
            shared: Arc::clone(&shared),
            orders: theirs,
            waker,
        };
        Ok(Self { machine, shared, orders, thread: std::thread::Builder::new().spawn(|| keeper.run())? })
    }

    pub fn take_news(&self) -> Option<Option<Report>> {
        lock(&self.shared).news.take()
    }

    pub fn set_receipt(&self, receipt: &Receipt) {
        if std::mem::replace(&mut lock(&self.shared).receipt, receipt.clone()) != *receipt {
            _ = (&self.orders).write(&[SEND_RECEIPT]);
        }
    }

    pub fn retry(&self) {
        _ = (&self.orders).write(&[TRY_NOW]);
    }

    /// For good: the machine raises its own alerts again.
    pub fn dismiss(self) {
        lock(&self.shared).receipt.tells = false;
        _ = (&self.orders).write(&[SEND_RECEIPT]);
    }

    pub fn close(self) -> JoinHandle<()> {
        self.thread
    }
}

struct Keeper {
    home: Home,
    machine: Machine,
    report: Report,
    shared: Arc<Mutex<Shared>>,
    orders: UnixStream,
    waker: Waker,
}

impl Keeper {
    fn run(mut self) {
        let (mut failures, mut refusals) = (0, 0);
        loop {
            let began = Instant::now();
            let Err(failure) = self.listen() else { return };
            if self.report.online && began.elapsed() > SOUND_AFTER {
                (failures, refusals) = (0, 0);
            }
            let (count, [least, most]) = match failure {
                Failure::Refused(_) => (&mut refusals, RETRY_REFUSED),
                _ => (&mut failures, RETRY),
            };
            let gap = least.saturating_mul(1 << (*count).min(8)).min(most);
            *count += 1;
            if self.report.error != Some(failure.to_string()) {
                self.report.lose(failure, clock::now());
                self.post();
            }
            if !self.rest_until(began + gap) {
                return;
            }
        }
    }

    /// `Ok` once there is no more to do.
    fn listen(&mut self) -> Result<(), Failure> {
        let mut stream = Stream::open(&self.home, &self.machine).map_err(Failure::other)?;
        let mut confirmed_at = Instant::now();
        loop {
            let is_receipt_due = match stream.next(&self.orders) {
                Ok(Heard::Closed) => return Ok(()),
                Ok(Heard::Order(order)) => order == SEND_RECEIPT,
                Ok(Heard::Frame(frame)) => {
                    let has_news = self.report.take(*frame, clock::now())?;
                    // A config that is shared between machines lists this one too.
                    if self.report.identity == lock(&self.shared).receipt.identity {
                        self.send(None);
                        return Ok(());
                    }
                    if has_news {
                        self.post();
                    }
                    has_news || confirmed_at.elapsed() > RECEIPT_AFTER
                }
                Err(failure) => return Err(failure),
            };
            if is_receipt_due {
                confirmed_at = Instant::now();
                stream.send(&lock(&self.shared).receipt);
            }
        }
    }

    fn post(&mut self) {
        self.report.seal();
        self.send(Some(self.report.clone()));
    }

    fn send(&self, report: Option<Report>) {
        lock(&self.shared).news = Some(report);
        (self.waker)(&Clocks::path(&self.home));
    }

    /// False if the link is closed meanwhile.
    fn rest_until(&mut self, until: Instant) -> bool {
        loop {
            let left = until.saturating_duration_since(Instant::now()).max(Duration::from_millis(100));
            _ = self.orders.set_read_timeout(Some(left));
            let mut order = [0];
            match self.orders.read(&mut order) {
                Ok(0) => return false,
                Ok(_) if order != [TRY_NOW] => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => return true,
            }
        }
    }
}
