use super::{Duty, Pass};
use crate::session::Millis;

#[derive(Default)]
pub struct Looking {}

impl Duty for Looking {
    fn run(&mut self, _pass: &Pass) -> Option<Millis> {
        None
    }
}
