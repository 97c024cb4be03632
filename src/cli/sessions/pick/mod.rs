//! `burgee pick`: the sessions in fzf, which calls back into `burgee pick-step` for its list, preview and keys.

mod fzf;
mod list;
mod preview;

use std::fs;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use list::Item;

use crate::actions::answers;
use crate::actions::{Caller, Outcome, anywhere, menu, popup};
use crate::cli::answers::{self as commands, Command};
use crate::cli::{CLEAR_SCREEN, print};
use crate::session::{State, Verdict, text};
use crate::system::{Home, clock};
use crate::view::{self, Row, Snapshot, lookup};

const OUTCOME: &str = "outcome";

#[derive(clap::Args)]
pub struct Args {
    /// What to filter on at first
    query: Option<String>,
    /// The tmux client to move, and to show any message in
    #[arg(long)]
    pub client: Option<String>,
    /// A click on tmux's counts: if just one session needs you, go there instead
    #[arg(long, hide = true)]
    click: bool,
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
    Always,
    Deny,
    /// Asks for an answer, a reason or a reply, with the terminal to itself.
    Type,
    /// Says how that went.
    Typed,
    Seen,
    Resume,
}

pub fn run(home: &Home, Args { query, client, click }: &Args) -> Result<Outcome> {
    let caller = || Caller { client: client.clone(), ..Caller::new(home) };
    if *click {
        let caller = caller();
        let rows = view::View::of(&caller.snapshot, clock::now()).sessions;
        if let [only] = rows.iter().filter(|row| row.needs_you).collect::<Vec<_>>()[..] {
            return anywhere::jump(&caller, only);
        }
    }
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
        (Step::Typed, _) => print(fs::read_to_string(args.dir.join(OUTCOME)).unwrap_or_default()),
        (Step::Preview, Some(item)) => print(preview::draw(home, &args.dir, &item)?),
        (Step::PageDown | Step::PageUp, _) => preview::turn_page(&args.dir, args.step == Step::PageDown),
        (_, Some(item)) => {
            let outcome = act(home, &args, &item).unwrap_or_else(|error| format!("{error:#}"));
            let line = format!(" {} \n", text::flatten(&outcome));
            if args.step == Step::Type { Ok(fs::write(args.dir.join(OUTCOME), line)?) } else { print(line) }
        }
    }
}

/// Does what a key asks, and says how it went.
fn act(home: &Home, args: &StepArgs, item: &Item) -> Result<String> {
    let caller = Caller { client: args.client.clone(), ..Caller::new(home) };
    let rows = view::all_rows(&caller.snapshot, clock::now());
    let row = lookup::find(&rows, &item.r#ref)?;
    let label = &row.label;
    let answer = |command| {
        let outcome = commands::act(home, command)?.unwrap_or("Nothing was sent".into());
        let is_named = item.request.is_none();
        Ok(if is_named { outcome } else { outcome.replacen(':', &format!(" {label}:"), 1) })
    };
    match args.step {
        Step::Seen if row.seen => {
            anywhere::mark_unread(&caller.snapshot, row)?;
            Ok(format!("Marked {label} unread"))
        }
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
        Step::Type => {
            let request = || request(&caller.snapshot, row, item);
            let command = match row.state {
                State::Question => Command::Answer { request: request()?, choices: Vec::new() },
                State::Permission => Command::Deny { request: request()?, message: Some(None) },
                _ => Command::Reply { session: row.r#ref.clone(), text: Vec::new() },
            };
            let page = preview::whole(&caller.snapshot, row).join("\n");
            write!(std::io::stderr(), "{CLEAR_SCREEN}{page}\n\nAn empty line goes back.\n")?;
            answer(command)
        }
        Step::Allow | Step::Always => {
            let (request, always) = (request(&caller.snapshot, row, item)?, args.step == Step::Always);
            ensure!(row.state != State::Question, "{label} asks a question; Ctrl-T answers it");
            if let Some(offered) = &row.request {
                offered
                    .check(if always { &Verdict::Always } else { &Verdict::Allow })
                    .map_err(anyhow::Error::msg)?;
            }
            preview::ensure_read(&args.dir, &request, always)?;
            answer(Command::Allow { request, always })
        }
        _ => answer(Command::Deny { request: request(&caller.snapshot, row, item)?, message: None }),
    }
}

/// The request that the line was drawn for, which may no longer be the row's.
fn request(snapshot: &Snapshot, row: &Row, item: &Item) -> Result<String> {
    let Row { label, state, .. } = row;
    match &item.request {
        Some(request) => Ok(request.clone()),
        None if !matches!(state, State::Permission | State::Question) => {
            bail!("{label} is not asking for anything")
        }
        None if !snapshot.config.answers.enabled => bail!(answers::OFF),
        None => bail!("only its terminal can answer {label}; Enter goes there"),
    }
}
