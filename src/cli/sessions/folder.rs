//! `burgee folder`.

use anyhow::Result;
use clap::ValueEnum;
use unicode_width::UnicodeWidthStr;

use crate::actions::dialog;
use crate::cli::print;
use crate::engine::client;
use crate::session::rows::Color;
use crate::store::arrangement::{Arrangement, Direction};
use crate::system::{Document, Home, clock};
use crate::view::View;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the folders, with their colours, sessions and rules
    List,
    #[command(flatten)]
    Filing(super::filing::Command),
    /// Make a folder
    Add {
        /// Its name; asked for if left out
        name: Option<String>,
        /// Its colour [default: the least used]
        #[arg(long, ignore_case = true)]
        color: Option<Color>,
    },
    /// Rename a folder
    Rename {
        /// The folder's name or id
        folder: String,
        /// Its new name; asked for if left out
        name: Option<String>,
    },
    /// Change a folder's colour
    Color {
        /// The folder's name or id
        folder: String,
        #[arg(ignore_case = true)]
        color: Color,
    },
    /// Move a folder in the list
    Move {
        /// The folder's name or id
        folder: String,
        #[arg(ignore_case = true)]
        direction: Direction,
    },
    /// Remove a folder and its rules; its sessions stay
    Remove {
        /// The folder's name or id
        folder: String,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::List => list(home),
        Command::Filing(command) => super::filing::run(home, command),
        Command::Add { name, color } => {
            let Some(name) = dialog::given_or_asked(home, name, "Folder name:", "")? else { return Ok(()) };
            Arrangement::change(home, |arrangement| arrangement.add_folder(&name, color).map(drop))
        }
        Command::Rename { folder, name } => {
            let folder = Arrangement::load(home)?.folder(&folder)?.clone();
            let Some(name) = dialog::given_or_asked(home, name, "New name:", &folder.name)? else {
                return Ok(());
            };
            Arrangement::change(home, |arrangement| arrangement.rename_folder(&folder.id, &name))
        }
        Command::Color { folder, color } => Arrangement::change(home, |arrangement| {
            arrangement.folder_mut(&folder).map(|folder| folder.color = color)
        }),
        Command::Move { folder, direction } => {
            Arrangement::change(home, |arrangement| arrangement.move_folder(&folder, direction))
        }
        Command::Remove { folder } => {
            Arrangement::change(home, |arrangement| arrangement.remove_folder(&folder))
        }
    }
}

fn list(home: &Home) -> Result<()> {
    if Arrangement::load(home)?.folders.is_empty() {
        return print("No folders. `burgee folder put ID NAME` makes one.\n");
    }
    let view = View::of(&client::refresh(home), clock::now());
    let widest = view.folders.iter().map(|folder| folder.name.width()).max().unwrap_or(0);
    for folder in &view.folders {
        let ruled = view.projects.iter().filter(|project| project.folder_id.as_ref() == Some(&folder.id));
        let ruled: Vec<_> = ruled.map(|project| project.name.as_str()).collect();
        let rules = if ruled.is_empty() { String::new() } else { format!(", by rule: {}", ruled.join(", ")) };
        let color =
            folder.color.to_possible_value().map(|color| color.get_name().to_owned()).unwrap_or_default();
        let (count, padding) = (folder.sessions.len(), " ".repeat(widest - folder.name.width()));
        let noun = if count == 1 { "session" } else { "sessions" };
        print(format!("{}{padding}  {color:6}  {count} {noun}{rules}\n", folder.name))?;
    }
    Ok(())
}
