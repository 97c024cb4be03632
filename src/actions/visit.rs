//! Going to a session on another machine, or starting one there. [`super::visitor`] is the other end.

use anyhow::{Context, Result};

use super::launch::Launch;
use super::start::{self, NewArgs};
use super::{Caller, Outcome, connections, terminals};
use crate::config::machines::Machine;
use crate::remote::wire::{Answer, Ask, Purpose, Visit};
use crate::remote::{self, route};
use crate::session::rows;
use crate::session::{Facts, Millis, SessionId};
use crate::store::arrangement::{Arrangement, Filing, project_id, same_name};
use crate::system::process;
use crate::view::Snapshot;

const MAX_TERMINALS: usize = 256;

/// `box:REST`, if `box` is a machine.
pub fn split<'a>(snapshot: &'a Snapshot, typed: &'a str) -> Option<(&'a str, &'a str)> {
    let (name, rest) = typed.split_once(':')?;
    Some((&remote::named(&snapshot.config, name).ok()?.name, rest))
}

/// The machine that `burgee new` is meant for, and what to call the project there. `None` for this one.
pub fn project_elsewhere(snapshot: &Snapshot, typed: &str, is_here: bool) -> Option<(String, String)> {
    let session = || snapshot.row(typed).ok().and_then(|row| Some((row.machine.clone()?, row.own_ref())));
    if let Some((machine, rest)) = split(snapshot, typed) {
        let is_label = rest.contains([':', '@', '/']) && !rest.starts_with(['/', '~', '.']);
        let rest = if rest.is_empty() { "~" } else { rest };
        return is_label.then(session).flatten().or(Some((machine.into(), rest.into())));
    }
    if is_here {
        return None;
    }
    let rows = snapshot.machines.iter().flat_map(|report| report.rows.values().map(move |row| (report, row)));
    let is_meant = |name: &String| same_name(name, typed) || project_id(name) == typed;
    let latest = rows
        .filter(|(_, row)| row.project.as_ref().is_some_and(is_meant))
        .max_by_key(|(report, row)| row.active_at + report.shift);
    latest.and_then(|(report, row)| Some((report.name.clone(), row.project.clone()?))).or_else(session)
}

pub fn go(caller: &Caller, machine: &str, purpose: Purpose) -> Result<Outcome> {
    let machine = remote::named(&caller.snapshot.config, machine)?;
    Visitor::new(caller, machine)?.go(purpose, |_| Ok(()))
}

/// Folders are this machine's, so the session is given an id here, and filed under that.
pub fn new(caller: &Caller, machine: &str, project: String, wanted: NewArgs) -> Result<Outcome> {
    let machine = remote::named(&caller.snapshot.config, machine)?;
    let NewArgs { folder, agent, account, .. } = wanted;
    let id = folder.as_ref().map(|_| start::random_uuid()).transpose()?;
    let mut is_filed = folder.is_none();
    let file = |answer: &Answer| {
        let agent = answer.agent.as_deref().and_then(SessionId::parse);
        let (Some(folder), Some(id), Some(agent)) = (&folder, &id, agent) else { return Ok(()) };
        is_filed = true;
        Arrangement::change(caller.home(), |arrangement| {
            let folder = arrangement.folder_or_new(folder)?.id.clone();
            arrangement.file(&rows::qualified(&format!("{agent}/{id}"), &machine.name), Filing::In(folder));
            Ok(())
        })
    };
    let purpose = Purpose::New { project, agent, account, id: id.clone() };
    Ok(match Visitor::new(caller, machine)?.go(purpose, file)? {
        Outcome::Done if !is_filed => {
            Outcome::Say("Its agent chooses its own id, so file it with `burgee folder put`.".into())
        }
        outcome => outcome,
    })
}

struct Visitor<'a> {
    caller: &'a Caller,
    machine: &'a Machine,
    /// Made here, since it goes into a command line.
    ticket: String,
    /// The place and age of each interactive connection to the machine.
    terminals: Vec<(Facts, Millis)>,
}

impl<'a> Visitor<'a> {
    fn new(caller: &'a Caller, machine: &'a Machine) -> Result<Self> {
        let places = connections::all(caller.home(), std::slice::from_ref(machine)).into_iter();
        let terminals =
            places.filter_map(|(_, place)| process::age(place.process?.pid).map(|age| (place, age)));
        Ok(Self {
            caller,
            machine,
            ticket: start::random_uuid()?,
            terminals: terminals.take(MAX_TERMINALS).collect(),
        })
    }

    fn go(self, purpose: Purpose, on_answer: impl FnOnce(&Answer) -> Result<()>) -> Result<Outcome> {
        let Self { caller, machine, ticket, terminals } = self;
        let Snapshot { home, config, .. } = &caller.snapshot;
        let ages = terminals.iter().map(|(_, age)| *age).collect();
        let visit = Visit { purpose, ticket: ticket.clone(), terminals: ages, here: caller.here };
        let answer = remote::ask(home, config, &machine.name, &Ask::Visit(visit))?;
        on_answer(&answer)?;
        if answer.needs_terminal {
            let line = route::burgee(machine, &["launch", &ticket], true);
            let args: Vec<_> = line.args.iter().map(String::as_str).collect();
            let mut launch = Launch::new(home, &line.program, &args, &home.user)?;
            launch
                .variables
                .extend(route::variables(home).into_iter().map(|(name, it)| (name.into(), Some(it))));
            return terminals::open(caller, &connections::launch_id(machine, &ticket), launch, None, 0)
                .with_context(|| format!("it is ready on {}, but cannot be shown", machine.name));
        }
        if let Some((place, _)) = answer.terminal.and_then(|index| terminals.get(index))
            && let Err(error) = terminals::show(caller, place, None)
        {
            let name = &machine.name;
            return Ok(Outcome::Say(format!(
                "Your terminal to {name} shows it, but cannot be raised: {error:#}."
            )));
        }
        Ok(answer.said.map_or(Outcome::Done, Outcome::Say))
    }
}
