//! `burgee usage`.

use std::io::Write;

use anyhow::Result;

use crate::fleet::Fleet;
use crate::render::Renderer;
use crate::store::Home;
use crate::system::clock;
use crate::usage::{self, Occasion};

#[derive(clap::Args)]
pub struct Args {
    /// Print the view's `usage` list
    #[arg(long)]
    json: bool,
    /// First ask koryph and, if `[usage] api` is on, the endpoint: at most once in five minutes
    #[arg(long)]
    refresh: bool,
    /// Fetch what is due and print nothing, for the watcher
    #[arg(long, hide = true)]
    due: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let asked_at = clock::now();
    if args.due {
        return usage::fetch(&Fleet::glance(home), Occasion::Timer);
    }
    let mut fleet = Fleet::fresh(home);
    if args.refresh {
        usage::fetch(&fleet, Occasion::Asked(asked_at))?;
        fleet = Fleet::fresh(home);
        for note in usage::not_asked(&fleet, asked_at) {
            _ = writeln!(std::io::stderr(), "burgee: {note}");
        }
    }
    let view = fleet.view();
    if args.json {
        // The list has no place for a broken config, which could be why it is empty.
        for problem in &view.problems {
            _ = writeln!(std::io::stderr(), "burgee: {}: {}", problem.source, problem.message);
        }
        return super::print(serde_json::to_string(&view.usage)? + "\n");
    }
    super::print(format_args!("{}\n", Renderer::new(home, &fleet.config).render("usage", &view).trim_end()))
}
