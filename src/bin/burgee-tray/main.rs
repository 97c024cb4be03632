//! The tray item, in a program of its own so that a hook loads no D-Bus. `burgee tray` tells it what to show.

#[cfg(not(target_os = "macos"))]
mod badge;
#[cfg(not(target_os = "macos"))]
mod item;
#[cfg(not(target_os = "macos"))]
#[path = "../../tools/tray/protocol.rs"]
mod protocol;

use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(not(target_os = "macos"))]
    if !std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        return item::show().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    eprintln!("burgee-tray {}: on Linux, `burgee tray` runs this", env!("CARGO_PKG_VERSION"));
    ExitCode::FAILURE
}
