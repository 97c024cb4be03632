//! Hands the engine's view and transitions to the tasks, and draws the status lines and menus that it is asked for.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use tokio::sync::{mpsc, watch};

use super::context::{Context, Message, Published};
use crate::config::outputs::Host;
use crate::engine::client::{MenuRequest, StatusLineRequest, environment};
use crate::engine::{Engine, Publication};
use crate::render::{Renderer, Scene, StatusLine};
use crate::session::{Key, Millis, Problem, seconds};
use crate::system::screen::Screen;
use crate::system::{Home, clock};
use crate::view::{self, Snapshot, View};

/// A longer menu would hold up the loop, so its own process draws it.
const MAX_MENU_SESSIONS: usize = 500;

pub struct Publisher {
    sender: watch::Sender<Rc<Published>>,
    context: Context,
    /// What was wrong with the templates when they were loaded; `None` if they are to be loaded again.
    faults: Option<Vec<Problem>>,
    /// The session whose status line was drawn last.
    last_drawn: Option<Key>,
}

impl Publisher {
    /// Tasks start by waiting for the first publication, so none sees the placeholder.
    pub fn new(home: &Home, messages: mpsc::UnboundedSender<Message>) -> Self {
        let (sender, published) = watch::channel(Rc::new(Published {
            snapshot: Arc::new(Snapshot::bare(Default::default())),
            view: Rc::default(),
            renderer: Renderer::shipped().into(),
            refs: HashSet::new(),
            revision: 0,
            style: 0,
            troubles: Vec::new(),
            is_stopping: false,
        }));
        let context = Context {
            home: home.clone(),
            published,
            messages,
            subscribers: Rc::default(),
            inputs: Rc::default(),
        };
        Self { sender, context, faults: None, last_drawn: None }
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
        let Publication { mut view, batch, refs, expires_at } = engine.publish(now);
        let (snapshot, last) = (engine.snapshot().clone(), self.sender.borrow().clone());
        // The config can have been read before a save whose stamp has already caused a restyle.
        self.faults.take_if(|_| snapshot.config != last.snapshot.config);
        let is_restyled = self.faults.is_none();
        let renderer = match is_restyled {
            true => {
                Renderer::for_screen(&snapshot.home, &snapshot.config, Screen::default()).remembering().into()
            }
            false => Rc::clone(&last.renderer),
        };
        let faults = self.faults.get_or_insert_with(|| renderer.problems(&view));
        view.problems.extend(style_problems(faults, &renderer));

        let has_changed = is_restyled || view.differs_from(&last.view);
        self.context
            .inputs
            .borrow_mut()
            .retain(|key, _| snapshot.board.get(key).is_some_and(|it| it.is_live()));
        if !batch.is_empty() {
            let batch = Rc::new(batch);
            self.context.subscribers.borrow_mut().retain(|queue| queue.send(Rc::clone(&batch)).is_ok());
        }
        let own = snapshot.problems.iter().filter(|problem| problem.source == "state").cloned();
        self.sender.send_replace(Rc::new(Published {
            troubles: trouble.into_iter().chain(own).collect(),
            revision: last.revision + u64::from(has_changed),
            style: last.style + u64::from(is_restyled),
            is_stopping: false,
            snapshot,
            view: view.into(),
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
            view: View { schema: 1, generated_at: seconds(clock::now()), ..View::default() }.into(),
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
        let (published, now, key) = (self.sender.borrow().clone(), clock::now(), request.event.key);
        let Published { renderer, view, .. } = &*published;
        let session =
            view::row_of(view, snapshot, &key, now).filter(|_| request.environment == environment());
        let line = StatusLine { session, input: request.input, wrapped: request.wrapped };
        let usage = &view::usage::of(snapshot, now);
        let scene = Scene {
            now: seconds(now),
            usage,
            status_line: Some(&line),
            screen: request.screen,
            ..published.scene()
        };
        let text = line.session.is_some().then(|| renderer.draw(Host::StatusLine, "statusline", scene).text);
        self.context.inputs.borrow_mut().insert(key.clone(), line.input);
        self.last_drawn = Some(key);
        text
    }

    /// For `burgee template vars`.
    pub fn last_input(&self) -> Option<serde_json::Value> {
        self.context.inputs.borrow().get(self.last_drawn.as_ref()?).cloned()
    }

    /// From the board as it is, since a session's activity is published only now and then.
    pub fn menu(&self, snapshot: &Snapshot, request: &MenuRequest) -> Option<String> {
        let renderer = self.sender.borrow().renderer.clone();
        let is_quick = snapshot.board.sessions().len() <= MAX_MENU_SESSIONS;
        let can_draw = is_quick
            && request.environment == environment()
            && renderer.host_of("swiftbar") == Host::SwiftBar;
        let mut view = can_draw.then(|| View::of(snapshot, clock::now()))?;
        view.problems.extend(style_problems(self.faults.as_deref()?, &renderer));
        let scene = Scene { program: Some(&request.program), ..Scene::of(&view, request.screen) };
        Some(renderer.draw(Host::SwiftBar, "swiftbar", scene).text)
    }
}

/// What was wrong when the templates were loaded, and what has been set aside since.
fn style_problems(faults: &[Problem], renderer: &Renderer) -> Vec<Problem> {
    let refused = renderer.refusal_problems().into_iter().filter(|problem| !faults.contains(problem));
    faults.iter().cloned().chain(refused).collect()
}
