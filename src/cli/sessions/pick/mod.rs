//! `burgee pick`: the sessions in fzf, which calls back into `burgee pick-step` for its list, preview and keys.

mod fzf;
mod list;
mod preview;

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use list::Item;

use crate::actions::{Caller, Outcome, anywhere, menu, popup};
use crate::answers;
use crate::cli::print;
use crate::saved::requests::Verdict;
use crate::session::{State, text};
use crate::snapshot::Snapshot;
use crate::store::Home;
use crate::system::clock;
use crate::view::{self, Row, lookup};

#[derive(clap::Args)]
pub struct Args {
    /// What to filter on at first
    query: Option<String>,
    /// The tmux client to move, and to show any message in
    #[arg(long)]
    pub client: Option<String>,
}

#[derive(clap::Args)]
pub struct StepArgs {
    step: Step,
    /// The first field of the line under the cursor
    item: Option<String>,
    /// Where this picker keeps its order and its place in the preview
    #[arg(long)]
    dir: PathBuf,
    #[arg(long)]
    client: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Step {
    List,
    Preview,
    PageDown,
    PageUp,
    Allow,
    Deny,
    Seen,
    Resume,
}

pub fn run(home: &Home, Args { query, client }: &Args) -> Result<Outcome> {
    let caller = || Caller { client: client.clone(), ..Caller::new(home) };
    let in_tmux = std::env::var_os("TMUX").is_some();
    let program = match fzf::find(home) {
        Ok(program) => program,
        Err(_) if in_tmux => return menu::show(&caller(), 0),
        Err(error) => return Err(error),
    };
    // A key binding has no terminal of its own.
    if !std::io::stdin().is_terminal() {
        ensure!(in_tmux, "the picker needs a terminal; `burgee status --json` is for scripts");
        let caller = caller();
        return popup::pick(&caller, query.as_deref()).or_else(|_| menu::show(&caller, 0));
    }
    let dir =
        tempfile::Builder::new().prefix("burgee-pick").tempdir().context("cannot make a scratch folder")?;
    let lines = list::first(home, dir.path())?;
    let chosen = fzf::run(home, &program, dir.path(), &lines, query.as_deref(), client.as_deref())?;
    let Some(item) = chosen else { return Ok(Outcome::Done) };
    let caller = caller();
    let row = caller.snapshot.row(&Item::parse(&item).r#ref)?;
    if row.state == State::Ended {
        anywhere::resume(&caller, &row.r#ref)
    } else {
        anywhere::jump(&caller, &row)
    }
}

pub fn step(home: &Home, args: StepArgs) -> Result<()> {
    let item = args.item.as_deref().filter(|item| !item.is_empty()).map(Item::parse);
    match (args.step, item) {
        (Step::List, _) => print(list::next(home, &args.dir)?),
        (_, None) => Ok(()),
        (Step::Preview, Some(item)) => print(preview::draw(home, &args.dir, &item)?),
        (Step::PageDown | Step::PageUp, _) => preview::turn_page(&args.dir, args.step == Step::PageDown),
        (_, Some(item)) => {
            let outcome = act(home, &args, &item).unwrap_or_else(|error| format!("{error:#}"));
            print(format!(" {} \n", text::flatten(&outcome)))
        }
    }
}

/// Does what a key asks, and says how it went.
fn act(home: &Home, args: &StepArgs, item: &Item) -> Result<String> {
    let caller = Caller { client: args.client.clone(), ..Caller::new(home) };
    let rows = view::all_rows(&caller.snapshot, clock::now());
    let row = lookup::find(&rows, &item.r#ref)?;
    let label = &row.label;
    match args.step {
        Step::Seen => {
            ensure!(row.is_unseen(), "{label} has no result to mark seen");
            anywhere::see(&caller.snapshot, row)?;
            Ok(format!("Marked {label} seen"))
        }
        Step::Resume => {
            ensure!(row.state == State::Ended, "{label} is open; Enter goes there");
            match anywhere::resume(&caller, &row.r#ref)? {
                Outcome::Done => Ok(format!("Resumed {label}")),
                Outcome::Say(message) => Ok(message),
                Outcome::Become(_) => bail!("{label} needs this terminal; Enter resumes it here"),
            }
        }
        Step::Allow => {
            let request = request(&caller.snapshot, row, item)?;
            preview::ensure_read(&args.dir, request)?;
            Ok(format!("Allowed {label}: {}", answers::answer(&caller.snapshot, request, Verdict::Allow)?))
        }
        _ => {
            let request = request(&caller.snapshot, row, item)?;
            Ok(format!("Denied {label}: {}", answers::answer(&caller.snapshot, request, Verdict::Deny)?))
        }
    }
}

/// The request that the line was drawn for, which may no longer be the row's.
fn request<'a>(snapshot: &Snapshot, row: &Row, item: &'a Item) -> Result<&'a str> {
    let Row { label, state, .. } = row;
    match &item.request {
        Some(request) => Ok(request),
        None if *state != State::Permission => bail!("{label} is not asking for permission"),
        None if !snapshot.config.answers.enabled => bail!(answers::OFF),
        None => bail!("only its terminal can answer {label}; Enter goes there"),
    }
}
