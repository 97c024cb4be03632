//! The dialogs that only its screen shows.

use crate::agents::screen::Screens;

pub const SCREENS: Screens = Screens {
    start_signs: &["."],
    // Its extension tells of every later one.
    dialogs: &["Trust project folder?", "Session cwd does not exist"],
    ..Screens::NONE
};
