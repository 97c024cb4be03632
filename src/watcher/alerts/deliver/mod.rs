//! The ways of getting an alert to the user.

pub mod desktop;
mod markup;
mod push;
mod route;
mod tmux;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
pub use push::{LastPush, Refusal};
pub use route::Route;

use super::Notice;
use crate::config::alerts::{Alerts, Sounds};
use crate::system::Home;
use crate::tools::{program, sound};

const COMMAND_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq)]
pub enum Channel {
    Sound,
    Desktop,
    Tmux,
    Command,
    Push,
}

impl Channel {
    pub const ALL: [Self; 5] = [Self::Sound, Self::Desktop, Self::Tmux, Self::Command, Self::Push];

    /// Also its key in `[alerts]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sound => "sound",
            Self::Desktop => "desktop",
            Self::Tmux => "tmux",
            Self::Command => "command",
            Self::Push => "push",
        }
    }

    pub fn is_on(self, config: &Alerts) -> bool {
        match self {
            Self::Sound => config.sound,
            Self::Desktop => config.desktop,
            Self::Tmux => config.tmux,
            Self::Command => !config.command.is_empty(),
            Self::Push => !config.push.url.trim().is_empty(),
        }
    }

    /// Delivers one alert, and says how; `None` if it had nothing to do.
    pub fn send(self, notice: &Notice, route: &Route) -> Result<Option<String>> {
        match self {
            Self::Sound => play(notice, &route.home),
            Self::Desktop => desktop::show(notice, &route.home).map(|how| Some(how.into())),
            Self::Tmux => Ok(tmux::show(notice, route)),
            Self::Command => run_command(notice, route).map(Some),
            Self::Push => push::send(notice, route).map(Some),
        }
    }
}

/// A sound whose file has gone is replaced by the shipped one rather than by silence.
fn play(notice: &Notice, home: &Home) -> Result<Option<String>> {
    let Some(choice) = &notice.sound else { return Ok(None) };
    match sound::locate(home, choice) {
        Ok(path) => Ok(Some(format!("{choice}, through {}", sound::play(home, &path)?))),
        Err(error) => {
            sound::play(home, &sound::locate(home, notice.alert.kind.cue().configured(&Sounds::default()))?)?;
            Err(error)
        }
    }
}

fn run_command(notice: &Notice, Route { home, config, .. }: &Route) -> Result<String> {
    let (name, args) = config.command.split_first().context("[alerts] command is empty")?;

    let input = serde_json::to_string(notice)? + "\n";
    let mut command = program::command(home, name).context("[alerts] command")?;
    let status =
        program::run(command.args(args).current_dir(&home.user), input.as_bytes(), COMMAND_DEADLINE)?.status;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(name.clone())
}
