use super::{Duty, Pass};
use crate::session::Millis;

#[derive(Default)]
pub struct Files {}

impl Duty for Files {
    fn run(&mut self, _pass: &Pass) -> Option<Millis> {
        None
    }
}
