//! `burgee link --once`: does one thing for another machine, under this one's settings, and says how it went.

use anyhow::{Context, Result};

use super::link;
use crate::actions::answers;
use crate::actions::projects::Project;
use crate::actions::start::NewArgs;
use crate::actions::visitor::Visitor;
use crate::actions::{Caller, Outcome, anywhere, close, jump, launch, start};
use crate::config::Config;
use crate::remote::wire::{Answer, Ask, Frame, Purpose, Visit};
use crate::store::arrangement::Arrangement;
use crate::system::{Document, Home, clock};
use crate::tools::tmux::focus;

pub fn run(home: &Home) -> Result<()> {
    let answer =
        act(home).unwrap_or_else(|error| Answer { error: Some(format!("{error:#}")), ..Answer::default() });
    let about = Some(link::about(home, &Config::load(home).0));
    link::send(&Frame { about, answer: Some(answer), ..Frame::at(clock::now()) })
}

fn act(home: &Home) -> Result<Answer> {
    let ask =
        link::read().and_then(Result::ok).context("its burgee does not know this request; update it")?;
    let caller = || {
        let mut caller = Caller::new(home);
        // A request goes no further than this machine.
        caller.snapshot.machines.clear();
        caller
    };
    let said = match ask {
        Ask::About => None,
        Ask::Seen(refs) => {
            let caller = caller();
            refs.iter().try_for_each(|own| focus::see(home, &caller.snapshot.find(own)?.key))?;
            None
        }
        Ask::Unread(own) => {
            let snapshot = caller().snapshot;
            anywhere::mark_unread(&snapshot, &snapshot.row(&own)?)?;
            None
        }
        Ask::Reply { session, text } => {
            let snapshot = caller().snapshot;
            answers::reply(&snapshot, &snapshot.row(&session)?, &text)?;
            None
        }
        Ask::Close(own) => {
            let caller = caller();
            words(close::close(&caller, caller.snapshot.find(&own)?)?)
        }
        Ask::Answer { request, verdict } => Some(answers::answer(&caller().snapshot, &request, verdict)?),
        Ask::Visit(visit) => return receive(caller(), visit),
    };
    Ok(Answer { said, ..Answer::default() })
}

fn receive(caller: Caller, Visit { purpose, ticket, terminals, here }: Visit) -> Result<Answer> {
    let caller = Caller { here, visitor: Some(Visitor { terminals, ..Visitor::default() }), ..caller };
    let (snapshot, home) = (&caller.snapshot, &caller.snapshot.home);
    let outcome = match purpose {
        Purpose::Jump(own) => jump::to(&caller, snapshot.find(&own)?)?,
        Purpose::Resume(name) => jump::resume_named(&caller, &name)?,
        Purpose::New { project, agent, account, id } => {
            let project = Project::find(snapshot, &Arrangement::load(home)?, &project)?;
            start::new(&caller, &project, &NewArgs { folder: None, agent, account, id })?
        }
    };
    let visitor = caller.visitor.unwrap_or_default();
    let answer = Answer {
        terminal: visitor.chosen.get(),
        agent: visitor.agent.get().map(Into::into),
        ..Answer::default()
    };
    Ok(match outcome {
        Outcome::Become(command) => {
            launch::leave(home, &ticket, &command)?;
            Answer { needs_terminal: true, ..answer }
        }
        other => Answer { said: words(other), ..answer },
    })
}

fn words(outcome: Outcome) -> Option<String> {
    if let Outcome::Say(words) = outcome { Some(words) } else { None }
}
