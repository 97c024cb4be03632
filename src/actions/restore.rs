//! `burgee resume --all`: brings back what a crash or a reboot took.

use std::path::Path;

use anyhow::{Result, ensure};

use super::caller::{Caller, Outcome, own_socket};
use super::{launch, pane, start};
use crate::agents;
use crate::session::{Board, LOST_FOR, Millis, Session};
use crate::system::{clock, create_private_dir};
use crate::tools::tmux::{Server, escape};
use crate::view;

/// A shutdown ends every session within this.
const SHUTDOWN_TAKES: Millis = 30_000;

/// In the order in which they were last active.
fn taken(board: &Board, now: Millis, booted_at: Millis) -> Vec<&Session> {
    let can_start = |session: &&Session| agents::program_of(session).is_some();
    let ended = board.sessions().iter().filter(|session| !session.is_live()).filter(can_start);
    let shutdown = ended.clone().map(|session| session.since).filter(|at| *at < booted_at).max();
    let was_shut_down = |session: &Session| {
        session.was_terminated()
            && shutdown.is_some_and(|at| (0..SHUTDOWN_TAKES).contains(&(at - session.since)))
    };
    let was_lost = |session: &Session| session.is_lost() && now - session.since < LOST_FOR;
    let mut taken: Vec<_> = ended.filter(|it| it.has_died() || was_lost(it) || was_shut_down(it)).collect();
    taken
        .sort_by_key(|session| (session.facts.window.as_ref().map(|window| window.index), session.active_at));
    taken
}

pub fn all(caller: &Caller) -> Result<Outcome> {
    let now = clock::now();
    let rows = view::all_rows(&caller.snapshot, now);
    let (mut lines, mut failures) = (Vec::new(), 0);
    for session in taken(&caller.snapshot.board, now, clock::booted_at()) {
        let name = session.key.to_string();
        let label = rows.iter().find(|row| row.r#ref == name).map_or(&name, |row| &row.label);
        let outcome = restore(caller, session).inspect_err(|_| failures += 1);
        lines.push(outcome.map_or_else(
            |error| format!("Cannot resume {label}: {error:#}."),
            |how| format!("{label} {how}."),
        ));
    }
    ensure!(failures == 0, "not every session came back\n{}", lines.join("\n"));
    Ok(Outcome::Say(match lines.is_empty() {
        true => "No session was lost; `burgee ls --closed` lists those that were closed.".into(),
        false => lines.join("\n"),
    }))
}

fn restore(caller: &Caller, session: &Session) -> Result<String> {
    let (home, facts) = (caller.home(), &session.facts);
    let Some(old) = facts.pane.as_ref().or(facts.former_pane.as_ref().filter(|_| facts.terminal.is_none()))
    else {
        return start::reopen(caller, session, false).map(|_| "is resumed".into());
    };
    let is_running =
        |socket: &Path| Server::at(home, socket).is_ok_and(|server| server.run(["list-sessions"]).is_ok());
    let socket =
        own_socket().filter(|own| !is_running(&old.socket) && is_running(own)).unwrap_or(old.socket.clone());
    let server = Server::at(home, &socket)?;
    let window = facts.window.as_ref();
    let place = window.map_or("burgee", |window| &window.session);

    let opened = launch::once(
        caller,
        &start::resume_launch_id(&session.key),
        start::resumption(caller, session)?,
        session.since,
        |command| {
            let has_session =
                server.run(["has-session", "-t", &escape::argument(&format!("={place}"))]).is_ok();
            let mut tmux = if is_running(&socket) { server.command() } else { server.starting_command() };
            socket.parent().map(create_private_dir).transpose()?;
            let literal = |name: &str| escape::argument(&escape::unexpanded(name));
            match has_session {
                true => tmux.args(["new-window", "-d", "-t", &format!("={place}:")]),
                false => tmux.args(["new-session", "-d", "-s", &literal(place)]),
            };
            tmux.args(pane::old_name(facts).iter().flat_map(|name| ["-n".into(), literal(name)]));
            super::steps::output(tmux.args(command.iter().map(|word| escape::argument(word))), "tmux")
                .map(drop)
        },
    )?;
    Ok(if opened { format!("is resumed in tmux session {place}") } else { "is open already".into() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::{Event, Facts, Key, Signal, Via};

    #[test]
    fn a_shutdown_takes_only_those_that_it_ended() {
        let mut board = Board::default();
        for (id, ended_at, signalled) in [
            ("earlier", 1000, true),
            ("quit", 95_000, false),
            ("one", 99_000, true),
            ("two", 100_000, true),
            ("since", 300_000, true),
        ] {
            let key = Key::parse(agents::DEFAULT.name(), id).unwrap();
            let facts = Signal::facts(Facts { signalled: Some(signalled), ..Facts::default() });
            board.apply(Event::new(key.clone(), 0, Via::Hook, vec![Signal::Prompted { text: None }]));
            board.apply(Event::new(key, ended_at, Via::Hook, vec![facts, Signal::Closed]));
        }
        let ids: Vec<_> = taken(&board, 400_000, 200_000).iter().map(|it| it.key.id.as_str()).collect();
        assert_eq!(ids, ["one", "two"]);
    }
}
