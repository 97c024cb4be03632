//! Tries each link afresh, all at once.

use crate::config::machines::Machine;
use crate::engine::client;
use crate::install::report::Report;
use crate::remote;
use crate::remote::failure::Failure;
use crate::remote::wire::{About, Ask};
use crate::session::text;
use crate::view::Snapshot;

pub fn examine(snapshot: &Snapshot, report: &mut Report) {
    let Snapshot { home, config, .. } = snapshot;
    let machines = remote::configured(home, config);
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let asked =
            machines.iter().map(|machine| scope.spawn(move || remote::exchange(home, machine, &Ask::About)));
        let lost = |_| Err(Failure::other("the check failed"));
        asked.collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap_or_else(lost)).collect()
    });
    // The watcher may be waiting out a refusal that has since been mended.
    let is_down =
        |machine: &Machine| snapshot.machines.iter().any(|it| it.name == machine.name && !it.online);
    if machines.iter().zip(&outcomes).any(|(machine, outcome)| outcome.is_ok() && is_down(machine)) {
        client::reconnect(home);
    }
    for (machine, outcome) in machines.iter().zip(outcomes) {
        let name = &machine.name;
        match outcome {
            Ok(frame) => describe(snapshot, name, &frame.about.unwrap_or_default(), report),
            Err(failure @ (Failure::Missing(_) | Failure::Outdated)) => {
                report.fault(format!("{name}: {failure}"), &format!("run `burgee machine add {name}`"))
            }
            Err(failure) => report.fault(
                format!("{name} is out of reach: {failure}"),
                &format!("see that it can be reached with no prompt, or run `burgee machine remove {name}`"),
            ),
        }
    }
}

fn describe(
    Snapshot { home, config, machines, .. }: &Snapshot,
    name: &str,
    about: &About,
    report: &mut Report,
) {
    if about.identity == remote::identity(home) {
        return report.note(format!("{name} is this machine, so it is passed over"));
    }
    report.ok(format!(
        "{name} answers, with burgee {}",
        text::sanitize(&about.version, 20).unwrap_or_default()
    ));
    if let Some(error) = machines.iter().find(|it| it.name == name).and_then(|it| it.error.as_ref()) {
        let fix = "if this stays, run `burgee watch --stop` and then `burgee` in this terminal";
        report.advise(format!("the watcher's last attempt to reach {name} failed: {error}"), fix);
    }
    if !about.is_installed {
        report.advise(
            format!("{name}'s agents are not connected"),
            &format!("run `burgee machine add {name}`"),
        );
    } else if config.answers.enabled && !about.answers {
        let fix = "run `burgee config set answers.enabled true` there";
        report.advise(format!("{name}'s prompts cannot be answered from here"), fix);
    }
}
