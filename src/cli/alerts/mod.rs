//! `burgee alerts`.

mod quiet;
mod remind;
mod sound;
pub mod test_alert;

use anyhow::Result;

use crate::config::alerts::Interval;
use crate::system::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Pause a session's alerts until its state changes, or all alerts for an hour
    Snooze {
        /// A session's id, or the start of one; without it, every session
        id: Option<String>,
        /// Pause for this long instead: 30m, 2h
        #[arg(long = "for", value_name = "TIME")]
        time: Option<Interval>,
    },
    /// Silence a session's alerts, or all, until `unmute`
    Mute {
        /// A session's id, or the start of one; without it, every session
        id: Option<String>,
    },
    /// Lift a mute or a snooze
    Unmute {
        /// A session's id, or the start of one; without it, the one on every session
        id: Option<String>,
    },
    /// Show or set how often you are reminded
    Remind(remind::Args),
    /// List, hear and choose sounds
    #[command(subcommand)]
    Sound(sound::Command),
    /// Send a sample alert, and say how each way of delivering it went
    Test,
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::Snooze { id, time } => quiet::snooze(home, id.as_deref(), time),
        Command::Mute { id } => quiet::mute(home, id.as_deref()),
        Command::Unmute { id } => quiet::unmute(home, id.as_deref()),
        Command::Remind(args) => remind::run(home, args),
        Command::Sound(command) => sound::run(home, command),
        Command::Test => test_alert::run(home),
    }
}
