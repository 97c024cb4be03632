//! Acts on a row, on whichever machine it is.

use anyhow::{Result, ensure};

use super::{Caller, Outcome, close, jump, visit};
use crate::remote;
use crate::remote::wire::{Ask, Purpose};
use crate::session::{Event, Session, Signal, Via};
use crate::store::spool;
use crate::system::{Home, clock};
use crate::tools::tmux::focus;
use crate::view::{Row, Snapshot};

pub fn jump(caller: &Caller, row: &Row) -> Result<Outcome> {
    match &row.machine {
        Some(machine) => visit::go(caller, machine, Purpose::Jump(row.own_ref())),
        None => jump::to(caller, caller.snapshot.session_of(row)?),
    }
}

/// `box:ID` also reaches a conversation that only its agent there remembers.
pub fn resume(caller: &Caller, name: &str) -> Result<Outcome> {
    let elsewhere = match caller.snapshot.row(name) {
        Ok(row) => row.machine.clone().map(|machine| (machine, row.own_ref())),
        Err(_) => visit::split(&caller.snapshot, name).map(|(machine, rest)| (machine.into(), rest.into())),
    };
    match elsewhere {
        Some((machine, own)) => visit::go(caller, &machine, Purpose::Resume(own)),
        None => jump::resume_named(caller, name),
    }
}

pub fn close(caller: &Caller, row: &Row) -> Result<Outcome> {
    let snapshot @ Snapshot { home, config, .. } = &caller.snapshot;
    match &row.machine {
        Some(machine) => Ok(remote::ask(home, config, machine, &Ask::Close(row.own_ref()))?
            .said
            .map_or(Outcome::Done, Outcome::Say)),
        None => close::close(caller, snapshot.session_of(row)?),
    }
}

pub fn see(snapshot: &Snapshot, row: &Row) -> Result<()> {
    ensure!(!row.closed, "{} has ended", row.id);
    let Snapshot { home, config, .. } = snapshot;
    match &row.machine {
        Some(machine) => remote::ask(home, config, machine, &Ask::Seen(vec![row.own_ref()])).map(drop),
        None => focus::see(home, &snapshot.session_of(row)?.key),
    }
}

pub fn mark_unread(snapshot: &Snapshot, row: &Row) -> Result<()> {
    ensure!(row.seen || row.is_unseen(), "{} has no result to mark unread", row.label);
    let Snapshot { home, config, .. } = snapshot;
    match &row.machine {
        Some(machine) => remote::ask(home, config, machine, &Ask::Unread(row.own_ref())).map(drop),
        None => keep_unread(home, snapshot.session_of(row)?),
    }
}

/// A result that is marked unread in the pane in view stays so until the user has left that pane and come back.
pub fn keep_unread(home: &Home, session: &Session) -> Result<()> {
    let in_view = session.facts.pane.as_ref().is_some_and(|pane| focus::is_in_view(home, pane, None));
    spool::push(
        home,
        &[Event::new(session.key.clone(), clock::now(), Via::Other, vec![Signal::Unread { in_view }])],
    )
}

/// Every machine is asked at once, and one that fails holds up no other.
pub fn see_all(Snapshot { home, config, board, machines, .. }: &Snapshot) -> Result<()> {
    let mut unseen = board.sessions().iter().filter(|session| focus::is_unseen(session));
    unseen.try_for_each(|session| focus::see(home, &session.key))?;
    std::thread::scope(|scope| {
        let asked = machines.iter().filter_map(|report| {
            let refs: Vec<_> = report.rows.values().filter(|row| row.is_unseen()).map(Row::own_ref).collect();
            (!refs.is_empty())
                .then(|| scope.spawn(|| remote::ask(home, config, &report.name, &Ask::Seen(refs))))
        });
        asked.collect::<Vec<_>>().into_iter().filter_map(|it| it.join().ok()).try_for_each(|it| it.map(drop))
    })
}
