//! Going to sessions, and starting them.

use anyhow::Result;

use super::{pick, show};
use crate::actions::projects::Project;
use crate::actions::{Caller, Outcome, anywhere, launch, menu, restore, round, start, visit};
use crate::store::arrangement::Arrangement;
use crate::system::{Document, Home};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Go to a session; with no id, to the longest wait, and again to the next
    Jump {
        /// A session's id, or the start of it
        id: Option<String>,
        #[command(flatten)]
        from: FromTmux,
    },
    /// Choose a session in a live list, with a preview
    Pick(pick::Args),
    #[command(hide = true)]
    PickStep(pick::StepArgs),
    /// Print one session whole: its reply, its plan, and what it asks to do
    Show(show::Args),
    /// Show all sessions in a tmux menu
    Menu {
        #[command(flatten)]
        from: FromTmux,
        #[arg(long, hide = true, default_value_t = 0)]
        skip: usize,
    },
    /// Reopen a conversation, or go to it if it is open
    Resume {
        /// A session's name, or the id of any conversation that its agent keeps
        #[arg(required_unless_present = "all")]
        id: Option<String>,
        /// Bring back every session that a crash or a reboot took
        #[arg(long, conflicts_with_all = ["id", "here"])]
        all: bool,
        /// Run it in this terminal
        #[arg(long)]
        here: bool,
        #[command(flatten)]
        from: FromTmux,
    },
    /// Start a session in a project
    New {
        /// A project's name, a directory, or the id of a session in it; `box:PROJECT` for another machine's
        #[arg(default_value = ".")]
        project: String,
        #[command(flatten)]
        wanted: start::NewArgs,
        /// Run it in this terminal
        #[arg(long)]
        here: bool,
    },

    #[command(hide = true)]
    Launch { launch_id: String },
}

#[derive(clap::Args)]
pub struct FromTmux {
    /// The tmux client to move, and to show any message in
    #[arg(long)]
    client: Option<String>,
}

pub fn run(home: &Home, mut command: Command) -> Result<()> {
    let client = match &mut command {
        Command::Jump { from, .. } | Command::Menu { from, .. } | Command::Resume { from, .. } => {
            from.client.take()
        }
        Command::Pick(args) => args.client.clone(),
        _ => None,
    };
    super::conclude(home, client.as_deref(), act(home, command, client.clone()))
}

fn act(home: &Home, command: Command, client: Option<String>) -> Result<Outcome> {
    let caller = |here| Caller { client: client.clone(), here, ..Caller::new(home) };
    match command {
        Command::Jump { id: Some(id), .. } => {
            let caller = caller(false);
            anywhere::jump(&caller, &caller.snapshot.row(&id)?)
        }
        Command::Jump { id: None, .. } => round::next(&caller(false)),
        Command::Pick(args) => pick::run(home, &args),
        Command::PickStep(args) => pick::step(home, args).map(|()| Outcome::Done),
        Command::Show(args) => show::run(home, args).map(|()| Outcome::Done),
        Command::Menu { skip, .. } => menu::show(&caller(false), skip),
        Command::Resume { id: Some(id), here, .. } => anywhere::resume(&caller(here), &id),
        Command::Resume { id: None, .. } => restore::all(&caller(false)),
        Command::New { project, wanted, here } => {
            let caller = caller(here);
            let found = Project::find(&caller.snapshot, &Arrangement::load(home)?, &project);
            let is_here = found.as_ref().is_ok_and(|project| project.dir.is_some());
            match visit::project_elsewhere(&caller.snapshot, &project, is_here) {
                Some((machine, project)) => visit::new(&caller, &machine, project, wanted),
                None => start::new(&caller, &found?, &wanted),
            }
        }

        Command::Launch { launch_id } => launch::take(home, &launch_id),
    }
}
