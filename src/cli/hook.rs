//! `burgee hook AGENT`. Silent and successful whatever happens: output would reach the model, and exit
//! code 2 would refuse the agent's tool.

use std::ffi::OsString;
use std::io::{self, BufReader, IsTerminal};

use anyhow::Result;

use crate::agents::{self, Sender};
use crate::store::{Home, log, spool};
use crate::system::{clock, json};
use crate::{answers, watcher};

pub fn run(args: &[OsString]) {
    std::panic::set_hook(Box::new(|_| std::process::exit(0)));
    let Ok(home) = Home::from_env() else { return };
    if let Err(error) = record(&home, args) {
        log::note(&home, error.context("hook"));
    }
}

fn record(home: &Home, args: &[OsString]) -> Result<()> {
    let at = clock::now();
    let agent = args.first().and_then(|agent| agents::named(agent.to_str()?));
    let Some(agent) = agent.filter(|_| !io::stdin().is_terminal()) else { return Ok(()) };
    let Some(payload) = json::read_object(BufReader::with_capacity(64 << 10, io::stdin())) else {
        return Ok(());
    };
    let variables = &|name: &str| std::env::var(name).ok();
    let sender = Sender { at, caller: agent.caller(variables), variables, user_home: &home.user };
    let Some(mut event) = agent.hook(&payload.value, &sender) else { return Ok(()) };
    let offer = answers::offer(home, &payload, &mut event);
    spool::push(home, &[event])?;
    watcher::ensure_running(home);
    if let Some(offer) = offer {
        offer.wait(home);
    }
    Ok(())
}
