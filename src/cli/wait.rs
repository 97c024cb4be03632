//! `burgee wait`.

use std::process::{ExitCode, exit};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use crate::session::State;
use crate::session::rows;
use crate::system::{Home, clock};
use crate::view::{self, Row, lookup};
use crate::watcher;

/// As timeout(1) has it.
const TIMED_OUT: i32 = 124;
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Args {
    /// A session's name or id
    name: String,
    /// Give up after this long, with status 124
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
}

fn parse_seconds(typed: &str) -> Result<Duration, &'static str> {
    let seconds = typed.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("give a number of seconds")
}

pub fn run(home: &Home, Args { name, mut timeout }: Args) -> Result<ExitCode> {
    let (mut chosen, latest) = (None::<Row>, Arc::new(Mutex::new(State::Working)));
    watcher::follow(home, |snapshot, _| {
        let rows = view::all_rows(snapshot, clock::now());
        // Labels change as other sessions come and go, so the name is looked up only once.
        let row = match &chosen {
            // Nothing is known of it until its machine is back.
            Some(chosen)
                if snapshot
                    .machines
                    .iter()
                    .any(|it| !it.online && rows::machine_of(&chosen.r#ref) == Some(&it.name)) =>
            {
                return Ok(());
            }
            Some(chosen) => rows.iter().find(|row| row.r#ref == chosen.r#ref),
            None => Some(lookup::find(&rows, &name)?),
        };
        let has_finished = |chosen: &Row| match row {
            Some(row) => !row.unfinished,
            None => chosen.key().is_some_and(|key| snapshot.board.has_finished(&key)),
        };
        let mut state = latest.lock().unwrap_or_else(|held| held.into_inner());
        *state = row.map_or(State::Ended, |row| row.state);
        match *state {
            State::Working | State::Compacting => {}
            State::Done => finish(*state, 0),
            State::Idle if chosen.as_ref().is_none_or(has_finished) => finish(*state, 0),
            State::Ended if chosen.as_ref().is_some_and(has_finished) => finish(*state, 0),
            _ => finish(*state, 1),
        }
        chosen = row.cloned();
        if let Some(timeout) = timeout.take() {
            let latest = Arc::clone(&latest);
            std::thread::spawn(move || {
                std::thread::sleep(timeout);
                let state = latest.lock().unwrap_or_else(|held| held.into_inner());
                finish(*state, TIMED_OUT)
            });
        }
        Ok(())
    })?;
    Ok(INTERRUPTED.into())
}

/// For the holder of the lock on the state, so that only one answer is printed.
fn finish(state: State, status: i32) -> ! {
    _ = super::print(format_args!("{}\n", state.name()));
    exit(status)
}
