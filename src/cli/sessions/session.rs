//! `burgee session`.

use anyhow::Result;

use crate::actions::projects::Project;
use crate::actions::{Caller, anywhere, arrange};
use crate::engine::client;
use crate::store::arrangement::{self, Arrangement};
use crate::system::document::Document;
use crate::system::{Home, clock};
use crate::tools::tmux::focus;
use crate::view::Snapshot;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Mark a finished or failed turn as seen
    #[group(required = true, multiple = false)]
    Seen {
        /// A session's id, or the start of it
        id: Option<String>,
        /// Every session
        #[arg(long)]
        all: bool,
        /// The sessions whose tmux pane is in view
        #[arg(long)]
        in_view: bool,
    },
    /// Bring back a result that you have seen
    Unread {
        /// A session's name or id
        id: String,
    },
    /// End a session's agent gracefully
    Close {
        /// A session's id, or the start of it
        id: String,
    },
    /// Give a session a name of your own
    Rename {
        /// A session's id, or the start of it
        id: String,
        /// The name; asked for if left out. An empty one brings back the agent's title
        name: Option<String>,
    },
    /// Remove a session from the list until its next activity
    Hide {
        /// A session's id, or the start of it
        id: String,
    },
    /// Bring back a hidden session, or all of them
    Unhide {
        /// A session's id, or the start of it
        id: Option<String>,
    },
    /// Put a project's sessions first
    Pin {
        /// A project's name, a directory, or the id of a session in it
        project: String,
    },
    /// Undo `pin`
    Unpin {
        /// A project's name, a directory, or the id of a session in it
        project: String,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let pin = |snapshot: &Snapshot, typed: &str, pinned| {
        arrange::pin(home, &Project::find(snapshot, &Arrangement::load(home)?, typed)?, pinned)
    };
    match command {
        Command::Seen { id, in_view, .. } => seen(home, id, in_view),
        Command::Unread { id } => {
            let snapshot = client::refresh(home);
            anywhere::mark_unread(&snapshot, &snapshot.row(&id)?)
        }
        Command::Close { id } => {
            let caller = Caller::new(home);
            super::conclude(home, None, anywhere::close(&caller, &caller.snapshot.row(&id)?))
        }
        Command::Rename { id, name } => {
            rearrange(home, |snapshot| arrange::rename(home, &snapshot.row(&id)?, name))
        }
        Command::Hide { id } => rearrange(home, |snapshot| arrange::hide(home, &snapshot.row(&id)?)),
        Command::Unhide { id } => rearrange(home, |snapshot| arrange::unhide(snapshot, id)),
        Command::Pin { project } => rearrange(home, |snapshot| pin(snapshot, &project, true)),
        Command::Unpin { project } => rearrange(home, |snapshot| pin(snapshot, &project, false)),
    }
}

fn rearrange(home: &Home, change: impl FnOnce(&Snapshot) -> Result<()>) -> Result<()> {
    let snapshot = Caller::new(home).snapshot;
    change(&snapshot)?;
    arrangement::keep_up(home, &snapshot.board, clock::now())
}

fn seen(home: &Home, id: Option<String>, in_view: bool) -> Result<()> {
    if in_view {
        let snapshot = client::cached(home);
        let mut kept = snapshot.board.live().filter(|session| session.stays_unread());
        kept.try_for_each(|session| anywhere::keep_unread(home, session))?;
        let away_after = snapshot.config.alerts.away_after.millis();
        let mut in_view = focus::unseen_in_view(home, &snapshot.board).into_iter();
        return in_view.try_for_each(|(key, _, input)| match focus::is_there(input, away_after) {
            true => focus::see(home, &key),
            false => Ok(()),
        });
    }
    let snapshot = Caller::new(home).snapshot;
    match id {
        Some(id) => anywhere::see(&snapshot, &snapshot.row(&id)?),
        None => anywhere::see_all(&snapshot),
    }
}
