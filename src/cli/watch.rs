//! `burgee watch`.

use anyhow::Result;

use crate::system::{Home, descriptors};
use crate::{install, watcher};

#[derive(clap::Args)]
pub struct Args {
    /// Stop the running watcher
    #[arg(long)]
    stop: bool,
    /// Leave the terminal's session, as a watcher started on demand does
    #[arg(long, hide = true)]
    detach: bool,
    /// Stand in for a watcher that does not answer, and replace it if it stays silent
    #[arg(long, hide = true)]
    rescue: bool,
    /// The same, but never replace it
    #[arg(long, hide = true)]
    stand_in: bool,
    /// Correct the outputs of a watcher that was killed
    #[arg(long, hide = true)]
    after_crash: bool,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    if args.stop {
        let stopped = watcher::stop(home)?;
        return super::print(if stopped { "The watcher has stopped.\n" } else { "No watcher is running.\n" });
    }
    if args.after_crash {
        return watcher::rescue::after_crash(home);
    }
    let detached = args.detach || args.rescue || args.stand_in;
    if detached {
        descriptors::leave_starter();
        _ = rustix::process::setsid();
        // Its folder would otherwise stay busy, and could not be unmounted.
        _ = std::env::set_current_dir("/");
    }
    if (args.rescue || args.stand_in) && !watcher::rescue::run(home, args.rescue)? {
        return Ok(());
    }
    // A hung tmux server must not hold up the start.
    let own_home = home.clone();
    std::thread::spawn(move || install::tmux::migrate_running(&own_home));
    if matches!(watcher::run(home, detached)?, watcher::Ending::Superfluous) {
        super::print("A watcher is running already; `burgee watch --stop` stops it.\n")?;
    }
    Ok(())
}
