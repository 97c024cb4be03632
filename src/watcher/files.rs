//! Keeps the widget feed and the user's own outputs current.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Task, Tick};
use crate::config::Config;
use crate::config::outputs::{Host, Output};
use crate::render::Renderer;
use crate::session::{Millis, seconds};
use crate::store::{Home, atomic, log};
use crate::system::{clock, digest};
use crate::tools::program;
use crate::view::View;

/// Lets a widget tell a quiet fleet from a stopped watcher.
const HEARTBEAT: Millis = 5 * 60_000;
/// Outputs may show ages, which move on without any event.
const AGES_MOVE: Millis = 60_000;
const COMMAND_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Files {
    fed_at: Millis,
    rendered_at: Millis,
    /// By the output's place in the config.
    kept: BTreeMap<usize, Kept>,
}

#[derive(Default)]
struct Kept {
    shown: Option<u64>,
    runner: Option<(Sender<String>, JoinHandle<()>)>,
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
            if let Err(error) = write_feed(home, &renderer.render_for(Host::Json, "widget", view, None).text)
            {
                log::note(home, error);
            }
        }
        if due(self.rendered_at, AGES_MOVE) {
            self.rendered_at = now;
            self.update(home, outputs, renderer, view);
        }
        let next_ages = (!outputs.is_empty()).then_some(self.rendered_at + AGES_MOVE);
        next_ages.into_iter().chain([self.fed_at + HEARTBEAT]).min().filter(|_| has_sessions)
    }

    /// A bar cannot tell that its file is no longer kept, so it is left showing no sessions.
    fn stop(&mut self, home: &Home) {
        let config = Config::load(home).0;
        let nothing = View { schema: 1, generated_at: seconds(clock::now()), ..View::default() };
        self.update(home, &config.outputs, &Renderer::new(home, &config), &nothing);
        let runners = std::mem::take(&mut self.kept).into_values().filter_map(|kept| kept.runner);
        let threads: Vec<_> = runners.map(|(_, thread)| thread).collect();
        let deadline = clock::now() + 500;
        while clock::now() < deadline && !threads.iter().all(JoinHandle::is_finished) {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Files {
    fn update(&mut self, home: &Home, outputs: &[Output], renderer: &Renderer, view: &View) {
        for (index, output) in outputs.iter().enumerate() {
            let host = output.host.unwrap_or_else(|| Host::of(output.template()));
            let text = renderer.render_for(host, output.template(), view, None).text;
            let file = output.file.as_ref().map(|file| home.user.join(home.expand(file)));
            let kept = self.kept.entry(index).or_default();
            if kept.shown.replace(digest(&text)) == kept.shown && file.as_deref().is_none_or(Path::exists) {
                continue;
            }
            if let Some(Err(error)) = file.map(|file| atomic::replace(&file, text.as_bytes())) {
                log::note(home, error);
            }
            if !output.command.is_empty() {
                _ = kept
                    .runner
                    .get_or_insert_with(|| runner(home.clone(), output.command.clone()))
                    .0
                    .send(text);
            }
        }
    }
}

fn write_feed(home: &Home, feed: &str) -> Result<()> {
    ensure!(serde_json::from_str::<serde::de::IgnoredAny>(feed).is_ok(), "the feed is not JSON: {feed}");
    atomic::replace(&home.feed(), feed.as_bytes())
}

/// Runs the command once at a time, on the newest output that it has been sent.
fn runner(home: Home, command: Vec<String>) -> (Sender<String>, JoinHandle<()>) {
    let (sender, texts) = mpsc::channel::<String>();
    let thread = std::thread::spawn(move || {
        while let Ok(text) = texts.recv() {
            let text = texts.try_iter().last().unwrap_or(text);
            let ran = program::command(&home, &command[0]).and_then(|mut program| {
                program::run(program.args(&command[1..]), text.as_bytes(), COMMAND_DEADLINE)
            });
            if let Err(error) = ran {
                log::note(&home, error.context("output command"));
            }
        }
    });
    (sender, thread)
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
