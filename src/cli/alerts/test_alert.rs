//! `burgee alerts test`.

use anyhow::{Result, ensure};

use crate::agents;
use crate::cli::print;
use crate::engine::client;
use crate::render::Renderer;
use crate::session::State;
use crate::store::silences::Silences;
use crate::system::{Home, clock, watcher_lock};
use crate::view::alert::Alert;
use crate::view::{Row, Snapshot, View};
use crate::watcher::alerts::Notice;
use crate::watcher::alerts::deliver::{Channel, Route};

/// macOS asks nobody before it drops these.
pub const OSASCRIPT_NEEDS: &str =
    "If no notification showed, allow Script Editor in System Settings > Notifications.";

pub fn sample(snapshot: &Snapshot, view: &View) -> Notice {
    let row = Row {
        id: "test-alert".into(),
        r#ref: format!("{}/test-alert", agents::DEFAULT.name()),
        agent: agents::DEFAULT.name().into(),
        state: State::Permission,
        needs_you: true,
        since: view.generated_at,
        project: Some("burgee".into()),
        title: Some("This is a test".into()),
        waiting_for: Some("$ burgee alerts test".into()),
        ..Row::default()
    };
    let renderer = Renderer::new(&snapshot.home, &snapshot.config);
    Notice::new(Alert::default(), Some(&row), view, &renderer, &Silences::default(), &snapshot.config.alerts)
}

pub fn run(home: &Home) -> Result<()> {
    let snapshot = client::refresh(home);
    let (view, config) = (View::of(&snapshot, clock::now()), &snapshot.config.alerts);
    let notice = sample(&snapshot, &view);
    let route = Route::of(&snapshot);
    let (mut failures, mut through_osascript) = (Vec::new(), false);
    for channel in
        Channel::ALL.into_iter().filter(|channel| *channel != Channel::Push || channel.is_on(config))
    {
        let outcome = match channel.is_on(config).then(|| channel.send(&notice, &route)) {
            None => "off".into(),
            Some(Ok(Some(how))) => format!("sent: {how}"),
            Some(Ok(None)) if channel == Channel::Sound => "silent".into(),
            Some(Ok(None)) => "no client is attached".into(),
            Some(Err(error)) => {
                failures.push(format!("{}: {error:#}", channel.name()));
                format!("failed: {error:#}")
            }
        };
        through_osascript |= outcome == "sent: osascript";
        print(format!("{:<9}{outcome}\n", channel.name()))?;
    }
    if through_osascript {
        print(format!("{OSASCRIPT_NEEDS}\n"))?;
    }
    let settings = &view.alerts;
    let obstacles = [
        (!settings.enabled, "[alerts] enabled is false"),
        (
            settings.muted || settings.snoozed_until.is_some(),
            "they are muted or snoozed; see `burgee alerts unmute`",
        ),
        (!watcher_lock::is_held(home), "no watcher is running; the next hook starts one"),
    ];
    for (_, obstacle) in obstacles.iter().filter(|(applies, _)| *applies) {
        print(format!("Real alerts are held back: {obstacle}.\n"))?;
    }
    view.problems
        .iter()
        .try_for_each(|problem| print(format!("{}: {}\n", problem.source, problem.message)))?;
    ensure!(failures.is_empty(), "the alert did not get through everywhere: {}", failures.join("; "));
    Ok(())
}
