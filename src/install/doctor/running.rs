//! What happens once it is installed: events, the watcher and the outputs.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::agents;
use crate::engine::client::ping;
use crate::engine::sources::{Trouble, unreadable_dirs};
use crate::install::Machine;
use crate::install::report::{Level, Report};
use crate::render::{Renderer, check};
use crate::session::{Millis, Problem, State, seconds};
use crate::system::log::{self, Incident};
use crate::system::{Home, clock, file, watcher_lock};
use crate::view::{Snapshot, View};
use crate::watcher::rescue;
use crate::watcher::usage;

/// The feed is rewritten every five minutes while there are sessions.
const FEED_IS_STALE_AFTER: Millis = 15 * 60_000;

const LOG_COUNTS_FOR: Millis = 86_400_000;

fn ago(time: Millis) -> String {
    let seconds = seconds(clock::now() - time).max(0);
    let rounded = if seconds < 120 { seconds } else { seconds / 60 * 60 };
    format!("{:#} ago", jiff::SignedDuration::from_secs(rounded))
}

pub fn sharing(machine: &Machine, report: &mut Report) {
    let (home, others) = (&machine.home, machine.home.others().count());
    if home.is_guest() {
        report.advise(
            format!(
                "this home is another machine's or container's, so the sessions and the feed of this one are in {}",
                machine.show(home.runtime())
            ),
            &format!("if that one is gone for good, delete {}", machine.show(&home.state.join("owner.json"))),
        );
    } else if others > 0 {
        report.ok(format!(
            "other machines or containers that have used this home, each with its own list: {others}"
        ));
    }
}

pub fn events(snapshot: &Snapshot, report: &mut Report) {
    let mut latest = BTreeMap::new();
    let mut unheard = 0;
    for session in snapshot.board.sessions() {
        let Some(program) = agents::program_of(session) else {
            continue;
        };
        if session.hooked_at().is_some() {
            let newest = latest.entry(program.title).or_insert(session.active_at);
            *newest = session.active_at.max(*newest);
        } else if session.used && session.state != State::Ended {
            unheard += 1;
        }
    }
    for (agent, time) in &latest {
        report.ok(format!("{agent}'s hooks arrive; last activity {}", ago(*time)));
    }
    if unheard > 0 {
        let fix = "send one a prompt; if this stays, restart it";
        report.add(Level::Note, format!("open sessions that have sent no hook: {unheard}"), Some(fix));
    } else if latest.is_empty() {
        report.note("none from any listed session; start an agent and send it a prompt");
    }
}

pub fn watcher(snapshot: &Snapshot, report: &mut Report) {
    let home = &snapshot.home;
    let has_sessions = snapshot.board.live().next().is_some();
    if let Some((holder, cause)) = rescue::diagnose(home) {
        let message = format!(
            "it {cause} (pid {}), so there are no alerts, and tmux and the widget lag",
            holder.process.pid
        );
        report.fault(message, "run `burgee watch --stop`; the next hook starts another");
    } else if watcher_lock::is_held(home) {
        report.ok("running");
        for trouble in ping(home, Duration::from_secs(1)).unwrap_or_default() {
            report.add(Level::Fault, trouble.message, None);
        }
        let written = home.feed().metadata().map(|feed| file::modified(&feed));
        if let Some(written) =
            written.ok().filter(|at| has_sessions && clock::now() - at > FEED_IS_STALE_AFTER)
        {
            report.fault(
                format!("it last wrote the widget feed {}", ago(written)),
                "run `burgee watch --stop`",
            );
        }
    } else if has_sessions {
        let fix = "the next hook starts it; `burgee watch` shows why if it cannot start";
        report.add(Level::Note, "not running, so there are no alerts and tmux is not updated", Some(fix));
    } else {
        report.ok("not running, and not needed until a session starts");
    }
}

pub fn directories(snapshot: &Snapshot, report: &mut Report) {
    for (dir, _) in unreadable_dirs(&snapshot.home).iter().filter(|(_, trouble)| *trouble == Trouble::Silent)
    {
        let fix = "reconnect its mount or, on macOS, answer the request for access to it";
        report.fault(format!("{} does not answer, so its sessions have no branch", dir.display()), fix);
    }
}

pub fn log(home: &Home, report: &mut Report) {
    let lines = log::lines(home);
    let recent: Vec<_> =
        lines.iter().filter(|(at, _)| clock::now() - at < LOG_COUNTS_FOR).map(|(_, line)| line).collect();
    for label in Incident::ALL.map(Incident::label) {
        let found: Vec<_> =
            recent.iter().filter_map(|line| line.strip_prefix(label)?.strip_prefix(": ")).collect();
        if let Some(last) = found.last() {
            report.note(format!("{label}: {} in the last day; the latest: {last}", found.len()));
        }
    }
    match lines.last() {
        Some((_, last)) => report.note(format!("the last line of {} is: {last}", log::path(home).display())),
        None => report.ok("empty"),
    }
}

pub fn outputs(snapshot: &Snapshot, report: &mut Report) {
    let renderer = Renderer::new(&snapshot.home, &snapshot.config);
    let mut problems = renderer.with_problems(View::of(snapshot, clock::now())).problems;
    let mistakes = check::all(&renderer)
        .iter()
        .map(Problem::from)
        .filter(|new| !problems.contains(new))
        .collect::<Vec<_>>();
    problems.extend(mistakes);
    for problem in &problems {
        report.add(Level::Fault, format!("{}: {}", problem.source, problem.message), None);
    }
    if problems.is_empty() {
        report.ok("no problems");
    }
}

pub fn usage(snapshot: &Snapshot, report: &mut Report) {
    for finding in usage::diagnose(snapshot) {
        report.add(if finding.ok { Level::Ok } else { Level::Note }, finding.message, None);
    }
}
