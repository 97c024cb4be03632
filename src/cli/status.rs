//! `burgee status`, and `burgee` alone.

use std::io::IsTerminal;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;

use crate::cli::CLEAR_SCREEN;
use crate::engine::client;
use crate::render::Renderer;
use crate::system::{Home, clock};
use crate::view::{self, Snapshot, View};
use crate::watcher;

#[derive(clap::Args)]
pub struct Args {
    /// Print the view: everything that a template can use
    #[arg(long)]
    json: bool,
    /// Print again at each change; with --json, one line each time
    #[arg(long, short)]
    follow: bool,
    /// List the closed conversations that `burgee resume` can reopen
    #[arg(long)]
    closed: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let on_screen = std::io::stdout().is_terminal();
    let print = |snapshot: &Snapshot, view: &View| {
        let renderer = Renderer::new(home, &snapshot.config).remembering();
        let (template, view) = match args.closed {
            true => ("status-closed", view.with_sessions(view::resumable(snapshot, clock::now()))),
            false => ("status", view.clone()),
        };
        let view = renderer.with_problems(view);
        let text = match args.json {
            true if on_screen && !args.follow => serde_json::to_string_pretty(&view)?,
            true => serde_json::to_string(&view)?,
            false if on_screen && args.follow => CLEAR_SCREEN.to_owned() + &renderer.render(template, &view),
            false => renderer.render(template, &view),
        };
        super::print(format_args!("{}\n", text.trim_end()))
    };
    if args.follow {
        exit_when_unread();
        return watcher::follow(home, print);
    }
    let snapshot = client::refresh(home);
    print(&snapshot, &View::of(&snapshot, clock::now()))
}

/// A closed pipe would otherwise be noticed only at the next change.
fn exit_when_unread() {
    std::thread::spawn(|| {
        let stdout = std::io::stdout();
        let mut pipe = [PollFd::new(&stdout, PollFlags::HUP)];
        let is_closed = |flags: PollFlags| flags.intersects(PollFlags::ERR | PollFlags::HUP);
        if retry_on_intr(|| poll(&mut pipe, None)).is_ok() && is_closed(pipe[0].revents()) {
            std::process::exit(0);
        }
    });
}
