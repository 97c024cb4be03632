//! The watcher: refreshes when a file or process changes, and hands each result to its duties.

mod alerts;
mod files;
mod instance;
mod looking;
mod usage;

pub use instance::{ensure_running, is_running, stop};

use crate::fleet::Fleet;
use crate::render::Renderer;
use crate::session::Millis;
use crate::store::Home;
use crate::view::View;

/// The outcome of one refresh.
pub struct Pass<'a> {
    pub fleet: &'a Fleet,
    pub view: &'a View,
    pub renderer: &'a Renderer,
    pub now: Millis,
    /// The view, the config, a template or a theme differs from the last pass. True on the first.
    pub changed: bool,
}

/// Something that the watcher keeps up. It runs on the loop, so slow work belongs on a thread,
/// which reports back through the spool.
pub trait Duty {
    /// Runs after every refresh, and returns when it next wants to run even if nothing happens.
    fn run(&mut self, pass: &Pass) -> Option<Millis>;

    fn stop(&mut self, _home: &Home) {}
}
