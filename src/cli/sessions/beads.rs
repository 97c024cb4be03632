//! The dispatcher's commands.

use anyhow::Result;

use crate::actions::{Caller, beads, dialog, launch};
use crate::system::Home;

#[derive(clap::Subcommand)]
pub enum Command {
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
    /// Open a shell in a bead's worktree
    Worktree {
        /// The bead's id, or the start of it
        id: String,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let caller = &Caller {
        here: matches!(command, Command::Tail { .. } | Command::Worktree { .. }) && launch::at_a_terminal(),
        ..Caller::new(home)
    };
    let find = |id: &str| caller.snapshot.find(id);
    let outcome = match command {
        Command::Nudge { id, text } => {
            let given = (!text.is_empty()).then(|| text.join(" "));
            beads::nudge(caller, find(&id)?, || {
                dialog::given_or_asked(home, given, "Note for the agent:", "")
            })
        }
        Command::Tail { id } => beads::tail(caller, find(&id)?),
        Command::Stop { id } => beads::stop(caller, find(&id)?),
        Command::Worktree { id } => beads::worktree(caller, find(&id)?),
    };
    super::conclude(home, None, outcome)
}
