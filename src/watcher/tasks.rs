//! The runtime, and the tasks that run on it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;

use super::context::Context;
use super::{alerts, files, git, journal, seen, swiftbar, tmux, upkeep, usage, values, widgets};
use crate::agents::{self, Listener};
use crate::session::{Board, Millis};
use crate::system::children;

/// Threads for reads that can block end this soon, so that none is left at rest.
const IDLE_THREADS_END_AFTER: Duration = Duration::from_secs(2);

/// When `main` ends, every task is cancelled and every child process killed.
pub fn block_on<T>(main: impl Future<Output = T>) -> Result<T> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime =
        builder.enable_all().thread_keep_alive(IDLE_THREADS_END_AFTER).build_local(Default::default())?;
    let outcome = runtime.block_on(main);
    // A read on a dead mount never returns.
    runtime.shutdown_background();
    children::kill_all();
    Ok(outcome)
}

/// The outputs that would go on showing a state after the watcher has gone.
pub fn spawn_displays(tasks: &mut JoinSet<()>, context: &Context) {
    tasks.spawn_local(tmux::run(context.clone()));
    tasks.spawn_local(files::run(context.clone()));
    tasks.spawn_local(widgets::run(context.clone()));
}

/// What began after `news_since` is alerted, though the watcher was not yet running.
pub fn spawn_all(tasks: &mut JoinSet<()>, context: &Context, news_since: Option<Millis>) {
    spawn_displays(tasks, context);
    tasks.spawn_local(alerts::run(context.clone(), context.transitions(), news_since));
    tasks.spawn_local(journal::run(context.clone(), context.transitions()));
    tasks.spawn_local(swiftbar::run(context.clone()));
    tasks.spawn_local(seen::run(context.clone()));
    tasks.spawn_local(upkeep::run(context.clone()));
    tasks.spawn_local(git::run(context.clone()));
    tasks.spawn_local(usage::run(context.clone()));
    tasks.spawn_local(values::run(context.clone()));
    tasks.spawn_local(listen_to_agents(context.clone()));
}

/// Runs the agents' listeners, which know the board and events but not the watcher.
async fn listen_to_agents(mut context: Context) {
    let board = |context: &mut Context| context.latest().snapshot.clone() as Arc<dyn AsRef<Board>>;
    let ((boards, board_receiver), (event_sender, mut events)) =
        (watch::channel(board(&mut context)), mpsc::unbounded_channel());
    let (listener, mut listeners) =
        (Listener::new(context.home.clone(), board_receiver, event_sender), JoinSet::new());
    agents::ALL.iter().for_each(|agent| agent.listen(&listener, &mut listeners));
    listeners.spawn_local(agents::screen::poll::run(listener));
    loop {
        tokio::select! {
            Some(event) = events.recv() => context.report(event),
            goes_on = context.changed() => match goes_on {
                true => _ = boards.send(board(&mut context)),
                false => return,
            },
        }
    }
}
