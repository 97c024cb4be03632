//! What the watcher keeps up after each change.

use super::{Home, alerts, arrangement, files, git, journal, machines, seen, swiftbar, tmux, usage, values};
use crate::render::Renderer;
use crate::session::Millis;
use crate::snapshot::Snapshot;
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
    /// Runs each time that the view is published, and returns when it next wants to run even if nothing happens.
    fn run(&mut self, tick: &Tick) -> Option<Millis>;

    /// Another process has written its outputs, so what it last sent is no longer there.
    fn forget_outputs(&mut self) {}

    fn stop(&mut self, _home: &Home) {}
}

/// The most urgent come first. What began after `news_since` is alerted, though the watcher was not yet running.
pub fn all(news_since: Option<Millis>) -> Vec<Box<dyn Task>> {
    vec![
        Box::<tmux::Push>::default(),
        Box::<files::Files>::default(),
        Box::<swiftbar::Refresh>::default(),
        Box::<machines::Bell>::default(),
        Box::<seen::Seen>::default(),
        Box::<arrangement::KeepUp>::default(),
        Box::new(alerts::Alerts::new(news_since)),
        Box::<journal::Journal>::default(),
        Box::<git::Changes>::default(),
        Box::<usage::Usage>::default(),
        Box::<values::Runner>::default(),
    ]
}
