//! Keeps the widget feed and the user's own outputs current.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::{Task, Tick};
use crate::config::Config;
use crate::config::outputs::{Host, Output};
use crate::render::Renderer;
use crate::session::{Millis, seconds};
use crate::store::{Home, atomic, log};
use crate::system::domain::Domain;
use crate::system::screen::Screen;
use crate::system::worker::Worker;
use crate::system::{clock, digest};
use crate::tools::program;
use crate::view::View;

/// Lets a widget tell a quiet fleet from a stopped watcher.
const HEARTBEAT: Millis = 5 * 60_000;
/// Outputs may show ages, which move on without any event.
const AGES_MOVE: Millis = 60_000;
const RETRY_AFTER: Duration = Duration::from_secs(1);
const COMMAND_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Files {
    fed_at: Millis,
    rendered_at: Millis,
    is_failing: bool,
    /// By the output's place in the config.
    kept: BTreeMap<usize, Kept>,
}

/// An output's file and its command each have a thread, since either can block.
struct Kept {
    file: Option<Worker<String>>,
    command: Option<Worker<String>>,
    shown: Option<u64>,
}

impl Task for Files {
    fn run(&mut self, &Tick { snapshot, view, renderer, now, changed, restyled }: &Tick) -> Option<Millis> {
        let (home, outputs) = (&snapshot.home, &snapshot.config.outputs);
        let has_sessions = view.counts.total > 0;
        let due =
            |last: Millis, every: Millis| changed || has_sessions && !(last..last + every).contains(&now);
        if restyled {
            self.kept.clear();
        }
        if due(self.fed_at, HEARTBEAT) || !home.feed().exists() {
            self.fed_at = now;
            let failure = write_feed(home, &renderer.render_for(Host::Json, "widget", view, None).text).err();
            let was_failing = std::mem::replace(&mut self.is_failing, failure.is_some());
            if let Some(error) = failure.filter(|_| !was_failing) {
                log::note(home, error);
            }
        }
        if due(self.rendered_at, AGES_MOVE) {
            self.rendered_at = now;
            self.update(home, outputs, renderer, view);
        }
        if self.is_failing {
            return Some(now + RETRY_AFTER.as_millis() as Millis);
        }
        let next_ages = (!outputs.is_empty()).then_some(self.rendered_at + AGES_MOVE);
        next_ages.into_iter().chain([self.fed_at + HEARTBEAT]).min().filter(|_| has_sessions)
    }

    /// A bar cannot tell that its file is no longer kept, so it is left showing no sessions.
    fn stop(&mut self, home: &Home) {
        let config = Config::load(home).0;
        let nothing = View { schema: 1, generated_at: seconds(clock::now()), ..View::default() };
        self.update(home, &config.outputs, &Renderer::for_screen(home, &config, Screen::default()), &nothing);
        let deadline = Instant::now() + Duration::from_millis(500);
        for Kept { file, command, .. } in std::mem::take(&mut self.kept).into_values() {
            file.into_iter().chain(command).for_each(|worker| worker.finish(deadline));
        }
    }
}

impl Files {
    fn update(&mut self, home: &Home, outputs: &[Output], renderer: &Renderer, view: &View) {
        for (index, output) in outputs.iter().enumerate() {
            let host = output.host.unwrap_or_else(|| Host::of(output.template()));
            let text = renderer.render_for(host, output.template(), view, None).text;
            let kept = self.kept.entry(index).or_insert_with(|| Kept {
                file: output
                    .file
                    .as_ref()
                    .map(|file| home.user.join(home.expand(file)))
                    .filter(|file| !is_the_hosts(home, file))
                    .map(|file| file_writer(home.clone(), file)),
                command: (!output.command.is_empty())
                    .then(|| command_runner(home.clone(), output.command.clone())),
                shown: None,
            });
            let is_new = kept.shown != Some(digest(&text));
            kept.shown = Some(digest(&text));
            if let Some(file) = &kept.file {
                file.send(text.clone());
            }
            if let Some(command) = kept.command.as_ref().filter(|_| is_new) {
                command.send(text);
            }
        }
    }
}

/// A container must not write its sessions over what a bar on its host reads.
fn is_the_hosts(home: &Home, file: &Path) -> bool {
    home.is_guest() && file.starts_with(&home.user) && Domain::current().is_container()
}

fn write_feed(home: &Home, feed: &str) -> Result<()> {
    ensure!(serde_json::from_str::<serde::de::IgnoredAny>(feed).is_ok(), "the feed is not JSON: {feed}");
    atomic::replace_or_remove(&home.feed(), feed.as_bytes())
}

fn file_writer(home: Home, path: PathBuf) -> Worker<String> {
    let (mut written, mut is_failing) = (None, false);
    Worker::start(move |text: &String| {
        if written == Some(digest(text)) && path.exists() {
            return None;
        }
        if written.is_none()
            && let Some(dir) = path.parent()
        {
            atomic::sweep(dir);
        }
        let failure = atomic::replace_or_remove(&path, text.as_bytes()).err();
        written = Some(digest(text));
        let was_failing = std::mem::replace(&mut is_failing, failure.is_some());
        if let Some(error) = failure.filter(|_| !was_failing) {
            log::note(&home, error);
        }
        is_failing.then_some(RETRY_AFTER)
    })
}

fn command_runner(home: Home, command: Vec<String>) -> Worker<String> {
    Worker::start(move |text: &String| {
        let run = |mut program: Command| {
            program::run(program.args(&command[1..]), text.as_bytes(), COMMAND_DEADLINE)
        };
        if let Err(error) = program::command(&home, &command[0]).and_then(run) {
            log::note(&home, error.context("output command"));
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::Snapshot;
    use crate::view::sample::Sample;

    #[test]
    fn the_feed_is_rewritten_every_five_minutes_only_while_sessions_exist() {
        let folder = tempfile::tempdir().unwrap();
        let (home, config) = (Home::under(folder.path().into()), Config::default());
        let renderer = &Renderer::new(&home, &config);
        let snapshot = &Snapshot { home, config, ..Snapshot::bare(Default::default()) };
        let mut files = Files::default();
        let mut tick = |sample: Sample, now: Millis, changed: bool| {
            let view = &View { generated_at: seconds(now), ..sample.view(&snapshot.config) };
            let next = files.run(&Tick { snapshot, view, renderer, now, changed, restyled: false });
            let feed: serde_json::Value =
                serde_json::from_slice(&std::fs::read(snapshot.home.feed()).unwrap()).unwrap();
            (feed["generated_at"].as_i64().unwrap(), next)
        };
        assert_eq!(tick(Sample::Typical, 1000, true), (1, Some(301_000)));
        assert_eq!(tick(Sample::Typical, 300_000, false), (1, Some(301_000)));
        assert_eq!(tick(Sample::Typical, 301_000, false), (301, Some(601_000)));
        assert_eq!(tick(Sample::Empty, 302_000, true), (302, None));
        assert_eq!(tick(Sample::Empty, 900_000, false), (302, None));
    }
}
