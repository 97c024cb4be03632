//! Filing, ordering, pinning, naming and hiding.

use anyhow::{Context, Result};

use super::dialog;
use super::projects::Project;
use crate::saved::arrangement::{self, Arrangement, Direction, Filing};
use crate::session::Session;
use crate::snapshot::Snapshot;
use crate::store::Home;
use crate::store::document::Document;
use crate::system::clock;
use crate::view::View;

pub fn file(home: &Home, session: &Session, folder: &str) -> Result<()> {
    Arrangement::change(home, |arrangement| {
        let id = arrangement.folder_or_new(folder)?.id.clone();
        arrangement.file(&session.key, Filing::In(id));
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

pub fn hide(home: &Home, session: &Session) -> Result<()> {
    set(home, |arrangement| arrangement.marks(&session.key).hidden_at = Some(clock::now()))
}

pub fn unfile(home: &Home, session: &Session) -> Result<()> {
    set(home, |arrangement| {
        let ruled = arrangement.folder_of(None, session.facts.project.as_deref()).is_some();
        arrangement.file(&session.key, if ruled { Filing::Nowhere } else { Filing::ByRule });
    })
}

pub fn shift(snapshot: &Snapshot, session: &Session, direction: Direction) -> Result<()> {
    let key = session.key.to_string();
    Arrangement::change(&snapshot.home, |arrangement| {
        // Made under the lock, so that two moves at once both count.
        let view = View::of(&snapshot.reloaded(), clock::now());
        let mut folders = view.folders.iter().map(|folder| {
            (&folder.id, folder.sessions.iter().map(|row| row.r#ref.clone()).collect::<Vec<_>>())
        });
        let found =
            folders.find_map(|(id, shown)| Some((id, shown.iter().position(|row| *row == key)?, shown)));
        let (id, index, mut order) = found.with_context(|| {
            format!("{} is not shown in a folder; `burgee folder put` it in one first", session.key.id)
        })?;
        direction.shift(&mut order, index);
        let folder = arrangement.folder_mut(id)?;
        folder.order.retain(|placed| !order.contains(placed));
        folder.order.splice(..0, order);
        Ok(())
    })
}

pub fn rename(home: &Home, session: &Session, name: Option<String>) -> Result<()> {
    let current = Arrangement::load(home)?.marks(&session.key).name.clone();
    let suggestion = current.as_deref().or(session.title()).unwrap_or_default();
    let question = "Name for the session (empty for its own title):";
    let Some(name) = dialog::given_or_asked(home, name, question, suggestion)? else { return Ok(()) };
    let name = (!name.trim().is_empty()).then(|| arrangement::checked_name(&name)).transpose()?;
    set(home, |arrangement| arrangement.marks(&session.key).name = name)
}

pub fn unhide(snapshot: &Snapshot, id: Option<String>) -> Result<()> {
    let shown: Vec<_> =
        View::of(snapshot, clock::now()).sessions.iter().filter_map(|row| row.key()).collect();
    let wanted = match id {
        Some(id) => vec![snapshot.find(&id)?],
        None => snapshot.board.sessions().iter().collect(),
    };
    set(&snapshot.home, |arrangement| {
        for session in wanted.into_iter().filter(|session| !shown.contains(&session.key)) {
            let marks = arrangement.marks(&session.key);
            if marks.hidden_at.take().is_some() || session.is_live() {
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
