use super::{Duty, Pass};
use crate::session::Millis;

#[derive(Default)]
pub struct Alerts {}

impl Duty for Alerts {
    fn run(&mut self, _pass: &Pass) -> Option<Millis> {
        None
    }
}
