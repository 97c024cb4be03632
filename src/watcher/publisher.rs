//! Builds the view, hands it to the tasks, and keeps it for the status lines that the watcher draws.

use super::task::{self, Task, Tick};
use crate::agents::{self, Listener};
use crate::config::outputs::Host;
use crate::render::{Data, Renderer, StatusLine};
use crate::session::{Millis, Problem, seconds};
use crate::snapshot::Snapshot;
use crate::snapshot::watcher::{StatusLineRequest, environment};
use crate::system::clock;
use crate::system::screen::Screen;
use crate::view::{self, View};

pub struct Publisher {
    pub tasks: Vec<Box<dyn Task>>,
    listeners: Vec<Box<dyn Listener>>,
    /// With what was wrong with the templates when they were loaded.
    style: Option<(Renderer, Vec<Problem>)>,
    view: Option<View>,
    /// The view as template values, made when a status line first needs it.
    data: Option<Data>,
    /// For `burgee template vars`. It is sanitized, and never saved.
    pub last_input: serde_json::Value,
}

impl Publisher {
    pub fn new(news_since: Option<Millis>) -> Self {
        Self {
            listeners: agents::ALL.iter().filter_map(|agent| agent.listener()).collect(),
            ..Self::of(task::all(news_since))
        }
    }

    pub fn of(tasks: Vec<Box<dyn Task>>) -> Self {
        Self {
            tasks,
            listeners: Vec::new(),
            style: None,
            view: None,
            data: None,
            last_input: Default::default(),
        }
    }

    /// Returns when a task next wants to run.
    pub fn publish(&mut self, snapshot: &Snapshot, restyled: bool) -> Option<Millis> {
        let now = clock::now();
        let mut view = View::of(snapshot, now);
        self.style.take_if(|_| restyled);
        let (renderer, faults) = self.style.get_or_insert_with(|| {
            let renderer =
                Renderer::for_screen(&snapshot.home, &snapshot.config, Screen::default()).remembering();
            let faults = renderer.problems(&view);
            (renderer, faults)
        });
        let refused = renderer.refusal_problems();
        view.problems
            .extend(faults.iter().chain(refused.iter().filter(|problem| !faults.contains(problem))).cloned());

        let changed = restyled || self.view.as_ref().is_none_or(|shown| view.differs_from(shown));
        let tick = Tick { snapshot, view: &view, renderer, now, changed, restyled };
        let next = self.tasks.iter_mut().filter_map(|task| task.run(&tick)).min();
        self.listeners.iter_mut().for_each(|listener| listener.follow(&snapshot.home, &snapshot.board));
        self.data.take_if(|_| changed);
        self.view = Some(view);
        // The other outputs have yet to say that a template was just set aside.
        if renderer.refusal_problems().len() > refused.len() { Some(now) } else { next }
    }

    /// Its own session and the plan limits are current. The other sessions are as last published.
    pub fn status_line(&mut self, snapshot: &Snapshot, request: StatusLineRequest) -> Option<String> {
        self.last_input = request.input;
        let ((renderer, _), view) =
            self.style.as_ref().zip(self.view.as_ref()).filter(|_| request.environment == environment())?;
        let now = clock::now();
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
