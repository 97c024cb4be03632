//! `burgee hook AGENT`. Silent and successful whatever happens: output would reach the model, and exit
//! code 2 would refuse the agent's tool.

use std::ffi::OsString;
use std::io::{self, BufReader, IsTerminal};

use anyhow::Result;

use crate::actions::answers;
use crate::agents::{self, Sender};
use crate::config::Config;
use crate::engine::client::{Request, ask};
use crate::store::spool;
use crate::system::log::{self, Incident};
use crate::system::{Home, clock, json};
use crate::watcher;

pub fn run(args: &[OsString]) {
    let Ok(home) = Home::from_env() else { return };
    let logged_in = home.clone();
    std::panic::set_hook(Box::new(move |panic| {
        log::count(&logged_in, Incident::Panic, format_args!("hook: {panic}"));
        std::process::exit(0)
    }));
    if io::stdin().is_terminal() {
        // A person typed this, not an agent.
        let usage =
            format!("burgee hook takes one event from {} on standard input.\n", agents::names_in_words());
        return drop(super::print(usage));
    }
    if let Err(error) = record(&home, args) {
        log::count(&home, Incident::Dropped, error.context("hook"));
    }
}

fn record(home: &Home, args: &[OsString]) -> Result<()> {
    let at = clock::now();
    let not_understood = |what: String| {
        log::count(home, Incident::NotUnderstood, what);
        Ok(())
    };
    let Some(agent) = args.first().and_then(|agent| agents::named(agent.to_str()?)) else {
        return not_understood("a hook names no agent that burgee knows".into());
    };
    let name = agent.name();
    let a = if name.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" };
    let Some(payload) = json::read_object(BufReader::with_capacity(64 << 10, io::stdin())) else {
        return not_understood(format!("{a} {name} hook's input is not a JSON object within the limits"));
    };
    let variables = &|name: &str| std::env::var(name).ok();
    let sender = Sender {
        at,
        caller: agent.caller(variables),
        variables,
        is_marked: agents::is_marked(variables),
        user_home: &home.user,
    };
    let Some(mut event) = agent.hook(&payload.value, &sender) else {
        let objection = agent.objection(&payload.value);
        return objection.map_or(Ok(()), |why| not_understood(format!("{a} {name} hook {why}")));
    };
    if event.has_reply() && Config::load(home).0.retention.drops_replies {
        event.drop_reply();
    }
    let offer = answers::offer(home, &payload, &mut event);
    if let Some(order) = answers::open_inbox(home, &payload.value, &mut event) {
        _ = super::print(order);
    }
    // First, so that an older watcher is gone before there is a record that it may not understand.
    watcher::ensure_running(home);
    if let Err(error) = spool::push(home, std::slice::from_ref(&event)) {
        let key = event.key.clone();
        if ask::<()>(home, Request::Deliver(event)).is_err() {
            spool::mark_lost(home, &key);
            return Err(error);
        }
    }
    if let Some(offer) = offer {
        offer.wait(home);
    }
    Ok(())
}
