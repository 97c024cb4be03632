use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::View;
use crate::fleet::Fleet;
use crate::session::Millis;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {}

pub(super) fn describe(_view: &mut View, _fleet: &Fleet, _now: Millis) {}
