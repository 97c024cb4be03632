//! Where this process's output goes.

use std::io::IsTerminal;

use serde::{Deserialize, Serialize};

/// The default is no terminal at all, which is what the watcher draws for whoever started it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Screen {
    pub columns: Option<usize>,
    pub is_terminal: bool,
    pub no_color: bool,
    #[serde(default)]
    pub is_light: bool,
    /// As SwiftBar tells its plugins.
    pub menu_is_light: Option<bool>,
}

impl Screen {
    pub fn of_process() -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let window = || Some(rustix::termios::tcgetwinsize(std::io::stdout()).ok()?.ws_col.into());
        let stated = variable("COLUMNS").and_then(|columns| columns.trim().parse().ok());
        Self {
            columns: stated.filter(|columns| *columns > 0).or_else(window).filter(|columns| *columns > 0),
            is_terminal: std::io::stdout().is_terminal()
                || variable("CLICOLOR_FORCE").is_some_and(|on| on != "0"),
            no_color: variable("NO_COLOR").is_some(),
            menu_is_light: variable("OS_APPEARANCE")
                .and_then(|it| ["Dark", "Light"].contains(&&*it).then(|| it == "Light")),
            // The last number is the background's place in the palette.
            is_light: variable("COLORFGBG").is_some_and(|colors| {
                matches!(colors.rsplit(';').next().map(str::parse), Some(Ok(7 | 9..=15_u8)))
            }),
        }
    }

    /// Whether terminal output is coloured. Other hosts always are, short of `NO_COLOR`.
    pub fn has_color(self) -> bool {
        self.is_terminal && !self.no_color
    }
}
