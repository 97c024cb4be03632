//! `burgee tray` writes each [`Menu`] to `burgee-tray`, which prints each [`Event`]: one line of JSON apiece.

use serde::{Deserialize, Serialize};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Menu {
    pub badge: Badge,
    /// What a Mac's menu bar would show.
    pub title: String,
    pub entries: Vec<Entry>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// `None` for a separator.
    pub label: Option<String>,
    pub enabled: bool,
    pub checked: bool,
    pub icon: Option<Icon>,
    /// The program and arguments that a click runs, if any.
    pub command: Vec<String>,
    pub submenu: Vec<Entry>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub enum Icon {
    /// From the desktop's icon theme.
    Named(String),
    Badge(Badge),
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Badge {
    pub shape: Shape,
    pub color: [u8; 3],
    /// A count, or one of the signs that `burgee-tray` can draw.
    pub sign: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Square,
    Disc,
    Leaf,
    #[default]
    Ring,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    /// Nothing on the desktop shows tray items yet.
    NoTray,
    /// There is no session bus, for this reason.
    NoBus(String),
    Opened,
    Clicked(Vec<String>),
}
