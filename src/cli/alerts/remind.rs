//! `burgee alerts remind`.

use anyhow::Result;
use clap::ValueEnum;

use crate::cli::print;
use crate::config::alerts::{Interval, Remind};
use crate::config::{self, Config};
use crate::session::State;
use crate::system::Home;

#[derive(clap::Args)]
pub struct Args {
    /// The state to be reminded of; without it, all are shown
    #[arg(ignore_case = true)]
    state: Option<Reminded>,
    /// How often: 5m, 1h, or off
    every: Option<Interval>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Reminded {
    Permission,
    Question,
    Error,
    Done,
}

pub fn run(home: &Home, Args { state, every }: Args) -> Result<()> {
    let state = state.map(|state| match state {
        Reminded::Permission => State::Permission,
        Reminded::Question => State::Question,
        Reminded::Error => State::Error,
        Reminded::Done => State::Done,
    });
    if let Some((state, every)) = state.zip(every) {
        config::set(home, &format!("alerts.remind.{}", state.name()), every.to_string())?;
    }
    let remind = Config::load(home).0.alerts.remind;
    let shown = Remind::STATES.into_iter().filter(|shown| state.is_none_or(|state| state == *shown));
    print(shown.map(|state| format!("{:<12}{}\n", state.name(), remind.of(state))).collect::<String>())
}
