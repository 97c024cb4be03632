use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::View;
use crate::fleet::Fleet;
use crate::session::Millis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Overall {}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PerSession {}

pub(super) fn arrange(_view: &mut View, _fleet: &Fleet, _now: Millis) {}
