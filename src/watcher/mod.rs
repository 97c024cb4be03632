//! The watcher: refreshes when a file or process changes, and hands each result to its tasks.

mod alerts;
mod cycle;
mod files;
mod git;
mod instance;
mod seen;
mod swiftbar;
mod tmux;
mod triggers;
mod usage;

use std::ops::ControlFlow;

use anyhow::Result;
use instance::Instance;
pub use instance::{ensure_running, stop};

use crate::agents;
use crate::render::Renderer;
use crate::session::{Millis, Problem};
use crate::snapshot::Snapshot;
use crate::store::{Home, log};
use crate::system::clock;
use crate::system::screen::Screen;
use crate::tools::program;
use crate::view::View;

/// The outcome of one refresh.
pub struct Tick<'a> {
    pub snapshot: &'a Snapshot,
    pub view: &'a View,
    pub renderer: &'a Renderer,
    pub now: Millis,
    /// The view, the config, a template or a theme differs from the last tick. True on the first.
    pub changed: bool,
    /// The config, a template or a theme does. True on the first.
    pub restyled: bool,
}

/// Something that the watcher keeps up. It runs on the loop, so slow work belongs on a thread,
/// which reports back through the spool.
pub trait Task {
    /// Runs after every refresh, and returns when it next wants to run even if nothing happens.
    fn run(&mut self, tick: &Tick) -> Option<Millis>;

    fn stop(&mut self, _home: &Home) {}
}

/// The most urgent come first.
fn tasks() -> Vec<Box<dyn Task>> {
    vec![
        Box::<tmux::Push>::default(),
        Box::<files::Files>::default(),
        Box::<swiftbar::Refresh>::default(),
        Box::<seen::Seen>::default(),
        Box::<alerts::Alerts>::default(),
        Box::<git::Changes>::default(),
        Box::<usage::Usage>::default(),
    ]
}

/// Runs until it is told to stop. Returns false at once if another watcher is running.
pub fn run(home: &Home) -> Result<bool> {
    let cycle = cycle::Cycle::new()?;
    let Some(mut instance) = Instance::claim(home)? else { return Ok(false) };
    std::panic::set_hook(Box::new({
        let home = home.clone();
        move |panic| log::note(&home, format_args!("watcher: {panic}"))
    }));
    _ = program::remember_helpers(home, agents::commands());
    let mut tasks = tasks();
    let mut listeners: Vec<_> = agents::ALL.iter().filter_map(|agent| agent.listener()).collect();
    let mut shown: Option<View> = None;
    let mut style: Option<(Renderer, Vec<Problem>)> = None;
    let outcome = cycle.run(home, |snapshot, restyled| {
        // The state folder was deleted, and the lock with it.
        if !instance.is_valid() {
            let Some(again) = Instance::claim(home)? else { return Ok(ControlFlow::Break(())) };
            instance = again;
        }
        let now = clock::now();
        let mut view = View::of(snapshot, now);
        let (renderer, faults) = style.take().filter(|_| !restyled).unwrap_or_else(|| {
            let renderer = Renderer::for_screen(home, &snapshot.config, Screen::default()).remembering();
            let faults = renderer.problems(&view);
            (renderer, faults)
        });
        view.problems.extend_from_slice(&faults);
        let changed = restyled || shown.as_ref().is_none_or(|shown| view.differs_from(shown));
        let tick = Tick { snapshot, view: &view, renderer: &renderer, now, changed, restyled };
        let next = tasks.iter_mut().filter_map(|task| task.run(&tick)).min();
        listeners.iter_mut().for_each(|listener| listener.follow(home, &snapshot.board));
        (shown, style) = (Some(view), Some((renderer, faults)));
        Ok(ControlFlow::Continue(next))
    });
    tasks.iter_mut().for_each(|task| task.stop(home));
    outcome.map(|()| true)
}

/// Calls `show` now and at each change of the view, with or without a watcher.
pub fn follow(home: &Home, mut show: impl FnMut(&Snapshot, &View) -> Result<()>) -> Result<()> {
    let mut shown: Option<View> = None;
    cycle::Cycle::new()?.run(home, |snapshot, restyled| {
        let view = View::of(snapshot, clock::now());
        if restyled || shown.as_ref().is_none_or(|shown| view.differs_from(shown)) {
            show(snapshot, &view)?;
            shown = Some(view);
        }
        Ok(ControlFlow::Continue(None))
    })
}
