//! `burgee status`, and `burgee` alone.

use std::io::IsTerminal;

use anyhow::Result;

use crate::render::Renderer;
use crate::snapshot::Snapshot;
use crate::store::Home;
use crate::system::clock;
use crate::view::View;
use crate::watcher;

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(clap::Args)]
pub struct Args {
    /// Print the view: everything that a template can use
    #[arg(long)]
    json: bool,
    /// Print again at each change; with --json, one line each time
    #[arg(long, short)]
    follow: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let on_screen = std::io::stdout().is_terminal();
    let print = |snapshot: &Snapshot, view: &View| {
        let renderer = Renderer::new(home, &snapshot.config);
        let view = renderer.with_problems(view.clone());
        let text = match args.json {
            true if on_screen && !args.follow => serde_json::to_string_pretty(&view)?,
            true => serde_json::to_string(&view)?,
            false if on_screen && args.follow => CLEAR_SCREEN.to_owned() + &renderer.render("status", &view),
            false => renderer.render("status", &view),
        };
        super::print(format_args!("{}\n", text.trim_end()))
    };
    if args.follow {
        return watcher::follow(home, print);
    }
    let snapshot = Snapshot::refresh(home);
    print(&snapshot, &View::of(&snapshot, clock::now()))
}
