//! A Linux notification that jumps to its session when clicked. `notify-send` runs until it is closed.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::task::{AbortHandle, spawn_local};

use crate::alerts::deliver::desktop::{self, Clickable};
use crate::store::{Home, log};
use crate::tools::{child, program};

/// The action that a click on the notification itself invokes.
const ACTION: &str = "default";
const MAX_WAITING: usize = 16;
/// One that cannot be shown nearly always fails within this.
const FAILS_WITHIN: Duration = Duration::from_millis(300);
const CLICK_DEADLINE: Duration = Duration::from_secs(24 * 3600);
const JUMP_DEADLINE: Duration = Duration::from_secs(90);

/// The tasks that wait for a click, oldest first, each with its session.
#[derive(Default)]
pub struct Clicks(Vec<(String, AbortHandle)>);

impl Clicks {
    /// Stops waiting on the session's earlier notification, and on the oldest if there are too many.
    pub async fn show(&mut self, home: &Home, notification: Clickable) -> Result<()> {
        self.0.retain(|(_, task)| !task.is_finished());
        let earlier = self.0.iter().position(|(session, _)| *session == notification.session);
        if let Some(index) = earlier.or((self.0.len() >= MAX_WAITING).then_some(0)) {
            self.0.remove(index).1.abort();
        }
        let (home, session) = (home.clone(), notification.session.clone());
        let (sender, outcome) = tokio::sync::oneshot::channel();
        let task = spawn_local(async move {
            if let Err(Err(error)) = sender.send(await_click(&home, notification).await) {
                log::note(&home, format!("alerts: desktop: {error:#}"));
            }
        });
        self.0.push((session, task.abort_handle()));
        tokio::time::timeout(FAILS_WITHIN, outcome).await.ok().and_then(Result::ok).unwrap_or(Ok(()))
    }
}

async fn await_click(home: &Home, Clickable { program, args, session }: Clickable) -> Result<()> {
    let notify = async |args: Vec<String>, deadline| {
        let mut command = Command::new(&program);
        command.args(args);
        child::run(command, &[], deadline).await
    };
    let answer =
        notify([vec![format!("--action={ACTION}=Show")], args.clone()].concat(), CLICK_DEADLINE).await?;
    let plain = if answer.stdout.trim_ascii() == ACTION.as_bytes() {
        let mut jump = Command::new(program::burgee(home)?);
        jump.args(["jump", "--", &session]);
        let complaint = child::run(jump, &[], JUMP_DEADLINE).await?.stderr;
        // Nobody sees what a click prints.
        match String::from_utf8_lossy(&complaint).trim() {
            "" => return Ok(()),
            text => desktop::notify_send_line(None, "burgee", text.trim_start_matches("burgee: ")),
        }
    } else if answer.status.code().is_some_and(|code| code != 0) {
        // Before libnotify 0.7.10 there are no actions.
        args
    } else {
        return Ok(());
    };
    let status = notify(plain, desktop::DEADLINE).await?.status;
    ensure!(status.success(), "{} failed ({status})", program.display());
    Ok(())
}
