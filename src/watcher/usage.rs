//! Starts `burgee usage --due` when something is due. TLS, the keyring and the token stay out of the watcher.

use std::process::{Child, Command, Stdio};

use super::{Task, Tick};
use crate::session::Millis;
use crate::store::{Home, log};
use crate::{usage, view};

const CHECK_CHILD_EVERY: Millis = 1000;
const PAUSE: Millis = 5000;
/// A child that fails could not store its attempt, so nothing else holds the next one back.
const PAUSE_AFTER_FAILURE: Millis = 300_000;

#[derive(Default)]
pub struct Usage {
    child: Option<Child>,
    not_before: Millis,
}

impl Task for Usage {
    fn run(&mut self, tick: &Tick) -> Option<Millis> {
        self.fetch(tick).into_iter().chain(view::usage::next_change(tick.view)).min()
    }

    fn stop(&mut self, _home: &Home) {
        if let Some(mut child) = self.child.take() {
            _ = child.kill().and_then(|()| child.wait());
        }
    }
}

impl Usage {
    fn fetch(&mut self, &Tick { snapshot, now, .. }: &Tick) -> Option<Millis> {
        if let Some(child) = &mut self.child {
            let Some(ending) = child.try_wait().transpose() else { return Some(now + CHECK_CHILD_EVERY) };
            let succeeded = ending.is_ok_and(|status| status.success());
            (self.child, self.not_before) = (None, now + if succeeded { PAUSE } else { PAUSE_AFTER_FAILURE });
        }
        // The clock may have been set back.
        self.not_before = self.not_before.min(now + PAUSE_AFTER_FAILURE);
        let due = usage::next_due(snapshot, now)?.max(self.not_before);
        if due > now {
            return Some(due);
        }
        match start() {
            Ok(child) => self.child = Some(child),
            Err(error) => {
                log::note(&snapshot.home, format_args!("cannot start `burgee usage`: {error}"));
                self.not_before = now + PAUSE_AFTER_FAILURE;
            }
        }
        Some(now + CHECK_CHILD_EVERY)
    }
}

fn start() -> std::io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["usage", "--due"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
}
