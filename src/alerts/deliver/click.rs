//! A Linux notification that jumps to its session when clicked. `notify-send` runs until it is closed.

use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::store::{Home, log};
use crate::tools::program;

/// The action that a click on the notification itself invokes.
const ACTION: &str = "default";
const MAX_WAITING: usize = 16;
/// One that cannot be shown nearly always fails within this.
const FAILS_WITHIN: Duration = Duration::from_millis(300);
const JUMP_DEADLINE: Duration = Duration::from_secs(90);

type Shared = Arc<Mutex<Child>>;

/// The programs that wait for a click, oldest first, each with its session.
static WAITING: Mutex<Vec<(String, Shared)>> = Mutex::new(Vec::new());

pub fn show(home: &Home, program: PathBuf, args: Vec<String>, session: &str) -> Result<()> {
    let mut command = Command::new(&program);
    command.arg(format!("--action={ACTION}=Show")).args(&args);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().context("cannot start notify-send")?;
    let printed = child.stdout.take().context("cannot hear notify-send")?;
    let child = Arc::new(Mutex::new(child));
    enlist(session, child.clone());

    let (sender, outcome) = mpsc::channel();
    let (home, session) = (home.clone(), session.to_owned());
    std::thread::spawn(move || {
        let plain =
            |args: &[String]| program::output(Command::new(&program).args(args), super::desktop::DEADLINE);
        let mut answer = String::new();
        _ = printed.take(1024).read_to_string(&mut answer);
        lock(&WAITING).retain(|(_, other)| !Arc::ptr_eq(other, &child));
        let code = lock(&child).wait().ok().and_then(|status| status.code());
        let result = if answer.trim() == ACTION {
            jump(&home, &session).and_then(|complaint| match complaint.trim() {
                "" => Ok(()),
                // Nobody sees what a click prints.
                text => plain(&super::desktop::notify_send_line(
                    None,
                    "burgee",
                    text.trim_start_matches("burgee: "),
                ))
                .map(drop),
            })
        } else if code.is_some_and(|code| code != 0) {
            // Before libnotify 0.7.10 there are no actions.
            plain(&args).map(drop)
        } else {
            Ok(())
        };
        if let Err(mpsc::SendError(Err(error))) = sender.send(result) {
            log::note(&home, format!("alerts: desktop: {error:#}"));
        }
    });
    outcome.recv_timeout(FAILS_WITHIN).unwrap_or(Ok(()))
}

/// Stops waiting on the session's earlier notification, and on the oldest if there are too many.
fn enlist(session: &str, child: Shared) {
    let mut waiting = lock(&WAITING);
    let earlier = waiting.iter().position(|(other, _)| other == session);
    if let Some(index) = earlier.or((waiting.len() >= MAX_WAITING).then_some(0)) {
        _ = lock(&waiting.remove(index).1).kill();
    }
    waiting.push((session.into(), child));
}

/// Returns what it complains of.
fn jump(home: &Home, session: &str) -> Result<String> {
    let errors = tempfile::NamedTempFile::new().context("cannot make a temporary file")?;
    let mut command = Command::new(program::burgee(home)?);
    program::run_with_stderr(
        command.args(["jump", "--", session]).stderr(errors.reopen()?),
        &[],
        JUMP_DEADLINE,
    )?;
    Ok(std::fs::read_to_string(errors.path())?)
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
