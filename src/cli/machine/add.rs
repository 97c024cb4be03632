//! `burgee machine add`.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use crate::cli::setup::dialog::{Dialog, Flags, say};
use crate::config::machines::{MAX_MACHINES, Machine};
use crate::config::{self, Config};
use crate::engine::client;
use crate::install::copy;
use crate::remote::failure::Failure;
use crate::remote::wire::{About, Ask};
use crate::remote::{self, route, ssh_agent};
use crate::session::text;
use crate::store::spool;
use crate::system::Home;
use crate::tools::{program, shell};

const CONNECTS_WITHIN: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// What to call it. With nothing more, also what to give ssh: `box` or `dev@box`
    name: String,
    /// What to give ssh, if that is not its name
    #[arg(long, value_name = "DESTINATION", allow_hyphen_values = true, conflicts_with = "command")]
    ssh: Option<String>,
    #[command(flatten)]
    pub flags: Flags,
    /// In place of ssh, a command that runs a program there: `-- docker exec -i dev`
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(home: &Home, args: Args) -> Result<()> {
    let (config, mut dialog) = (Config::peek(home), Dialog::new(args.flags));
    let machine = described(&config, args)?;
    let name = &machine.name;
    if !dialog.flags.dry_run {
        ssh_agent::remember(home);
        shell::remember(home, true);
    }
    let about = match look(home, &machine) {
        Err(Failure::Missing(platform)) => bring(home, &machine, &platform, "has no burgee", &mut dialog)?,
        Err(Failure::Outdated) => {
            let printed = program::output(&mut route::platform(&machine).command(home)?, CONNECTS_WITHIN)?;
            let platform = printed.lines().last().and_then(|line| text::sanitize(line, text::NAME));
            bring(home, &machine, &platform.unwrap_or_default(), "has an older burgee", &mut dialog)?
        }
        Err(failure) => {
            // Doctor tries again only for machines that have been added.
            let failure = failure.to_string().replace("`burgee doctor`", "`burgee machine add` again");
            bail!("cannot reach {name}, so it was not added: {failure}")
        }
        Ok(about) => Some(about),
    };
    if let Some(about) = &about {
        ensure!(
            about.identity != remote::identity(home),
            "{name} is this machine, whose sessions are listed already"
        );
        say(format!(
            "{name} answers, with burgee {}.",
            text::sanitize(&about.version, 20).unwrap_or_default()
        ));
    }
    if dialog.flags.dry_run {
        say("This was a dry run: nothing was changed.");
        return Ok(());
    }
    if !config.machines.contains(&machine) {
        config::set_machine(home, &machine)?;
    }
    spool::poke(home);
    client::reconnect(home);
    client::ensure_running(home);
    say(format!("Added {name}: its sessions are listed as {name}:PROJECT."));

    let is_installed = about.is_some_and(|about| about.is_installed);
    let question = format!("Run `burgee install` on {name}, to connect its agents?");
    // With nobody to ask, the machine is added all the same.
    if !is_installed && dialog.agrees(&question).unwrap_or(false) {
        install(home, &machine, dialog.flags)?;
    } else if !is_installed {
        say(format!(
            "Until `burgee install` has run on {name}, it reports less, and nothing can be answered."
        ));
    }
    Ok(())
}

/// With no route given, a machine that is known keeps its own.
fn described(config: &Config, Args { name, ssh, command, .. }: Args) -> Result<Machine> {
    let is_destination = ssh.is_none() && command.is_empty();
    let machine = match remote::named(config, &name) {
        Ok(known) if is_destination => known.clone(),
        _ if is_destination && route::host(&name) != name => {
            Machine { name: route::host(&name).into(), ssh: Some(name), command }
        }
        _ if is_destination => Machine { ssh: Some(name.clone()), name, command },
        _ => Machine { name, ssh, command },
    };
    if let Some(mistake) = machine.mistake() {
        bail!(
            "the machine '{}' {mistake}, as in `burgee machine add NAME --ssh HOST`",
            text::flatten(&machine.name)
        );
    }
    let others = config.machines.iter().filter(|known| !known.is_named(&machine.name)).count();
    ensure!(others < MAX_MACHINES, "there can be {MAX_MACHINES} machines; remove one first");
    Ok(machine)
}

fn look(home: &Home, machine: &Machine) -> Result<About, Failure> {
    remote::exchange(home, machine, &Ask::About).map(|frame| frame.about.unwrap_or_default())
}

/// Copies both programs there. `None` in a dry run.
fn bring(
    home: &Home,
    machine: &Machine,
    platform: &str,
    lack: &str,
    dialog: &mut Dialog,
) -> Result<Option<About>> {
    let name = &machine.name;
    let by_hand = |why: &str| {
        anyhow!(
            "{name} {lack}, and {why}. Run this there, then add it again:\n  cargo install --locked --git {} burgee",
            env!("CARGO_PKG_REPOSITORY")
        )
    };
    if !is_this_platform(platform) {
        return Err(by_hand(&format!("this one is not built for {platform}")));
    }
    if dialog.flags.dry_run {
        say(format!("{name} {lack}, and this one could be copied to ~/.local/bin there."));
        return Ok(None);
    }
    if !dialog.agrees(&format!("{name} {lack}. Copy this one to ~/.local/bin there?"))? {
        return Err(by_hand("none was copied"));
    }
    let own = std::env::current_exe().context("cannot find burgee's own path")?;
    for program in copy::PROGRAMS.into_iter().rev().filter(|program| *program != crate::tools::tray::HELPER) {
        let path = if program == "burgee" { own.clone() } else { own.with_file_name(program) };
        let Ok(file) = File::open(path) else { continue };
        let mut receiver = route::receiver(machine, program).command(home)?;
        // A slow link takes what it takes, and the user is here to stop it.
        if !receiver.stdin(file).stdout(Stdio::null()).status()?.success() {
            return Err(by_hand("this one cannot be stored or does not run there"));
        }
    }
    say(format!("Copied burgee to ~/.local/bin on {name}."));
    look(home, machine).map(Some).map_err(|failure| by_hand(&format!("the copy does not answer: {failure}")))
}

/// Takes what `uname -sm` prints.
fn is_this_platform(platform: &str) -> bool {
    platform.to_lowercase().replace("darwin", "macos").replace("arm64", "aarch64") == format!("{OS} {ARCH}")
}

/// It asks its own questions where there is a terminal to answer them in.
fn install(home: &Home, machine: &Machine, flags: Flags) -> Result<()> {
    let asks = !flags.yes && io::stdin().is_terminal();
    let args: &[&str] = if asks { &["install"] } else { &["install", "--yes"] };
    let mut command = route::burgee_with_users_path(machine, args, asks).command(home)?;
    let status = command.stdin(if asks { Stdio::inherit() } else { Stdio::null() }).status()?;
    ensure!(status.success(), "`burgee install` failed on {}; run it there", machine.name);
    Ok(())
}
