//! The watcher's end of its socket. Each client has a task, so none can hold the loop up.

use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::context::{Context, Message};
use crate::engine::client::{Envelope, Request, Served, Update};
use crate::system::clock;

const MAX_REQUEST_BYTES: u64 = 4 << 20;
/// A client has given up by now.
const CLIENT_PATIENCE: Duration = Duration::from_secs(5);

pub async fn run(listener: UnixListener, context: Context) {
    let mut clients = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => _ = clients.spawn_local(serve(stream, context.clone())),
            // Out of descriptors, most likely.
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
        while clients.try_join_next().is_some() {}
    }
}

async fn serve(mut stream: UnixStream, mut context: Context) -> Option<()> {
    let mut line = Vec::new();
    let mut reader = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES));
    timeout(CLIENT_PATIENCE, reader.read_until(b'\n', &mut line)).await.ok()?.ok()?;
    let Envelope { at, request } = serde_json::from_slice(&line).ok()?;
    let is_stale = clock::now() - at > CLIENT_PATIENCE.as_millis() as i64;
    match request {
        // An event that is delivered has no other way in, however late it is.
        _ if is_stale && !matches!(request, Request::Deliver(_)) => None,
        Request::Ping => write(&mut stream, serde_json::to_vec(&context.latest().troubles).ok()?).await,
        Request::Subscribe { with_machines } => {
            ask_loop(&context, request).await?;
            send_updates(&mut stream, context, with_machines).await
        }
        Request::AwaitClosed(ref id) => {
            let id = id.clone();
            ask_loop(&context, request).await?;
            while is_open(&mut context, &id) {
                next_change(&mut stream, &mut context).await?;
            }
            None
        }
        request => write(&mut stream, ask_loop(&context, request).await?).await,
    }
}

/// The loop takes in the spool first, so a client sees its own writes.
async fn ask_loop(context: &Context, request: Request) -> Option<Vec<u8>> {
    let (reply, answer) = oneshot::channel();
    context.messages.send(Message::Request(request, reply)).ok()?;
    answer.await.ok()
}

async fn write(stream: &mut UnixStream, bytes: Vec<u8>) -> Option<()> {
    timeout(CLIENT_PATIENCE, stream.write_all(&bytes)).await.ok()?.ok()
}

async fn send_updates(stream: &mut UnixStream, mut context: Context, with_machines: bool) -> Option<()> {
    let (mut transitions, mut style) = (context.transitions(), None);
    loop {
        let published = context.latest();
        let (mut state, mut transitions) = (Served::of(&published.snapshot), transitions.drain().transitions);
        if !with_machines {
            state.machines = Default::default();
            transitions.retain(|transition| transition.row.machine.is_none());
        }
        let is_restyled = style.replace(published.style).is_some_and(|old| old != published.style);
        let mut line = serde_json::to_vec(&Update { state, transitions, is_restyled }).ok()?;
        line.push(b'\n');
        drop(published);
        write(stream, line).await?;
        next_change(stream, &mut context).await?;
    }
}

/// `None` once the client has gone, or the watcher is stopping.
async fn next_change(stream: &mut UnixStream, context: &mut Context) -> Option<()> {
    tokio::select! {
        goes_on = context.changed() => goes_on.then_some(()),
        _ = stream.read_u8() => None,
    }
}

fn is_open(context: &mut Context, id: &str) -> bool {
    let published = context.latest();
    let mut asks = published.snapshot.board.live().flat_map(|session| &session.asks);
    asks.any(|ask| ask.request.as_ref().is_some_and(|request| request.id == id))
}
