//! Going to sessions, starting them and ending them.

use std::os::unix::process::CommandExt;

use anyhow::{Context, Result, ensure};

use crate::actions::projects::Project;
use crate::actions::{Caller, Outcome, beads, close, dialog, jump, launch, menu, start};
use crate::cli::print;
use crate::saved::arrangement::Arrangement;
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::store::{Document, Home};
use crate::tools::tmux::focus;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Control to a session; with no id, to the longest wait, and again to the next
    Jump {
        /// A session's id, or the start of it
        id: Option<String>,
        #[command(flatten)]
        from: FromTmux,
    },
    /// Show all sessions in a tmux menu
    Menu {
        #[command(flatten)]
        from: FromTmux,
        #[arg(long, hide = true, default_value_t = 0)]
        skip: usize,
    },
    /// Reopen a conversation, or go to it if it is open
    Resume {
        /// A session's id, or the start of it
        id: String,
        /// Run it in this terminal
        #[arg(long)]
        here: bool,
        #[command(flatten)]
        from: FromTmux,
    },
    /// Start a session in a project
    New {
        /// A project's name, a directory, or the id of a session in it
        #[arg(default_value = ".")]
        project: String,
        #[command(flatten)]
        wanted: start::NewArgs,
        /// Run it in this terminal
        #[arg(long)]
        here: bool,
    },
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
    /// End a session's agent gracefully
    Close {
        /// A session's id, or the start of it
        id: String,
    },
    /// Send a note to a koryph bead
    Nudge {
        /// The bead's id, or the start of it
        id: String,
        /// The note; asked for if left out
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        text: Vec<String>,
    },
    /// Follow a koryph bead's output
    Tail {
        /// The bead's id, or the start of it
        id: String,
    },
    /// Have koryph stop a bead gracefully
    Stop {
        /// The bead's id, or the start of it
        id: String,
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
        _ => None,
    };
    // tmux would cover the user's pane with anything printed, and with any failure.
    let told = |message: &str| {
        client.as_ref().is_some_and(|client| dialog::tell_client(home, client, message).is_ok())
    };
    match act(home, command, client.clone()) {
        Ok(Outcome::Done) => Ok(()),
        Ok(Outcome::Say(message)) if told(&message) => Ok(()),
        Ok(Outcome::Say(message)) => {
            dialog::tell_menu_user(home, &message);
            print(format!("{message}\n"))
        }
        Ok(Outcome::Become(mut program)) => {
            Err(program.exec()).with_context(|| format!("cannot start {}", program.get_program().display()))
        }
        Err(error) if told(&format!("burgee: {error:#}")) => Ok(()),
        Err(error) => Err(error),
    }
}

fn act(home: &Home, command: Command, client: Option<String>) -> Result<Outcome> {
    let caller = |here| Caller { client: client.clone(), here, ..Caller::new(home) };
    let on = |id: &str, here, action: &dyn Fn(&Caller, &Session) -> Result<Outcome>| {
        let caller = caller(here);
        action(&caller, caller.snapshot.find(id)?)
    };
    match command {
        Command::Jump { id: Some(id), .. } => on(&id, false, &jump::to),
        Command::Jump { id: None, .. } => jump::next(&caller(false)),
        Command::Menu { skip, .. } => menu::show(&caller(false), skip),
        Command::Resume { id, here, .. } => on(&id, here, &start::resume),
        Command::New { project, wanted, here } => {
            let caller = caller(here);
            start::new(
                &caller,
                &Project::find(&caller.snapshot, &Arrangement::load(home)?, &project)?,
                &wanted,
            )
        }
        Command::Seen { id, in_view, .. } => seen(home, id, in_view).map(|()| Outcome::Done),
        Command::Close { id } => on(&id, false, &close::close),
        Command::Nudge { id, text } => on(&id, false, &|caller, session| {
            let given = (!text.is_empty()).then(|| text.join(" "));
            beads::nudge(caller, session, || dialog::given_or_asked(home, given, "Note for the agent:", ""))
        }),
        Command::Tail { id } => on(&id, launch::at_a_terminal(), &beads::tail),
        Command::Stop { id } => on(&id, false, &beads::stop),
        Command::Launch { launch_id } => launch::take(home, &launch_id),
    }
}

fn seen(home: &Home, id: Option<String>, in_view: bool) -> Result<()> {
    if in_view {
        let snapshot = Snapshot::load_cached(home);
        let unseen = focus::unseen_in_panes(&snapshot.board)
            .map(|(session, pane)| (session.key.clone(), pane.clone()));
        return focus::see_those_in_view(home, unseen.collect());
    }
    let snapshot = Caller::new(home).snapshot;
    let Some(id) = id else {
        return snapshot
            .board
            .live()
            .filter(|session| focus::is_unseen(session))
            .try_for_each(|session| focus::see(home, &session.key));
    };
    let session = snapshot.find(&id)?;
    ensure!(session.is_live(), "{} has ended", session.key.id);
    focus::see(home, &session.key)
}
