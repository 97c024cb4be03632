//! `burgee show`: one session, whole.

use std::io::IsTerminal;

use anyhow::Result;

use crate::cli::print;
use crate::engine::client;
use crate::render::Renderer;
use crate::render::fold::fold;
use crate::system::{Home, clock};
use crate::view::{self, Row, View, lookup};

#[derive(clap::Args)]
pub struct Args {
    /// A session's label or id, or its project, branch, worktree or a word of its title
    name: String,
    /// Print its row of the view
    #[arg(long)]
    json: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let (snapshot, now) = (client::refresh(home), clock::now());
    let rows = view::all_rows(&snapshot, now);
    let row = lookup::find(&rows, &args.name)?;
    let text = match args.json {
        true if std::io::stdout().is_terminal() => serde_json::to_string_pretty(row)?,
        true => serde_json::to_string(row)?,
        false => lines(&Renderer::new(home, &snapshot.config), &View::of(&snapshot, now), row).join("\n"),
    };
    print(text + "\n")
}

/// Folded to the renderer's width, if it has one.
pub fn lines(renderer: &Renderer, view: &View, row: &Row) -> Vec<String> {
    let text = renderer.render("status-show", &view.with_sessions(vec![row.clone()]));
    text.trim_end()
        .lines()
        .flat_map(|line| fold(line, renderer.screen.columns.unwrap_or(usize::MAX)))
        .collect()
}
