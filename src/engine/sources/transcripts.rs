//! Reads what each session's transcript has gained.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::changes::Changes;
use crate::agents;
use crate::agents::tail::Cursor;
use crate::session::{Board, Event, Facts, Key, Signal, Via};

/// Covers the files that have changed, and those of the sessions that have `events`.
pub(super) fn read(
    board: &Board,
    cursors: &mut BTreeMap<String, Cursor>,
    events: &mut Vec<Event>,
    changes: &Changes,
) {
    let known = board.live().filter_map(|session| Some((&session.key, session.facts.transcript.as_deref()?)));
    let named =
        events.iter().filter_map(|event| Some((event, event.facts().find_map(|f| f.transcript.as_deref())?)));
    // An event can come before the notice of the line that explains it.
    let concerned: BTreeSet<_> = events.iter().map(|event| &event.key).collect();
    let is_due = |(key, path): &(&Key, &Path)| changes.touches(path) || concerned.contains(key);
    let mut paths: BTreeMap<&Key, &Path> = known.filter(is_due).collect();
    let mut born_at = BTreeMap::new();
    for (event, path) in named {
        paths.insert(&event.key, path);
        if board.get(&event.key).is_none_or(|session| !session.is_live()) {
            born_at.entry(&event.key).and_modify(|at| *at = event.at.min(*at)).or_insert(event.at);
        }
    }
    let mut logged = Vec::new();
    for (key, path) in paths {
        let Some(agent) = agents::named(&key.agent) else { continue };
        let cursor = cursors.entry(key.to_string()).or_default();
        let cut = cursor.cut_at(path).map(|at| (at, agent.transcript_cut()));
        let mut lines = cursor.read(path, |line| agent.transcript_line(line));
        lines.extend(cut.filter(|(_, signals)| !signals.is_empty()));
        let has_row = board.get(key).is_some_and(|session| session.is_live());
        // Lines older than the row need a row to land on, and their plan limits an account.
        if let Some((first, _)) =
            lines.first().filter(|(first, _)| !has_row && born_at.get(key) >= Some(first))
        {
            let facts = events.iter().filter(|event| event.key == *key).flat_map(Event::facts);
            let config_dir = facts.filter_map(|facts| facts.config_dir.clone()).next();
            let account = Signal::facts(Facts { config_dir, ..Facts::default() });
            logged.push(Event::new(key.clone(), *first, Via::Registry, vec![account]));
        }
        logged.extend(lines.into_iter().map(|(at, signals)| Event::new(key.clone(), at, Via::Log, signals)));
    }
    events.append(&mut logged);
}
