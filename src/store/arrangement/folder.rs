//! A folder, as it is stored.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::session::is_default;
use crate::session::rows::Color;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub id: String,
    pub name: String,
    pub color: Color,
    /// The sessions placed by hand, by `agent/id`. The rest follow them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub order: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Direction {
    Up,
    Down,
    Top,
    Bottom,
}

impl Direction {
    pub fn shift<T>(self, list: &mut Vec<T>, from: usize) {
        let item = list.remove(from);
        let to = match self {
            Self::Up => from.saturating_sub(1),
            Self::Down => list.len().min(from + 1),
            Self::Top => 0,
            Self::Bottom => list.len(),
        };
        list.insert(to, item);
    }
}
