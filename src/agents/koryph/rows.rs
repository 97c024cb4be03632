//! What a run looks like as rows: one for each bead, and one for the run itself if it has stopped short.

use sha2::{Digest, Sha256};

use super::ledger::{Project, Run, Slot};
use crate::session::{Bead, Facts, Failure, Key, Process, SessionId, State, text};

pub(super) const NAME: &str = "koryph";

pub struct Row {
    pub key: Key,
    pub state: State,
    pub failure: Option<Failure>,
    pub facts: Facts,
}

/// What is known of a slot from outside the ledger.
pub struct Observed {
    pub engine_alive: bool,
    /// Its agent's process, while that lives.
    pub agent: Option<Process>,
    pub agent_gone: bool,
    pub progress: Option<String>,
    pub title: Option<String>,
    pub worker: Option<Key>,
}

pub fn of_slot(project: &Project, phase_id: &str, slot: &Slot, observed: Observed) -> Option<Row> {
    let stage = match slot.status.as_str() {
        // A live engine leaves the stage alone while it runs the tests, this bead's or another's, however long.
        "running" if observed.agent_gone && !observed.engine_alive => "zombie",
        _ if slot.was_stopped() => "stopped",
        status => status,
    };
    let awaits_merge = matches!(stage, "merge-pending" | "pr-opened");
    let state = match stage {
        "running" => State::Working,
        // These two are the engine's own work.
        "dispatching" | "review" if observed.engine_alive => State::Working,
        "stuck" | "zombie" | "failed" | "conflict" | "blocked" => State::Error,
        "merge-pending" | "pr-opened" | "merged" | "done" => State::Done,
        _ => State::Idle,
    };
    let sanitized = |field: &Option<String>, max| text::sanitize(field.as_deref()?, max);
    let why = match stage {
        "zombie" => Some("its agent's process has gone, though the ledger says that it is running".into()),
        _ => sanitized(&slot.note, text::DETAIL).or_else(|| sanitized(&slot.death_reason, text::DETAIL)),
    };
    let activity = match stage {
        "running" if observed.agent_gone => Some("finishing".into()),
        "running" => observed.progress,
        _ => None,
    };
    let worktree = slot.worktree.clone().filter(|dir| dir.is_absolute());
    let bead = Bead {
        phase_id: text::sanitize(phase_id, text::LINE),
        attempt: slot.attempts.filter(|attempt| *attempt > 0),
        session_id: observed.worker.as_ref().map(|worker| worker.id.to_string()),
        can_stop: observed.agent.is_some(),
        awaits_merge,
        has_worktree: worktree.is_some() && stage != "merged",
        ..bead(project, stage)
    };
    let facts = Facts {
        // The ledger drops a title at the next wave, and the row then keeps it.
        title: observed.title,
        generated_title: text::sanitize(phase_id, text::NAME),
        activity: activity.or_else(|| Some(bead.stage.replace('-', " "))),
        branch: sanitized(&slot.branch, text::NAME),
        cwd: worktree.or_else(|| Some(project.root.clone())),
        config_dir: slot.config_dir.clone().filter(|dir| dir.is_absolute()),
        model: sanitized(&slot.model_actual, text::NAME).or_else(|| sanitized(&slot.model, text::NAME)),
        // The cost is entered when an attempt ends, so until then zero means unknown.
        cost_usd: slot.cost_usd.filter(|cost| *cost > 0.0),
        stands_for: observed.worker,
        worker_process: observed.agent,
        ..Facts::default()
    };
    row(project, &format!("{}.{phase_id}", project.project_id), state, why, bead, facts)
}

pub fn of_run(project: &Project, run: &Run, engine_alive: bool) -> Option<Row> {
    let (stage, state, words) = match run.status.as_str() {
        "running" if !engine_alive => ("dead-run", State::Error, "koryph stopped in the middle of this run"),
        stage @ "hard-stop-quota" => (stage, State::Error, "stopped at the account's quota"),
        stage @ "paused-quota" => (stage, State::Idle, "paused near the account's quota"),
        _ => return None,
    };
    let facts = Facts {
        title: text::sanitize(&format!("run {}", run.run_id), text::NAME),
        activity: Some(words.into()),
        cwd: Some(project.root.clone()),
        ..Facts::default()
    };
    row(project, &project.project_id, state, Some(words.into()), bead(project, stage), facts)
}

fn bead(project: &Project, stage: &str) -> Bead {
    Bead {
        project_id: text::sanitize(&project.project_id, text::LINE).unwrap_or_default(),
        stage: text::sanitize(stage, text::NAME).unwrap_or_else(|| "unknown".into()),
        ..Bead::default()
    }
}

fn row(
    project: &Project,
    name: &str,
    state: State,
    why: Option<String>,
    bead: Bead,
    facts: Facts,
) -> Option<Row> {
    let named = project.name.as_deref().and_then(|name| text::sanitize(name, text::NAME));
    // koryph's names need not be fit for a command line; a row's id must be.
    let id = SessionId::parse(name).or_else(|| SessionId::parse(&hex::encode(&Sha256::digest(name)[..8])))?;
    Some(Row {
        key: Key { agent: NAME.into(), id },
        state,
        failure: (state == State::Error)
            .then(|| Failure { kind: bead.stage.replace('-', "_"), message: why }),
        facts: Facts {
            project: named.or_else(|| Some(bead.project_id.clone())),
            host: Some(NAME.into()),
            bead: Some(bead),
            ..facts
        },
    })
}
