//! Filing, ordering, pinning, naming and hiding.

use anyhow::{Context, Result};

use super::dialog;
use super::projects::Project;
use crate::session::State;
use crate::store::arrangement::{self, Arrangement, Direction, Filing};
use crate::system::document::Document;
use crate::system::{Home, clock};
use crate::view::{self, Row, Snapshot, View};

pub fn file(home: &Home, row: &Row, folder: &str) -> Result<()> {
    Arrangement::change(home, |arrangement| {
        let id = arrangement.folder_or_new(folder)?.id.clone();
        arrangement.file(&row.r#ref, Filing::In(id));
        Ok(())
    })
}

/// Gives a project a rule that files its sessions, or drops the rule.
pub fn file_project(home: &Home, project: &Project, folder: Option<&str>) -> Result<()> {
    Arrangement::change(home, |arrangement| {
        let id = folder
            .map(|folder| arrangement.folder_or_new(folder).map(|folder| folder.id.clone()))
            .transpose()?;
        arrangement.project_marks(&project.name, project.dir.as_deref()).folder = id;
        Ok(())
    })
}

pub fn pin(home: &Home, project: &Project, pinned: bool) -> Result<()> {
    set(home, |arrangement| arrangement.project_marks(&project.name, project.dir.as_deref()).pinned = pinned)
}

pub fn hide(home: &Home, row: &Row) -> Result<()> {
    set(home, |arrangement| arrangement.marks(&row.r#ref).hidden_at = Some(clock::now()))
}

pub fn unfile(home: &Home, row: &Row) -> Result<()> {
    set(home, |arrangement| {
        let ruled = arrangement.folder_of(None, row.project.as_deref()).is_some();
        arrangement.file(&row.r#ref, if ruled { Filing::Nowhere } else { Filing::ByRule });
    })
}

pub fn shift(snapshot: &Snapshot, row: &Row, direction: Direction) -> Result<()> {
    let key = &row.r#ref;
    Arrangement::change(&snapshot.home, |arrangement| {
        // Made under the lock, so that two moves at once both count.
        let view = View::of(&snapshot.reloaded(), clock::now());
        let mut folders = view.folders.iter().map(|folder| {
            (&folder.id, folder.sessions.iter().map(|row| row.r#ref.clone()).collect::<Vec<_>>())
        });
        let found =
            folders.find_map(|(id, shown)| Some((id, shown.iter().position(|row| row == key)?, shown)));
        let (id, index, mut order) = found.with_context(|| {
            format!("{} is not shown in a folder; `burgee folder put` it in one first", row.id)
        })?;
        direction.shift(&mut order, index);
        let folder = arrangement.folder_mut(id)?;
        folder.order.retain(|placed| !order.contains(placed));
        folder.order.splice(..0, order);
        Ok(())
    })
}

pub fn rename(home: &Home, row: &Row, name: Option<String>) -> Result<()> {
    let current = Arrangement::load(home)?.marks(&row.r#ref).name.clone();
    let suggestion = current.as_deref().or(row.title.as_deref()).unwrap_or_default();
    let question = "Name for the session (empty for its own title):";
    let Some(name) = dialog::given_or_asked(home, name, question, suggestion)? else { return Ok(()) };
    let name = (!name.trim().is_empty()).then(|| arrangement::checked_name(&name)).transpose()?;
    set(home, |arrangement| arrangement.marks(&row.r#ref).name = name)
}

pub fn unhide(snapshot: &Snapshot, id: Option<String>) -> Result<()> {
    let shown = View::of(snapshot, clock::now()).sessions;
    let wanted = match id {
        Some(id) => vec![snapshot.row(&id)?],
        None => view::all_rows(snapshot, clock::now()),
    };
    set(&snapshot.home, |arrangement| {
        for row in wanted.iter().filter(|row| !shown.iter().any(|shown| shown.r#ref == row.r#ref)) {
            let marks = arrangement.marks(&row.r#ref);
            if marks.hidden_at.take().is_some() || row.state != State::Ended {
                marks.shown_at = Some(clock::now());
            }
        }
    })
}

/// A change that nothing can refuse.
fn set(home: &Home, edit: impl FnOnce(&mut Arrangement)) -> Result<()> {
    Arrangement::change(home, |arrangement| {
        edit(arrangement);
        Ok(())
    })
}
