//! One server's options, and what happens while that server hangs or fails.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::marks::{Marks, marked_pane};
use super::options::{self, Layout, Options};
use super::remote_panes::RemotePanes;
use crate::engine::sources::windows;
use crate::session::{Millis, Pane, Process};
use crate::system::tasks::{Backoff, sleep_until};
use crate::system::{clock, log, process};
use crate::tools::child;
use crate::tools::program::TimedOut;
use crate::tools::tmux::{self, NoServer, Server, escape};
use crate::watcher::context::{Context, Published};
use crate::watcher::triggers::SWEEP;

const DEADLINES: Backoff = Backoff::new(tmux::DEADLINE, Duration::from_secs(60));
const SOURCE_DEADLINE: Duration = Duration::from_secs(10);

struct Link {
    context: Context,
    socket: PathBuf,
    process: Option<Process>,
    layout: Layout,
    /// The panes that the layout lacked when it was read for them.
    looked_for: BTreeSet<Pane>,
    marks: Marks,
    /// What the server is known to hold; `None` if that is unknown.
    shown: Option<Options>,
    /// The revision and the style that were last drawn.
    drawn: Option<(u64, u64)>,
    last_refusal: Option<String>,
}

pub async fn run(socket: PathBuf, context: Context) {
    let (process, layout, looked_for, marks, shown, drawn, last_refusal) = Default::default();
    let mut link = Link { context, socket, process, layout, looked_for, marks, shown, drawn, last_refusal };
    let (mut deadlines, mut is_failing, mut remote) = (DEADLINES, false, RemotePanes::default());
    // Nothing tells us when a pane moves, is renamed or connects to a machine. This has a timer of its own, since
    // the sweep is put off by each full refresh.
    let mut rechecked_at: Millis = 0;
    loop {
        let (published, now) = (link.context.latest(), clock::now());
        let is_recheck = (now - rechecked_at).abs() >= SWEEP;
        if is_recheck {
            rechecked_at = now;
        }
        let recheck_at = (published.view.counts.total > 0).then_some(rechecked_at + SWEEP);
        if remote.update(&link.context.home, &published, is_recheck).await {
            link.drawn = None;
        }
        let (wanted, is_stopping) = (link.draw(&published, &remote.found, is_recheck), published.is_stopping);
        drop(published);
        let deadline = deadlines.next();
        let outcome = match wanted {
            Some(wanted) => link.apply(wanted, deadline).await,
            None => Ok(()),
        };
        match outcome {
            _ if is_stopping => return,
            Ok(()) => {
                (deadlines, is_failing) = (DEADLINES, false);
                // With a new layout there is more to draw at once.
                if link.drawn.is_some() {
                    tokio::select! {
                        changed = link.context.published.changed() => if changed.is_err() { return },
                        () = sleep_until(recheck_at) => {}
                    }
                }
            }
            // A server that has exited leaves its socket behind. On macOS a hung one refuses connections too.
            Err(error) if error.is::<NoServer>() && !link.process.is_some_and(process::is_alive) => return,
            Err(error) => {
                if !std::mem::replace(&mut is_failing, true) {
                    log::note(
                        &link.context.home,
                        format!("cannot update {}: {error:#}", link.socket.display()),
                    );
                }
                (link.shown, link.drawn) = (None, None);
                tokio::select! {
                    () = link.back_off(error.is::<TimedOut>(), deadline / 2, &mut deadlines) => {}
                    () = link.context.stopping() => return,
                }
            }
        }
    }
}

impl Link {
    /// `None` if there is no need to call the server.
    fn draw(
        &mut self,
        published: &Published,
        remote: &BTreeSet<(String, Pane)>,
        is_recheck: bool,
    ) -> Option<Options> {
        let Published { snapshot, renderer, revision, style, is_stopping, .. } = published;
        if *is_stopping {
            return Some(Options::new());
        }
        let drawn = self.drawn.replace((*revision, *style));
        if drawn == self.drawn && !is_recheck {
            return None;
        }
        if drawn.is_some_and(|(_, old)| old != *style) {
            (self.marks, self.shown) = (Marks::default(), None);
        }
        // Only the user's own marks can show an age, which moves on without any event.
        if is_recheck && renderer.library().users().next().is_some() {
            self.marks = Marks::default();
        }
        windows::news(&snapshot.board, &self.layout.names, clock::now())
            .into_iter()
            .for_each(|it| self.context.report(it));
        let wanted = self.marks.draw(published, &self.socket, &self.layout, remote);
        let (mut has_pane, mut has_new_pane) = (false, false);
        let local = snapshot.board.sessions().iter().filter_map(|session| marked_pane(session, &self.socket));
        for pane in local.chain(remote.iter().map(|(_, pane)| pane)) {
            has_pane = true;
            has_new_pane |=
                !self.layout.scopes.contains_key(&pane.id) && self.looked_for.insert(pane.clone());
        }
        let may_be_stale = || has_pane || wanted.values().any(|value| escape::has_options(value));
        (self.shown.as_ref() != Some(&wanted) || has_new_pane || (is_recheck && may_be_stale()))
            .then_some(wanted)
    }

    async fn apply(&mut self, wanted: Options, deadline: Duration) -> Result<()> {
        let home = &self.context.home;
        let server = Server::at(home, &self.socket)?.waiting(deadline);
        let shown = self.shown.take().unwrap_or_default();
        let applied = options::apply(&server, &self.socket, &shown, &wanted).await?;
        self.shown = Some(wanted);
        if let Some(refusal) = applied.refusal.map(|refusal| format!("{refusal:#}"))
            && self.last_refusal.replace(refusal.clone()).as_ref() != Some(&refusal)
        {
            log::note(home, refusal);
        }
        if applied.layout != self.layout {
            (self.layout, self.drawn) = (applied.layout, None);
        }
        if self.process.is_none() {
            self.process = Some(process::identify(self.layout.server_pid));
            if let Ok(commands) = std::fs::read(tmux::stand_in_config(home)) {
                let mut source = server.command();
                source.args(["source-file", "-"]);
                _ = child::run(source, &commands, SOURCE_DEADLINE).await;
            }
        }
        Ok(())
    }

    /// A hung server is sent a question until it answers, and no values, which it would set late.
    async fn back_off(&self, is_hung: bool, pause: Duration, deadlines: &mut Backoff) {
        if !is_hung {
            return tokio::time::sleep(pause).await;
        }
        while let Ok(server) = Server::at(&self.context.home, &self.socket) {
            let answer = server.waiting(deadlines.next()).run_async(["display-message", "-p", "."]).await;
            if !answer.is_err_and(|error| error.is::<TimedOut>()) {
                return;
            }
        }
    }
}
