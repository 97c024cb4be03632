//! `burgee usage`.

use std::io::Write;

use anyhow::Result;

use crate::actions::dialog;
use crate::engine::client;
use crate::render::Renderer;
use crate::system::{Home, clock};
use crate::view::View;
use crate::watcher::usage::{self, Trigger};

#[derive(clap::Args)]
pub struct Args {
    /// Print the view's `usage` list
    #[arg(long)]
    json: bool,
    /// First fetch new figures, from the endpoint if `[usage] api` is on: at most once in five minutes
    #[arg(long)]
    refresh: bool,
    /// Fetch what is due and print nothing, for the watcher
    #[arg(long, hide = true)]
    due: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let asked_at = clock::now();
    if args.due {
        return usage::fetch(&client::cached(home), Trigger::Timer);
    }
    let mut snapshot = client::refresh(home);
    if args.refresh {
        usage::fetch(&snapshot, Trigger::Asked(asked_at))?;
        snapshot = client::refresh(home);
        for note in usage::not_asked(&snapshot, asked_at) {
            _ = writeln!(std::io::stderr(), "burgee: {note}");
            dialog::tell_menu_user(home, &note);
        }
    }
    let view = View::of(&snapshot, clock::now());
    if let Some(error) = view.usage.iter().find_map(|usage| usage.error.as_ref()).filter(|_| args.refresh) {
        dialog::tell_failure(home, &anyhow::anyhow!("cannot refresh usage: {error}"));
    }
    if args.json {
        // The list has no place for a broken config, which could be why it is empty.
        for problem in &view.problems {
            _ = writeln!(std::io::stderr(), "burgee: {}: {}", problem.source, problem.message);
        }
        return super::print(serde_json::to_string(&view.usage)? + "\n");
    }
    super::print(format_args!(
        "{}\n",
        Renderer::new(home, &snapshot.config).render("usage", &view).trim_end()
    ))
}
