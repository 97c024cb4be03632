//! What is known about a session apart from its state. Each source fills in what it can.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Inbox, Key, Millis, is_default};

macro_rules! facts {
    ($($(#[$doc:meta])* $name:ident: $kind:ty,)*) => {
        /// `None` means "nothing to say", so a later record never erases an earlier one.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Facts {
            $($(#[$doc])* #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$kind>,)*
        }

        impl Facts {
            pub fn merge(&mut self, newer: Self) {
                $(if newer.$name.is_some() { self.$name = newer.$name; })*
            }
        }
    };
}

facts! {
    /// The name that the user gave it.
    title: String,
    generated_title: String,
    last_prompt: String,
    /// Takes the place of the last one after a rewind.
    first_prompt: String,
    /// Where it is working now. The exact path, so it must be sanitized before it is shown.
    cwd: PathBuf,
    /// Where it was started, which is where it can be resumed.
    launch_dir: PathBuf,
    project: String,
    /// Empty once it has left the repository.
    branch: String,
    /// The linked worktree's folder name; empty once it has left that.
    worktree: String,
    /// The worktree has been removed since the conversation ended.
    worktree_is_gone: bool,
    git: Git,
    /// Git has since failed to say, so `git` is out of date.
    git_unknown: bool,
    transcript: PathBuf,
    /// The agent's config folder, which stands for the account.
    config_dir: PathBuf,
    /// The variable that chose `config_dir`, exactly as spelled; `None` for the default folder.
    config_dir_spelled: String,
    /// The variable that keeps its login apart from `config_dir`, exactly as spelled; it may be empty.
    login_dir_spelled: String,
    process: Process,
    /// The process serves other sessions too: never signal it, and distrust its terminal.
    shared_process: bool,
    /// Its process can hold other conversations at the same time, all in its own terminal.
    beside_others: bool,
    inbox: Inbox,
    terminal: Terminal,
    pane: Pane,
    /// The pane that it has left, which is where to reopen it.
    former_pane: Pane,
    /// The window that its pane was last seen in. Kept after it ends.
    window: Window,
    /// How the agent was started, in its own words: `cli`, `claude-vscode`, `sdk-ts`, `codex_exec`.
    entrypoint: String,
    host: String,
    /// The id that attaches to a background session.
    job: String,
    /// No user is watching it: `-p`, an SDK, a dispatched agent.
    unattended: bool,
    /// It works for another session, which its results go to.
    teammate: Teammate,
    /// The team whose members in other processes work for it.
    leads_team: String,
    /// The conversation that it began as a copy of.
    forked_from: Key,
    /// It is shown beside `forked_from`, in the same terminal.
    side_panel: bool,
    /// Its terminal shows another conversation, so it ends once it has nothing left to do or to show.
    out_of_sight: bool,
    /// Its process is stopped, as by Ctrl-Z.
    suspended: bool,
    /// Started ahead of need, so not listed until it does something.
    standby: bool,
    /// The process has not told of a session yet.
    starting: bool,
    /// The interactive shell that it was started from.
    shell: Process,
    /// The user has closed the terminal that it ran in.
    hung_up: bool,
    /// Its permission requests go to an automatic reviewer, not to a dialog.
    auto_review: bool,
    /// A prompt that arrives during a turn belongs to that turn, and starts no other.
    steerable: bool,
    model: String,
    permission_mode: String,
    /// Number 0 once there is none.
    pr: PullRequest,
    cost_usd: f64,
    lines_added: u64,
    lines_removed: u64,
    /// What it is doing, for sources that give that as text.
    activity: String,
    bead: Bead,
    /// The session that does this row's work, and is not listed beside it.
    stands_for: Key,
    /// The process that does this row's work. The row outlasts it.
    worker_process: Process,
    /// When `burgee close` last asked it to end.
    asked_to_end_at: Millis,
    /// Its last end came from a signal, not from a command typed in it.
    signalled: bool,
    /// The row comes from `burgee report`.
    reported: bool,
    /// Recognises a status line input that has been recorded already.
    status_digest: u64,
}

impl Facts {
    /// Whether `newer` comes from another terminal, including one that sets no variable we know.
    pub(super) fn is_elsewhere_in(&self, newer: &Self) -> bool {
        let both_shared = self.shared_process == Some(true) && newer.shared_process == Some(true);
        let pids = self.process.zip(newer.process).map(|(known, new)| (known.pid, new.pid));
        let other_process = !both_shared && pids.is_some_and(|(known, new)| known != new);
        let names_a_terminal = newer.terminal.is_some() || newer.reported == Some(true);
        other_process || (names_a_terminal && (&newer.terminal, &newer.pane) != (&self.terminal, &self.pane))
    }
}

impl Facts {
    pub fn known_git(&self) -> Option<Git> {
        self.git.filter(|_| self.git_unknown != Some(true))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Process {
    pub pid: u32,
    /// The system's own start stamp, which tells a reused pid from the original.
    pub started: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Teammate {
    pub name: String,
    pub team: String,
}

impl Teammate {
    pub(super) const ID_PREFIX: &str = "teammate:";

    /// Its id among its lead's subagents.
    pub fn subagent_id(name: &str) -> String {
        format!("{}{name}", Self::ID_PREFIX)
    }
}

/// What identifies the terminal that a session was started in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terminal {
    #[serde(skip_serializing_if = "is_default")]
    pub vars: BTreeMap<String, String>,
}

/// Pane ids restart with each server, so the server's pid is part of the address.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Pane {
    pub socket: PathBuf,
    pub server_pid: u32,
    /// `%` and digits.
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// The pane that this was read for.
    pub pane: Pane,
    pub session: String,
    pub index: u32,
    pub name: String,
    /// False while tmux names it after the program that runs there.
    pub named_by_user: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Git {
    /// Whether the work tree has uncommitted changes.
    pub dirty: bool,
    /// Commits that the upstream branch lacks.
    pub ahead: u32,
    /// Upstream commits that this branch lacks.
    pub behind: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Bead {
    /// The dispatcher's id for the project.
    pub project_id: String,
    /// The dispatcher's id for this piece of work; null on the row of a dead run.
    pub phase_id: Option<String>,
    /// Its stage, such as `queued`, `running`, `review`, `blocked`, `stopped` or `zombie`.
    pub stage: String,
    /// Which attempt this is.
    pub attempt: Option<u64>,
    /// The agent session that does the work.
    pub session_id: Option<String>,
    /// Whether its agent is running, so that it can be stopped.
    pub can_stop: bool,
    /// Whether its work is finished, and waits for a person to merge it.
    pub awaits_merge: bool,
    /// Whether it has a worktree of its own, which is then the row's `cwd`.
    pub has_worktree: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PullRequest {
    /// Its number.
    pub number: u64,
    /// Its address.
    pub url: Option<String>,
    /// `approved`, `pending`, `changes_requested` or `draft`.
    pub review_state: Option<String>,
}
