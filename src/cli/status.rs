//! `burgee status`, and `burgee` alone.

use std::io::IsTerminal;

use anyhow::Result;

use crate::fleet::Fleet;
use crate::render::Renderer;
use crate::store::Home;
use crate::view::View;
use crate::watcher;

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(clap::Args, Default)]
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
    let text = |fleet: &Fleet, view: &View| {
        anyhow::Ok(match (args.json, args.follow) {
            (true, false) if on_screen => serde_json::to_string_pretty(view)?,
            (true, _) => serde_json::to_string(view)?,
            (false, follow) => {
                let table = Renderer::new(home, &fleet.config).render("status", view);
                format!("{}{}", if follow && on_screen { CLEAR_SCREEN } else { "" }, table.trim_end())
            }
        })
    };
    let print = |fleet: &Fleet, view: &View| super::print(text(fleet, view)? + "\n");
    if args.follow {
        return watcher::follow(home, print);
    }
    let fleet = Fleet::fresh(home);
    print(&fleet, &fleet.view())
}
