//! Filing, ordering, pinning, naming and hiding.

use anyhow::{Context, Result};

use crate::actions::projects::Project;
use crate::actions::{Caller, dialog};
use crate::config;
use crate::config::sessions::Grouping;
use crate::saved::arrangement::{self, Arrangement, Direction, Filing};
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::store::{Document, Home, spool};
use crate::system::clock;
use crate::view::View;

#[derive(clap::Subcommand)]
pub enum Command {
    /// File a session in a folder, or a whole project by rule
    File {
        #[command(flatten)]
        target: Target,
        /// The folder's name, which is made if need be; asked for if left out
        folder: Option<String>,
    },
    /// Take a session out of its folder, or drop a project's rule
    Unfile(Target),
    /// Move a session within its folder
    Move {
        /// A session's id, or the start of it
        id: String,
        #[arg(ignore_case = true)]
        direction: Direction,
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
    /// Group the menu by state or by folder
    Group {
        #[arg(ignore_case = true)]
        by: Grouping,
    },
}

#[derive(clap::Args)]
pub struct Target {
    /// A session's id, or the start of it; with --project, also a project's name or a directory
    id: String,
    /// Sessions on the whole project: its sessions now and to come
    #[arg(long)]
    project: bool,
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let snapshot = &Caller::new(home).snapshot;
    let project = |typed: &str| Project::find(snapshot, &Arrangement::load(home)?, typed);
    let pin = |typed: &str, pinned| {
        let project = project(typed)?;
        set(home, |arrangement| {
            arrangement.project_marks(&project.name, project.dir.as_deref()).pinned = pinned
        })
    };
    let ask_folder = |given| dialog::given_or_asked(home, given, "Folder name:", "");
    match command {
        Command::File { target: Target { id, project: true }, folder } => {
            let project = project(&id)?;
            let Some(folder) = ask_folder(folder)? else { return Ok(()) };
            Arrangement::change(home, |arrangement| {
                arrangement.project_marks(&project.name, project.dir.as_deref()).folder =
                    Some(arrangement.folder_or_new(&folder)?.id.clone());
                Ok(())
            })
        }
        Command::File { target, folder } => {
            let key = &snapshot.find(&target.id)?.key;
            let Some(folder) = ask_folder(folder)? else { return Ok(()) };
            Arrangement::change(home, |arrangement| {
                let id = arrangement.folder_or_new(&folder)?.id.clone();
                arrangement.file(key, Filing::In(id));
                Ok(())
            })
        }
        Command::Unfile(Target { id, project: true }) => {
            let project = project(&id)?;
            set(home, |arrangement| {
                arrangement.project_marks(&project.name, project.dir.as_deref()).folder = None
            })
        }
        Command::Unfile(target) => unfile(home, snapshot.find(&target.id)?),
        Command::Move { id, direction } => shift(snapshot, snapshot.find(&id)?, direction),
        Command::Pin { project } => pin(&project, true),
        Command::Unpin { project } => pin(&project, false),
        Command::Rename { id, name } => rename(home, snapshot.find(&id)?, name),
        Command::Hide { id } => {
            let key = &snapshot.find(&id)?.key;
            set(home, |arrangement| arrangement.marks(key).hidden_at = Some(clock::now()))
        }
        Command::Unhide { id } => unhide(snapshot, id),
        Command::Group { by } => {
            config::set(home, "sessions.group_by", if by == Grouping::Folder { "folder" } else { "state" })?;
            spool::poke(home);
            Ok(())
        }
    }?;
    arrangement::keep_up(home, &snapshot.board, clock::now())
}

/// A change that nothing can refuse.
fn set(home: &Home, edit: impl FnOnce(&mut Arrangement)) -> Result<()> {
    Arrangement::change(home, |arrangement| {
        edit(arrangement);
        Ok(())
    })
}

fn unfile(home: &Home, session: &Session) -> Result<()> {
    set(home, |arrangement| {
        let ruled = arrangement.folder_of(None, session.facts.project.as_deref()).is_some();
        arrangement.file(&session.key, if ruled { Filing::Nowhere } else { Filing::ByRule });
    })
}

fn shift(snapshot: &Snapshot, session: &Session, direction: Direction) -> Result<()> {
    let key = session.key.to_string();
    Arrangement::change(&snapshot.home, |arrangement| {
        // Made under the lock, so that two moves at once both count.
        let view = View::of(&snapshot, clock::now());
        let mut folders = view.folders.iter().map(|folder| {
            (&folder.id, folder.sessions.iter().map(|row| row.r#ref.clone()).collect::<Vec<_>>())
        });
        let found =
            folders.find_map(|(id, shown)| Some((id, shown.iter().position(|row| *row == key)?, shown)));
        let (id, index, mut order) = found.with_context(|| {
            format!("{} is not shown in a folder; `burgee file` it first", session.key.id)
        })?;
        direction.shift(&mut order, index);
        let folder = arrangement.folder_mut(id)?;
        folder.order.retain(|placed| !order.contains(placed));
        folder.order.splice(..0, order);
        Ok(())
    })
}

fn rename(home: &Home, session: &Session, name: Option<String>) -> Result<()> {
    let current = Arrangement::load(home)?.marks(&session.key).name.clone();
    let suggestion = current.as_deref().or(session.title()).unwrap_or_default();
    let question = "Name for the session (empty for its own title):";
    let Some(name) = dialog::given_or_asked(home, name, question, suggestion)? else { return Ok(()) };
    let name = (!name.trim().is_empty()).then(|| arrangement::checked_name(&name)).transpose()?;
    set(home, |arrangement| arrangement.marks(&session.key).name = name)
}

fn unhide(snapshot: &Snapshot, id: Option<String>) -> Result<()> {
    let shown: Vec<_> =
        View::of(&snapshot, clock::now()).sessions.iter().filter_map(|row| row.key()).collect();
    let wanted = match id {
        Some(id) => vec![snapshot.find(&id)?],
        None => snapshot.board.sessions().iter().collect(),
    };
    set(&snapshot.home, |arrangement| {
        for session in wanted.into_iter().filter(|session| !shown.contains(&session.key)) {
            let marks = arrangement.marks(&session.key);
            if marks.hidden_at.take().is_some() || session.is_live() {
                marks.shown_at = Some(clock::now());
            }
        }
    })
}
