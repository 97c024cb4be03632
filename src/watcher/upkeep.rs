//! Keeps the user's folders and names in step with the board.

use super::context::Context;
use crate::store::arrangement;
use crate::system::tasks::blocking;
use crate::system::{clock, log};

pub async fn run(mut context: Context) {
    let mut revision = None;
    while context.changed().await {
        let (snapshot, current) = (context.latest().snapshot.clone(), Some(context.latest().revision));
        let chosen = &snapshot.saved.arrangement;
        let is_in_use = !chosen.folders.is_empty() || !chosen.sessions.is_empty();
        if std::mem::replace(&mut revision, current) != current && is_in_use {
            // It waits for a lock, and syncs to disk.
            let kept = blocking(move || arrangement::keep_up(&snapshot.home, &snapshot.board, clock::now()));
            kept.await.unwrap_or_else(|error| log::note(&context.home, error));
        }
    }
}
