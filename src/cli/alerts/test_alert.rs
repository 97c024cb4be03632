//! `burgee alerts test`.

use anyhow::{Result, ensure};

use crate::agents;
use crate::alerts::Notice;
use crate::alerts::deliver::{Channel, Route};
use crate::cli::print;
use crate::render::Renderer;
use crate::saved::silences::Silences;
use crate::session::State;
use crate::snapshot::Snapshot;
use crate::store::{Home, watcher_lock};
use crate::system::clock;
use crate::view::alert::Alert;
use crate::view::{Row, View};

pub fn run(home: &Home) -> Result<()> {
    let snapshot = Snapshot::refresh(home);
    let (view, alert, config) =
        (View::of(&snapshot, clock::now()), Alert::default(), &snapshot.config.alerts);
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
    let renderer = Renderer::new(home, &snapshot.config);
    let notice = Notice::new(alert, Some(&row), &view, &renderer, &Silences::default(), config);

    let route = Route::of(&snapshot);
    let mut failed = false;
    for channel in Channel::ALL {
        let outcome = match channel.is_on(config).then(|| channel.send(&notice, &route)) {
            None => "off".into(),
            Some(Ok(Some(how))) => format!("sent: {how}"),
            Some(Ok(None)) if channel == Channel::Sound => "silent".into(),
            Some(Ok(None)) => "no client is attached".into(),
            Some(Err(error)) => {
                failed = true;
                format!("failed: {error:#}")
            }
        };
        print(format!("{:<9}{outcome}\n", channel.name()))?;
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
    ensure!(!failed, "the alert did not get through everywhere");
    Ok(())
}
