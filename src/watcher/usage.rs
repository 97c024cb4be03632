use super::{Duty, Pass};
use crate::session::Millis;

#[derive(Default)]
pub struct Usage {}

impl Duty for Usage {
    fn run(&mut self, _pass: &Pass) -> Option<Millis> {
        None
    }
}
