//! Keeps the widget feed and the user's own outputs current.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::context::{Context, Published};
use crate::config::outputs::{Host, Output};
use crate::session::Millis;
use crate::system::domain::Domain;
use crate::system::tasks::blocking;
use crate::system::{Home, atomic, clock, digest, log};
use crate::tools::{child, program};

/// Lets a widget tell a quiet fleet from a stopped watcher.
const HEARTBEAT: Millis = 5 * 60_000;
/// Outputs may show ages, which move on without any event.
pub const AGES_MOVE: Millis = 60_000;
const RETRY_AFTER: Duration = Duration::from_secs(1);
const COMMAND_DEADLINE: Duration = Duration::from_secs(10);

/// When an output was last drawn, and from which revision.
#[derive(Default)]
pub struct Drawn(Option<(Millis, u64)>);

impl Drawn {
    /// With no change, an output is drawn again after `every`, and only while there are sessions.
    pub fn take_if_due(&mut self, revision: u64, has_sessions: bool, every: Millis, now: Millis) -> bool {
        let is_current =
            |(at, drawn)| drawn == revision && (!has_sessions || (at..at + every).contains(&now));
        let is_due = !self.0.is_some_and(is_current);
        if is_due {
            self.0 = Some((now, revision));
        }
        is_due
    }
}

pub async fn run(context: Context) {
    tokio::join!(keep_feed(context.clone()), keep_outputs(context));
}

/// A stopping watcher leaves the feed, whose `stale_at` tells the widget.
async fn keep_feed(mut context: Context) {
    let (mut drawn, mut is_failing) = (Drawn::default(), false);
    while context.changed_or(is_failing.then(|| clock::now() + RETRY_AFTER.as_millis() as Millis)).await {
        // tmux goes first.
        tokio::task::yield_now().await;
        let published = context.latest();
        let Published { view, revision, is_stopping: false, .. } = &*published else { return };
        let is_due = drawn.take_if_due(*revision, view.counts.total > 0, HEARTBEAT, clock::now());
        if is_due || is_failing || !context.home.feed().exists() {
            let written = write_feed(&context.home, &published.render(Host::Json, "widget"));
            note_first_failure(&context.home, written, &mut is_failing);
        }
    }
}

fn write_feed(home: &Home, feed: &str) -> Result<()> {
    ensure!(serde_json::from_str::<serde::de::IgnoredAny>(feed).is_ok(), "the feed is not JSON: {feed}");
    atomic::replace_or_remove(&home.feed(), feed.as_bytes())
}

pub fn note_first_failure(home: &Home, outcome: Result<()>, is_failing: &mut bool) {
    let was_failing = std::mem::replace(is_failing, outcome.is_err());
    if let Some(error) = outcome.err().filter(|_| !was_failing) {
        log::note(home, error);
    }
}

/// A bar cannot tell that its file is no longer kept, so a stopping watcher leaves it showing no sessions.
async fn keep_outputs(mut context: Context) {
    let (mut drawn, mut style) = (Drawn::default(), None);
    let (mut texts, mut tasks) = (Vec::new(), JoinSet::new());
    while context.published.changed().await.is_ok() {
        tokio::task::yield_now().await;
        let published = context.latest();
        let Published { snapshot, view, revision, .. } = &*published;
        let outputs = &snapshot.config.outputs;
        if style.replace(published.style) != Some(published.style) {
            tasks = JoinSet::new();
            texts = outputs.iter().map(|output| start(&context.home, output, &mut tasks)).collect();
        }
        if drawn.take_if_due(*revision, view.counts.total > 0, AGES_MOVE, clock::now()) {
            for (output, text) in outputs.iter().zip(&texts) {
                let host = output.host.unwrap_or_else(|| Host::of(output.template()));
                text.send_replace(published.render(host, output.template()));
            }
        }
        if published.is_stopping {
            break;
        }
    }
    drop(texts);
    _ = tokio::time::timeout(RETRY_AFTER / 2, tasks.join_all()).await;
}

/// An output's file and its command each have a task, since either can be slow. Both take the newest text.
fn start(home: &Home, output: &Output, tasks: &mut JoinSet<()>) -> watch::Sender<String> {
    let (sender, texts) = watch::channel(String::new());
    let file = output.file.as_ref().map(|file| home.user.join(home.expand(file)));
    if let Some(file) = file.filter(|file| !is_the_hosts(home, file)) {
        tasks.spawn_local(keep_file(home.clone(), file, texts.clone()));
    }
    if !output.command.is_empty() {
        tasks.spawn_local(run_command(home.clone(), output.command.clone(), texts));
    }
    sender
}

/// A container must not write its sessions over what a bar on its host reads.
fn is_the_hosts(home: &Home, file: &Path) -> bool {
    home.is_guest() && file.starts_with(&home.user) && Domain::current().is_container()
}

async fn keep_file(home: Home, path: PathBuf, mut texts: watch::Receiver<String>) {
    let (mut written, mut is_failing) = (None, false);
    loop {
        tokio::select! {
            changed = texts.changed() => if changed.is_err() { return },
            () = tokio::time::sleep(RETRY_AFTER), if is_failing => {}
        }
        let (path, text) = (path.clone(), texts.borrow_and_update().clone());
        let before = written.replace(digest(&text));
        let is_same = before == written && !is_failing;
        let write = move || {
            if before.is_none() {
                path.parent().into_iter().for_each(atomic::sweep);
            }
            if is_same && path.exists() { Ok(()) } else { atomic::replace_or_remove(&path, text.as_bytes()) }
        };
        note_first_failure(&home, blocking(write).await, &mut is_failing);
    }
}

async fn run_command(home: Home, words: Vec<String>, mut texts: watch::Receiver<String>) {
    let mut sent = None;
    while texts.changed().await.is_ok() {
        let text = texts.borrow_and_update().clone();
        let run = async {
            let mut command = program::command(&home, &words[0])?;
            command.args(&words[1..]);
            child::run(command, text.as_bytes(), COMMAND_DEADLINE).await
        };
        if sent.replace(digest(&text)) != sent
            && let Err(error) = run.await
        {
            log::note(&home, error.context("output command"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_feed_is_rewritten_every_five_minutes_only_while_sessions_exist() {
        let mut drawn = Drawn::default();
        let story = [
            (1, true, 1000),
            (1, true, 300_000),
            (1, true, 301_000),
            (2, false, 302_000),
            (2, false, 900_000),
        ];
        let due = story
            .map(|(revision, has_sessions, now)| drawn.take_if_due(revision, has_sessions, HEARTBEAT, now));
        assert_eq!(due, [true, false, true, true, false]);
    }
}
