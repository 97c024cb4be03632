//! `burgee machine`, and the far end of a link.

mod add;
mod in_view;
mod link;
mod serve;

use anyhow::{Result, ensure};

use super::print;
use crate::config::{self, machines::Machine};
use crate::engine::client;
use crate::remote::report::Report;
use crate::render::format;
use crate::session::{State, seconds, text};
use crate::store::spool;
use crate::system::{Home, clock};
use crate::view::{Snapshot, View};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check the connection to a machine or container, set burgee up there, and list its sessions here
    Add(add::Args),
    /// Show each machine and the state of its link (the default command)
    List {
        /// Print the view's `machines`
        #[arg(long)]
        json: bool,
    },
    /// Stop listing a machine's sessions; nothing there is changed
    Remove { name: String },
}

impl Command {
    pub fn is_dry_run(&self) -> bool {
        matches!(self, Self::Add(args) if args.flags.dry_run)
    }
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::Add(args) => add::run(home, args),
        Command::List { json } => list(&client::refresh(home), json),
        Command::Remove { name } => {
            let name = text::flatten(&name);
            ensure!(
                config::remove_machine(home, &name)?,
                "there is no machine '{name}'; `burgee machine list` names them"
            );
            spool::poke(home);
            print(format!("Removed {name}.\n"))
        }
    }
}

pub fn link(home: &Home, once: bool) -> Result<()> {
    if once { serve::run(home) } else { link::stream(home) }
}

fn list(snapshot: &Snapshot, json: bool) -> Result<()> {
    let (machines, now) = (&snapshot.config.machines, clock::now());
    if json {
        return print(serde_json::to_string(&View::of(snapshot, now).machines)? + "\n");
    }
    if machines.is_empty() {
        return print("No machines. `burgee machine add HOST` adds one.\n");
    }
    let route = |machine: &Machine| match machine.command.is_empty() {
        true => text::redact(&format!("ssh {}", machine.ssh.as_ref().unwrap_or(&machine.name))),
        false => text::redact(&machine.command.join(" ")),
    };
    let width =
        |of: &dyn Fn(&Machine) -> String| machines.iter().map(|it| of(it).chars().count()).max().unwrap_or(0);
    let (names, routes) = (width(&|machine| machine.name.clone()), width(&route));
    machines.iter().try_for_each(|machine| {
        let report = snapshot.machines.iter().find(|report| report.name == machine.name);
        let state = report.map_or("not linked from here".into(), |report| in_words(report, seconds(now)));
        print(format!("{:names$}  {:routes$}  {state}\n", machine.name, route(machine)))
    })
}

fn in_words(report: &Report, now: i64) -> String {
    let age = format::duration(now - report.since, 1);
    let open = report.rows.values().filter(|row| row.state != State::Ended).count();
    match &report.error {
        Some(error) => format!("out of reach for {age}: {error}"),
        None if report.online => {
            format!("online for {age}, {open} session{}", if open == 1 { "" } else { "s" })
        }
        None => "connecting".into(),
    }
}
