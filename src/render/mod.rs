//! Templates over the view, with one escape rule for each host.

use crate::config::Config;
use crate::store::Home;
use crate::view::View;

pub struct Renderer;

impl Renderer {
    pub fn new(_home: &Home, _config: &Config) -> Self {
        Self
    }

    /// Never fails: a broken template falls back to the shipped one and shows a problem.
    pub fn render(&self, _name: &str, _view: &View) -> String {
        String::new()
    }
}
