//! What joins a task to the event loop: the newest publication, the queue of transitions, and a way back.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot, watch};

use crate::config::outputs::Host;
use crate::engine::client::Request;
use crate::engine::sources::Findings;
use crate::engine::{Batch, Input};
use crate::render::{Renderer, Scene};
use crate::session::{Event, Key, Millis, Problem};
use crate::system::Home;
use crate::system::tasks::sleep_until;
use crate::view::{Snapshot, View};

/// The state at one moment. While there are sessions, one is published at least every 30 seconds.
pub struct Published {
    pub snapshot: Arc<Snapshot>,
    pub view: Rc<View>,
    pub renderer: Rc<Renderer>,
    /// The `ref` of every row, hidden ones included.
    pub refs: HashSet<String>,
    /// Rises when the view or the style changes.
    pub revision: u64,
    /// Rises when the config, a template or a theme changes, or another process has written the outputs.
    pub style: u64,
    /// What keeps the watcher from working as it should, for `doctor`.
    pub troubles: Vec<Problem>,
    /// The last one, with an empty view.
    pub is_stopping: bool,
}

impl Published {
    pub fn scene(&self) -> Scene<'_> {
        Scene { revision: Some(self.revision), ..Scene::of(&self.view, self.renderer.screen) }
    }

    pub fn render(&self, host: Host, template: &str) -> String {
        self.renderer.draw(host, template, self.scene()).text
    }
}

/// All that the event loop receives.
pub enum Message {
    Input(Input),
    Event(Box<Event>),
    /// A watched path has changed. `is_moved` if it came, went or was replaced.
    Path {
        path: PathBuf,
        is_moved: bool,
        is_log: bool,
    },
    /// A record has arrived in the spool.
    Spool,
    /// Something has changed, and it is not known what.
    Everything,
    /// A reading of the agents' files that was given up on has returned.
    Late(Box<Findings>),
    /// Answered with JSON.
    Request(Request, oneshot::Sender<Vec<u8>>),
}

pub type Subscribers = Rc<RefCell<Vec<mpsc::UnboundedSender<Rc<Batch>>>>>;

#[derive(Clone)]
pub struct Context {
    pub home: Home,
    pub published: watch::Receiver<Rc<Published>>,
    pub messages: mpsc::UnboundedSender<Message>,
    pub subscribers: Subscribers,
    /// What each live session last gave its status line. It is sanitized, and never saved.
    pub inputs: Rc<RefCell<HashMap<Key, serde_json::Value>>>,
}

impl Context {
    pub fn latest(&mut self) -> Rc<Published> {
        self.published.borrow_and_update().clone()
    }

    /// Waits for the next publication. False once the watcher is stopping.
    pub async fn changed(&mut self) -> bool {
        let goes_on = |context: &Self| !context.published.borrow().is_stopping;
        goes_on(self) && self.published.changed().await.is_ok() && goes_on(self)
    }

    /// The same, but for no longer than until `at`.
    pub async fn changed_or(&mut self, at: Option<Millis>) -> bool {
        tokio::select! {
            biased;
            goes_on = self.changed() => goes_on,
            () = sleep_until(at) => !self.published.borrow().is_stopping,
        }
    }

    /// Returns once the watcher is stopping.
    pub async fn stopping(&self) {
        _ = self.published.clone().wait_for(|published| published.is_stopping).await;
    }

    /// Every transition from now on. Each batch arrives with the publication that it led to.
    pub fn transitions(&self) -> Transitions {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.subscribers.borrow_mut().push(sender);
        Transitions(receiver)
    }

    pub fn send(&self, input: Input) {
        _ = self.messages.send(Message::Input(input));
    }

    pub fn report(&self, event: Event) {
        _ = self.messages.send(Message::Event(event.into()));
    }
}

pub struct Transitions(mpsc::UnboundedReceiver<Rc<Batch>>);

impl Transitions {
    pub fn drain(&mut self) -> Batch {
        let mut all = Batch::default();
        while let Ok(batch) = self.0.try_recv() {
            all.transitions.extend_from_slice(&batch.transitions);
            all.notes.extend_from_slice(&batch.notes);
        }
        all
    }
}
