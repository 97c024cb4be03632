//! Turns another machine's JSON into rows. Every string is cleaned and redacted again, whatever its field, and
//! what only this machine may say of a row is dropped.

use serde_json::Value;

use super::wire::Account;
use crate::agents::{answering, input};
use crate::session::rows::Row;
use crate::session::rows::usage::Usage;
use crate::session::{Flaw, Request, SessionId, State, text};

const MAX_ITEMS: usize = 100;
const MAX_WINDOWS: usize = 16;
/// No time, count or cost is near it, and no sum of such numbers overflows.
const MAX_NUMBER: f64 = 1e12;
/// Above what a machine of this version sends.
const MAX_INPUT_BYTES: usize = 96 << 10;
const MAX_REPLY_BYTES: usize = 16 << 10;
const REPLY: usize = 2000;

/// `None` if it cannot be used, as with a state that only a newer burgee knows. `now` is its machine's, in seconds.
pub fn row(mut raw: Value, now: i64) -> Option<Row> {
    let fields = raw.as_object_mut()?;
    let mut take = |name| fields.remove(name).unwrap_or_default();
    let plain = |value: &Value| Some(SessionId::parse(value.as_str()?)?.to_string());
    let (agent, id, request) = (plain(&take("agent"))?, plain(&take("id"))?, take("request"));
    let state: State = serde_json::from_value(take("state")).ok()?;
    let (input, flaw) = exact_lines(&take("input"), MAX_INPUT_BYTES);
    let (reply_lines, _) = exact_lines(&take("reply_lines"), MAX_REPLY_BYTES);
    let reply = take("reply").as_str().and_then(|reply| text::sanitize(reply, REPLY));
    _ = ["values", "folder", "folder_id", "project_id", "snoozed_until", "sound", "machine"].map(take);
    scrub(&mut raw)?;
    let mut row: Row = serde_json::from_value(raw).ok()?;

    row.input_flaw = flaw.map(|flaw| flaw.in_words().into()).or(row.input_flaw);
    row.questions.retain(|_| state == State::Question);
    let is_dialog = state == State::Permission || !row.questions.is_empty();
    let is_request_id = |id: &String| id.bytes().all(|byte| byte.is_ascii_hexdigit()) && id.len() >= 8;
    row.request = plain(&request["id"]).filter(|id| is_dialog && is_request_id(id)).map(|id| {
        let can_allow = request["can_allow"] == true
            && state == State::Permission
            && row.input_flaw.is_none()
            && !input.is_empty();
        let given = request["objection"].as_str().and_then(|words| text::sanitize(words, text::LINE));
        let objection = given.or(row.input_flaw.clone()).unwrap_or("its input cannot be read".into());
        let always = request["always"].as_str().filter(|grant| can_allow && answering::is_exact(grant));
        Request {
            id,
            can_allow,
            input: Vec::new(),
            objection: (!can_allow).then_some(objection),
            always: always.map(Into::into),
            questions: row.questions.clone(),
        }
    });
    if let Some(pr) = &mut row.pr {
        pr.url.take_if(|url| !url.starts_with("https://") || url.contains(' '));
    }
    if let Some(bead) = &mut row.bead {
        (bead.can_stop, bead.has_worktree) = (false, false);
    }
    (row.pinned, row.renamed, row.muted, row.snoozed) = Default::default();
    let died = row.died && state == State::Ended;
    Some(Row {
        needs_you: state.needs_you(),
        closed: state == State::Ended && !died,
        since: row.since.clamp(0, now),
        active_at: row.active_at.clamp(0, now),
        agent,
        id,
        state,
        died,
        input,
        reply,
        reply_lines,
        ..row
    })
}

pub fn account(mut raw: Value) -> Option<Account> {
    scrub(&mut raw)?;
    let Account { login, mut usage } = serde_json::from_value(raw).ok()?;
    SessionId::parse(&usage.agent)?;
    usage.windows.truncate(MAX_WINDOWS);
    usage.windows.retain(|window| (0.0..10_000.0).contains(&window.percent));
    let account = text::cut(usage.account, text::NAME);
    Some(Account { login, usage: Usage { account, error: None, can_refresh: false, ..usage } })
}

/// `None` if it holds an impossible number.
fn scrub(value: &mut Value) -> Option<()> {
    match value {
        Value::String(raw) => *raw = text::sanitize(raw, text::DETAIL).unwrap_or_default(),
        Value::Number(number) if number.as_f64()?.abs() > MAX_NUMBER => return None,
        Value::Array(items) => {
            items.truncate(MAX_ITEMS);
            items.iter_mut().try_for_each(scrub)?;
        }
        Value::Object(fields) => fields.values_mut().try_for_each(scrub)?,
        _ => {}
    }
    Some(())
}

/// Lines that keep their spacing, with the reason if they are no longer exactly what was sent.
fn exact_lines(raw: &Value, max_bytes: usize) -> (Vec<String>, Option<Flaw>) {
    let sent: Vec<_> = raw.as_array().into_iter().flatten().map(Value::as_str).collect();
    let Some(sent) = sent.into_iter().collect::<Option<Vec<_>>>() else {
        return (Vec::new(), Some(Flaw::TooLong));
    };
    let whole = sent.join("\n");
    if whole.len() > max_bytes {
        return (Vec::new(), Some(Flaw::TooLong));
    }
    let redacted = text::redact(&whole);
    let shown: Vec<_> = redacted.split('\n').filter(|_| !sent.is_empty()).map(without_controls).collect();
    let flaw = match () {
        () if redacted != whole => Some(Flaw::Redacted),
        () if shown != sent || !sent.iter().all(|line| input::is_drawn(line)) => Some(Flaw::HiddenCharacters),
        () => None,
    };
    (shown, flaw)
}

fn without_controls(line: &str) -> String {
    let is_kept =
        |c: char| c.is_ascii_graphic() || c == ' ' || !text::flatten(&format!("{c}.")).starts_with('.');
    line.chars().filter(|c| is_kept(*c)).collect()
}
