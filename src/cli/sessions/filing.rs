//! `burgee folder put`, `take`, `order` and `group`.

use anyhow::Result;

use crate::actions::projects::Project;
use crate::actions::{Caller, arrange, dialog};
use crate::config;
use crate::config::sessions::Grouping;
use crate::store::arrangement::{self, Arrangement, Direction};
use crate::store::spool;
use crate::system::document::Document;
use crate::system::{Home, clock};

#[derive(clap::Subcommand)]
pub enum Command {
    /// File a session in a folder, or a whole project by rule
    Put(Put),
    /// Take a session out of its folder, or drop a project's rule
    Take(Target),
    /// Move a session within its folder
    Order(Order),
    /// Group the menu by state, project or folder
    Group(Group),
}

#[derive(clap::Args)]
pub struct Put {
    #[command(flatten)]
    target: Target,
    /// The folder's name, which is made if need be; asked for if left out
    folder: Option<String>,
}

#[derive(clap::Args)]
pub struct Target {
    /// A session's id, or the start of it; with --project, also a project's name or a directory
    id: String,
    /// Act on the whole project: its sessions now and to come
    #[arg(long)]
    project: bool,
}

#[derive(clap::Args)]
pub struct Order {
    /// A session's id, or the start of it
    id: String,
    #[arg(ignore_case = true)]
    direction: Direction,
}

#[derive(clap::Args)]
pub struct Group {
    #[arg(ignore_case = true)]
    by: Grouping,
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let snapshot = &Caller::new(home).snapshot;
    let project = |typed: &str| Project::find(snapshot, &Arrangement::load(home)?, typed);
    let ask_folder = |given| dialog::given_or_asked(home, given, "Folder name:", "");
    match command {
        Command::Put(Put { target: Target { id, project: true }, folder }) => {
            let project = project(&id)?;
            let Some(folder) = ask_folder(folder)? else { return Ok(()) };
            arrange::file_project(home, &project, Some(&folder))?;
        }
        Command::Put(Put { target, folder }) => {
            let row = snapshot.row(&target.id)?;
            let Some(folder) = ask_folder(folder)? else { return Ok(()) };
            arrange::file(home, &row, &folder)?;
        }
        Command::Take(Target { id, project: true }) => arrange::file_project(home, &project(&id)?, None)?,
        Command::Take(target) => arrange::unfile(home, &snapshot.row(&target.id)?)?,
        Command::Order(Order { id, direction }) => arrange::shift(snapshot, &snapshot.row(&id)?, direction)?,
        Command::Group(Group { by }) => {
            config::set(home, "sessions.group_by", toml::Value::try_from(by)?)?;
            spool::poke(home);
        }
    }
    arrangement::keep_up(home, &snapshot.board, clock::now())
}
