//! `burgee watch`.

use anyhow::Result;

use crate::store::Home;
use crate::watcher;

#[derive(clap::Args)]
pub struct Args {
    /// Stop the running watcher
    #[arg(long)]
    stop: bool,
    /// Leave the terminal's session, as a watcher started on demand does
    #[arg(long, hide = true)]
    detach: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    if args.stop {
        let stopped = watcher::stop(home)?;
        return super::print(if stopped { "The watcher has stopped.\n" } else { "No watcher is running.\n" });
    }
    if args.detach {
        _ = rustix::process::setsid();
        // Its folder would otherwise stay busy, and could not be unmounted.
        _ = std::env::set_current_dir("/");
    }
    if !watcher::run(home)? {
        super::print("A watcher is running already; `burgee watch --stop` stops it.\n")?;
    }
    Ok(())
}
