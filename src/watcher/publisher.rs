//! Hands the engine's view and transitions to the tasks, and draws the status lines that it is asked for.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::{mpsc, watch};

use super::context::{Context, Message, Published};
use crate::client::{StatusLineRequest, environment};
use crate::config::outputs::Host;
use crate::engine::{Engine, Publication};
use crate::render::{Data, Renderer, StatusLine};
use crate::session::{Millis, Problem, seconds};
use crate::snapshot::Snapshot;
use crate::store::Home;
use crate::system::clock;
use crate::system::screen::Screen;
use crate::view::{self, View};

pub struct Publisher {
    sender: watch::Sender<Rc<Published>>,
    context: Context,
    /// What was wrong with the templates when they were loaded; `None` if they are to be loaded again.
    faults: Option<Vec<Problem>>,
    /// The view as template values, made when a status line first needs it.
    data: Option<Data>,
    /// For `burgee template vars`. It is sanitized, and never saved.
    pub last_input: serde_json::Value,
}

impl Publisher {
    /// Tasks start by waiting for the first publication, so none sees the placeholder.
    pub fn new(home: &Home, messages: mpsc::UnboundedSender<Message>) -> Self {
        let (sender, published) = watch::channel(Rc::new(Published {
            snapshot: Arc::new(Snapshot::bare(Default::default())),
            view: View::default(),
            renderer: Renderer::shipped().into(),
            refs: HashSet::new(),
            revision: 0,
            style: 0,
            troubles: Vec::new(),
            is_stopping: false,
        }));
        let context = Context { home: home.clone(), published, messages, subscribers: Rc::default() };
        Self { sender, context, faults: None, data: None, last_input: Default::default() }
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Has the next publication load the templates again, and every output be written afresh.
    pub fn restyle(&mut self) {
        self.faults = None;
    }

    /// Returns when the view will next change by itself.
    pub fn publish(&mut self, engine: &mut Engine, trouble: Option<Problem>, now: Millis) -> Option<Millis> {
        let Publication { mut view, transitions, refs, expires_at } = engine.publish(now);
        let (snapshot, last) = (engine.snapshot().clone(), self.sender.borrow().clone());
        let is_restyled = self.faults.is_none();
        let renderer = match is_restyled {
            true => {
                Renderer::for_screen(&snapshot.home, &snapshot.config, Screen::default()).remembering().into()
            }
            false => Rc::clone(&last.renderer),
        };
        let faults = self.faults.get_or_insert_with(|| renderer.problems(&view));
        let refused = renderer.refusal_problems().into_iter().filter(|problem| !faults.contains(problem));
        view.problems.extend(faults.iter().cloned().chain(refused));

        let has_changed = is_restyled || view.differs_from(&last.view);
        self.data.take_if(|_| has_changed);
        if !transitions.is_empty() {
            let batch = Rc::from(transitions);
            self.context.subscribers.borrow_mut().retain(|queue| queue.send(Rc::clone(&batch)).is_ok());
        }
        let own = snapshot.problems.iter().filter(|problem| problem.source == "state").cloned();
        self.sender.send_replace(Rc::new(Published {
            troubles: trouble.into_iter().chain(own).collect(),
            revision: last.revision + u64::from(has_changed),
            style: last.style + u64::from(is_restyled),
            is_stopping: false,
            snapshot,
            view,
            renderer,
            refs,
        }));
        expires_at
    }

    /// Has the displays show no sessions, and every task end.
    pub fn stop(&self) {
        let last = self.sender.borrow().clone();
        self.sender.send_replace(Rc::new(Published {
            snapshot: last.snapshot.clone(),
            view: View { schema: 1, generated_at: seconds(clock::now()), ..View::default() },
            renderer: last.renderer.clone(),
            refs: HashSet::new(),
            revision: last.revision + 1,
            style: last.style,
            troubles: Vec::new(),
            is_stopping: true,
        }));
    }

    /// Its own session and the plan limits are current. The other sessions are as last published.
    pub fn status_line(&mut self, snapshot: &Snapshot, request: StatusLineRequest) -> Option<String> {
        self.last_input = request.input;
        let published =
            Some(self.sender.borrow().clone()).filter(|_| request.environment == environment())?;
        let (Published { renderer, view, .. }, now) = (&*published, clock::now());
        let session = Some(view::row_of(view, snapshot, &request.event.key, now)?);
        let line =
            StatusLine { session, input: std::mem::take(&mut self.last_input), wrapped: request.wrapped };
        let data = self.data.get_or_insert_with(|| renderer.data(view));
        data.set_time(seconds(now), &view::usage::of(snapshot, now));
        data.set_status_line(view, &line);
        self.last_input = line.input;
        Some(renderer.draw(Host::StatusLine, "statusline", data, request.screen).text)
    }
}
