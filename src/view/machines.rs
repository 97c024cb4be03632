//! Other machines, and their rows among this one's.

use super::model::Machine;
use super::{Row, request, usage, values};
use crate::remote::report::Report;
use crate::remote::wire::MAX_ROWS;
use crate::session::rows;
use crate::session::{Millis, Problem};
use crate::view::Snapshot;

pub(super) fn all(snapshot: &Snapshot) -> Vec<Machine> {
    let machine = |Report { name, online, since, error, .. }: &Report| Machine {
        name: name.clone(),
        online: *online,
        since: *since,
        error: error.clone(),
    };
    snapshot.machines.iter().map(machine).collect()
}

pub(super) fn problems(snapshot: &Snapshot) -> Vec<Problem> {
    let problem = |Report { name, .. }: &Report| {
        let cause = format!("it has over {MAX_ROWS}, or its burgee differs from this one");
        Problem::new("machines", format!("some sessions of {name} are not shown: {cause}"))
    };
    snapshot
        .machines
        .iter()
        .filter(|report| report.has_more || !report.passed_over.is_empty())
        .map(problem)
        .collect()
}

/// In this machine's time, and under its settings.
pub(super) fn rows(snapshot: &Snapshot, now: Millis) -> Vec<Row> {
    if snapshot.machines.is_empty() {
        return Vec::new();
    }
    let (config, values) = (&snapshot.config, values::of(snapshot, None));
    let labels = usage::merged(snapshot, now).labels;
    let adopt = |Report { name, shift, hints, .. }: &Report, own_ref: &str, theirs: &Row| {
        let mut row = Row {
            r#ref: rows::qualified(own_ref, name),
            machine: Some(name.clone()),
            since: theirs.since + shift,
            active_at: theirs.active_at + shift,
            retry_at: theirs.retry_at.map(|at| at + shift),
            can_reply: theirs.can_reply && config.answers.enabled,
            clock_shift: *shift,
            values: values.clone(),
            ..theirs.clone()
        };
        hints.get(own_ref).copied().unwrap_or_default().give_to(&mut row);
        row.r#loop.iter_mut().flat_map(|it| &mut it.next_at).for_each(|at| *at += shift);
        if let Some(label) = labels.get(&[name, &theirs.agent, &theirs.account].map(String::as_str)) {
            row.account.clone_from(label);
        }
        if !config.privacy.replies {
            (row.reply, row.reply_end, row.reply_lines) = Default::default();
        }
        row.request.take_if(|_| !config.answers.enabled);
        if let Some(request) = row.request.as_mut().filter(|request| request.can_allow) {
            request.input = row.input.iter().flat_map(|line| request::folded(line)).collect();
        }
        row
    };
    let machines = snapshot.machines.iter();
    machines.flat_map(|report| report.rows.iter().map(move |(own, row)| adopt(report, own, row))).collect()
}
