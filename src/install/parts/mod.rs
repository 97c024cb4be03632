//! The files that burgee adds itself to, in the order that they are offered.

pub(super) mod claude;
mod codex;
mod gemini;
mod status_line;
mod swiftbar;
mod tmux;
mod ubersicht;

use super::Part;

pub(super) const ALL: &[&dyn Part] = &[
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &tmux::Tmux,
    &swiftbar::SwiftBar,
    &ubersicht::Ubersicht,
];
