//! Finds the row that a user names. Every command that takes a session goes through [`find`].

use std::fmt::Write;

use anyhow::{Result, bail};

use super::Row;
use crate::session::{State, text};

const MAX_CANDIDATES: usize = 10;

/// How well a name fits a row, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Ref,
    Id,
    Label,
    /// Its project, branch, worktree or window, or the start of its id.
    Part,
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
            "no session has the id or name '{name}'; `burgee` lists the sessions, and `burgee ls --closed` the \
             closed ones"
        ),
        _ => bail!("'{name}' fits {} sessions; give one's label or id:{}", found.len(), listed(found)),
    }
}

fn fit(row: &Row, name: &str) -> Option<Fit> {
    match () {
        () if name.is_empty() => None,
        () if row.r#ref == name => Some(Fit::Ref),
        () if row.id == name => Some(Fit::Id),
        () if row.label == name => Some(Fit::Label),
        () if starts_its_id(row, name) || is_part(row, name) => Some(Fit::Part),
        () => has_words(row, name).then_some(Fit::Words),
    }
}

fn starts_its_id(row: &Row, name: &str) -> bool {
    let start = name.strip_prefix(&row.agent).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name);
    !start.is_empty() && row.id.starts_with(start)
}

fn is_part(row: &Row, name: &str) -> bool {
    let project = row.project.as_deref().unwrap_or(&row.agent);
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
