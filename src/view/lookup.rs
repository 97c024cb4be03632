//! Finds the row that a user names. Every command that takes a session goes through [`find`].

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::{Context, Result, bail};

use super::Row;
use crate::remote::report::Report;
use crate::session::rows;
use crate::session::{Session, State, text};
use crate::view::Snapshot;

const MAX_CANDIDATES: usize = 10;

/// How well a name fits a row, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Ref,
    Id,
    Label,
    /// Its project, branch, worktree or window, or the start of its id.
    Part,
    TmuxSession,
    /// Words of its title, branch or worktree.
    Words,
}

/// The one row that `name` fits best. A name that fits open and ended rows alike means the open ones.
pub fn find<'a>(rows: &'a [Row], name: &str) -> Result<&'a Row> {
    let name = text::flatten(name);
    let fitting: Vec<_> = rows.iter().filter_map(|row| Some((fit(row, &name)?, row))).collect();
    let best = fitting.iter().map(|(fit, _)| *fit).min();
    let mut found: Vec<_> =
        fitting.iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, row)| *row).collect();
    if found.iter().any(|row| row.state != State::Ended) {
        found.retain(|row| row.state != State::Ended || starts_its_id(row, &name));
    }
    match found[..] {
        [row] => Ok(row),
        [] => bail!(
            "no session has the id '{name}', or that name; `burgee` lists the sessions, and `burgee ls --closed` the \
             closed ones"
        ),
        _ => {
            bail!("'{name}' fits {} sessions; give more of the id, or a label:{}", found.len(), listed(found))
        }
    }
}

impl Snapshot {
    /// The session behind the row that `name` fits.
    pub fn find(&self, name: &str) -> Result<&Session> {
        self.session_of(&self.row(name)?)
    }

    /// The row that `name` fits, on any machine.
    pub fn row(&self, name: &str) -> Result<Row> {
        let mut rows = super::all_rows(self, 0);
        // A session with no row of its own, such as the one that does a bead's work, goes by its id.
        let listed: HashSet<_> = rows.iter().map(|row| row.r#ref.clone()).collect();
        let unlisted =
            self.board.sessions().iter().filter(|session| !listed.contains(&session.key.to_string()));
        rows.extend(unlisted.map(|Session { key, state, .. }| Row {
            id: key.id.to_string(),
            short_id: key.id.to_string(),
            r#ref: key.to_string(),
            label: key.to_string(),
            agent: key.agent.clone(),
            state: *state,
            closed: *state == State::Ended,
            ..Row::default()
        }));
        let name = text::flatten(name);
        let named =
            rows::machine_of(&name).into_iter().chain(name.split_once(':').map(|(machine, _)| machine));
        let lost =
            named.filter_map(|named| self.machines.iter().find(|it| it.name == named && !it.online)).next();
        match (find(&rows, &name), lost) {
            (Err(_), Some(Report { name, error, .. })) => {
                bail!("{name} is out of reach: {}", error.as_deref().unwrap_or("still connecting"))
            }
            (found, _) => found.cloned(),
        }
    }

    pub fn session_of(&self, row: &Row) -> Result<&Session> {
        let key = row.key();
        let recalled = || self.saved.recalled.iter().find(|session| Some(&session.key) == key.as_ref());
        let session = key.as_ref().and_then(|key| self.board.get(key)).or_else(recalled);
        session.with_context(|| format!("{} is not on this machine; run that where it is", row.label))
    }
}

fn fit(row: &Row, name: &str) -> Option<Fit> {
    match () {
        () if name.is_empty() => None,
        () if row.r#ref == name => Some(Fit::Ref),
        () if row.id == name => Some(Fit::Id),
        () if row.label == name => Some(Fit::Label),
        () if starts_its_id(row, name) || is_part(row, name) => Some(Fit::Part),
        () if row.tmux.as_ref().is_some_and(|tmux| tmux.session.as_deref() == Some(name)) => {
            Some(Fit::TmuxSession)
        }
        () if has_words(row, name) => Some(Fit::Words),
        // `box:NAME` is whatever NAME would be on that machine.
        () => fit(row, name.strip_prefix(row.machine.as_ref()?)?.strip_prefix(':')?)
            .map(|fit| fit.max(Fit::Part)),
    }
}

fn starts_its_id(row: &Row, name: &str) -> bool {
    let start = name.strip_prefix(&row.agent).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name);
    !start.is_empty() && row.id.starts_with(start)
}

fn is_part(row: &Row, name: &str) -> bool {
    let project = row.project.as_deref().unwrap_or(&row.label);
    let window =
        row.tmux.as_ref().filter(|tmux| tmux.named_by_user).and_then(|tmux| tmux.window_name.clone());
    // Labels grow and shrink as other sessions come and go, so the longer forms always work too.
    let branch = row.branch.iter().flat_map(|branch| [branch.clone(), format!("{project}@{branch}")]);
    let worktree = row.worktree.iter().flat_map(|folder| [folder.clone(), format!("{project}/{folder}")]);
    let mut parts =
        [row.label.clone(), project.into()].into_iter().chain(branch).chain(worktree).chain(window);
    let name = name.to_lowercase();
    parts.any(|part| part.to_lowercase() == name)
}

/// Whether the name's words stand together in one of them.
fn has_words(row: &Row, name: &str) -> bool {
    let words = |text: &str| -> Vec<_> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let wanted = words(name);
    let mut texts = [&row.title, &row.branch, &row.worktree].into_iter().flatten();
    !wanted.is_empty() && texts.any(|text| words(text).windows(wanted.len()).any(|run| run == wanted))
}

fn listed(mut rows: Vec<&Row>) -> String {
    rows.sort_by_key(|row| super::rank(row));
    let (shown, more) = rows.split_at(rows.len().min(MAX_CANDIDATES));
    let width = |of: fn(&Row) -> &str| shown.iter().map(|row| of(row).chars().count()).max().unwrap_or(0);
    let (labels, ids) = (width(|row| &row.label), width(|row| &row.short_id));
    let mut list = String::new();
    for Row { label, short_id, state, title, .. } in shown {
        let title = title.as_deref().unwrap_or_default();
        list += format!("\n  {label:labels$}  {short_id:ids$}  {:10}  {title}", state.name()).trim_end();
    }
    if !more.is_empty() {
        _ = write!(list, "\n  and {} more", more.len());
    }
    list
}
