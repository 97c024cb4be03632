//! A Linux notification that jumps to its session when clicked. `notify-send` runs until it is closed.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use rustix::process::{Signal, kill_process};
use tokio::io::AsyncReadExt;
use tokio::sync::oneshot;
use tokio::task::spawn_local;
use tokio::time::timeout;

use crate::system::{Home, log, process};
use crate::tools::{child, program};
use crate::watcher::alerts::deliver::desktop::{self, Clickable};

/// The action that a click on the notification itself invokes.
const ACTION: &str = "default";
const MAX_WAITING: usize = 16;
/// One that cannot be shown nearly always fails within this.
const FAILS_WITHIN: Duration = Duration::from_millis(300);
const CLICK_DEADLINE: Duration = Duration::from_secs(24 * 3600);
const JUMP_DEADLINE: Duration = Duration::from_secs(90);

/// The notifications that wait for a click, oldest first, each with its session. Dropping a sender withdraws one.
#[derive(Default)]
pub struct Clicks(Vec<(String, oneshot::Sender<()>)>);

impl Clicks {
    /// Withdraws the session's earlier notification, or the oldest if there are too many; and this one at `is_over`.
    pub async fn show(
        &mut self,
        home: &Home,
        notification: Clickable,
        is_over: impl Future<Output = ()> + 'static,
    ) -> Result<()> {
        self.0.retain(|(session, shown)| !shown.is_closed() && *session != notification.session);
        if self.0.len() >= MAX_WAITING {
            self.0.remove(0);
        }
        let (home, (shown, replaced), (sender, outcome)) =
            (home.clone(), oneshot::channel(), oneshot::channel());
        self.0.push((notification.session.clone(), shown));
        let withdrawal = async {
            tokio::select! { () = is_over => {}, _ = replaced => {} }
        };
        spawn_local(async move {
            if let Err(Err(error)) = sender.send(await_click(&home, notification, withdrawal).await) {
                log::note(&home, format!("alerts: desktop: {error:#}"));
            }
        });
        timeout(FAILS_WITHIN, outcome).await.ok().and_then(Result::ok).unwrap_or(Ok(()))
    }
}

async fn await_click(
    home: &Home,
    Clickable { program, args, session }: Clickable,
    withdrawal: impl Future<Output = ()>,
) -> Result<()> {
    let notify = |args: &[String]| {
        let mut command = Command::new(&program);
        command.args(args);
        command
    };
    let (mut waiting, _group) =
        child::spawn(notify(&[vec![format!("--action={ACTION}=Show")], args.clone()].concat()))?;
    waiting.stdin = None;
    let status = tokio::select! {
        status = waiting.wait() => status?,
        _ = timeout(CLICK_DEADLINE, withdrawal) => {
            // notify-send closes its notification when it is interrupted.
            _ = waiting.id().and_then(process::pid).map(|pid| kill_process(pid, Signal::INT));
            _ = timeout(desktop::DEADLINE, waiting.wait()).await;
            return Ok(());
        }
    };
    let mut answer = Vec::new();
    if let Some(printed) = &mut waiting.stdout {
        _ = timeout(FAILS_WITHIN, printed.read_buf(&mut answer)).await;
    }
    let plain = if answer.trim_ascii() == ACTION.as_bytes() {
        let mut jump = Command::new(program::burgee(home)?);
        jump.args(["jump", "--", &session]);
        let complaint = child::run(jump, &[], JUMP_DEADLINE).await?.stderr;
        // Nobody sees what a click prints.
        match String::from_utf8_lossy(&complaint).trim() {
            "" => return Ok(()),
            text => desktop::notify_send_line(None, "burgee", text.trim_start_matches("burgee: ")),
        }
    } else if status.code().is_some_and(|code| code != 0) {
        // Before libnotify 0.7.10 there are no actions.
        args
    } else {
        return Ok(());
    };
    let status = child::run(notify(&plain), &[], desktop::DEADLINE).await?.status;
    ensure!(status.success(), "{} failed ({status})", program.display());
    Ok(())
}
