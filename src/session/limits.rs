//! Plan limits as the agents report them, kept for each account.

use serde::{Deserialize, Serialize};

use super::{Key, Millis};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {}

impl Limits {
    pub fn record(&mut self, _from: &Key, _config_dir: &std::path::Path, _at: Millis, _reading: &Reading) {}
}
