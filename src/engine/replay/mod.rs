//! Plays a recording through the real sources and engine. Its files are written to a scratch home, and its clock
//! and processes are simulated.

mod files;

use std::time::Duration;

use anyhow::Result;
use files::RecordedFiles;
use serde_json::Value;

use super::core::{Engine, Input};
use super::sources::{self, AgentFiles, Changes, Findings, Reading};
use crate::agents::{Agent, Role, Sender};
use crate::session::rows::Transition;
use crate::session::{Board, Event, Facts, Millis, Signal, Via};
use crate::system::Home;
use crate::system::background::Background;
use crate::system::simulation::{self, Simulation};
use crate::view::Snapshot;

pub struct Replay {
    agent: &'static dyn Agent,
    engine: Engine,
    recorded: RecordedFiles,
    /// `None` only during a reading.
    agent_files: Option<AgentFiles>,
    simulation: Simulation,
}

impl Replay {
    pub fn new(agent: &'static dyn Agent) -> Result<Self> {
        let recorded = RecordedFiles::new(agent)?;
        let home = Home::under(recorded.home().into());
        let command = agent.program().map_or(agent.name(), |program| program.command);
        Ok(Self {
            agent,
            engine: Engine::new(Snapshot { home, ..Snapshot::bare(Board::default()) }),
            recorded,
            agent_files: Some(AgentFiles::new(Role::Watcher, Background::new(None), Duration::ZERO)),
            simulation: Simulation { command, ..Simulation::default() },
        })
    }

    pub fn board(&self) -> &Board {
        &self.engine.snapshot().board
    }

    /// What has happened since the last call.
    pub fn transitions(&mut self) -> Vec<Transition> {
        if self.engine.has_transitions() {
            self.engine.publish(self.simulation.now).batch.transitions
        } else {
            Vec::new()
        }
    }

    /// When the watcher would refresh even if nothing happened.
    pub fn next_refresh(&self) -> Option<Millis> {
        let polls = self.agent_files.iter().flat_map(AgentFiles::watch_lists).filter_map(|it| it.again_at);
        polls.chain(self.board().next_follow_up()).map(|at| at.max(self.simulation.now + 1)).min()
    }

    /// Takes one line of the recording, or null if only time has passed, and refreshes.
    pub fn step(&mut self, line: &Value, now: Millis) -> Result<()> {
        let ended = pid_in(line).filter(|_| line["src"] == "process" && line["alive"] == false);
        self.simulation.now = now;
        self.simulation.ended.extend(ended);
        self.recorded.write(line, now)?;
        // The recorder knew of this account, as the watcher does from its name or from the config.
        if line["config_dir"].is_string() {
            let mut known = self.board().clone();
            known.add_account(self.agent.name(), self.recorded.account(line), None);
            self.engine.step(Input::Accounts(known.into()), now);
        }
        let mut simulation = std::mem::take(&mut self.simulation);
        simulation::run(&mut simulation, || {
            self.refresh(self.decode(line, now), now);
            if ended.is_some() {
                self.engine.step(Input::Events(sources::deaths(self.board(), now)), now);
            }
        });
        self.simulation = simulation;
        Ok(())
    }

    fn refresh(&mut self, event: Option<Event>, now: Millis) {
        let Some(files) = self.agent_files.take() else { return };
        let (snapshot, changes) = (self.engine.snapshot().clone(), Changes::everything());
        let Findings { files, accounts, events } =
            Reading { files, snapshot, changes, events: Vec::from_iter(event) }.run();
        accounts.into_iter().for_each(|accounts| self.engine.step(Input::Accounts(accounts.into()), now));
        self.engine.step(Input::Events(events), now);
        self.agent_files = Some(files);
    }

    /// The event that a hook or a status line would have sent.
    fn decode(&self, line: &Value, at: Millis) -> Option<Event> {
        let (agent, payload, account) = (self.agent, &line["payload"], self.recorded.account(line));
        let variables =
            &|name: &str| line["tmux_pane"].as_str().filter(|_| name == "TMUX_PANE").map(Into::into);
        let sender = Sender {
            at,
            caller: agent.recorded_caller(pid_in(line)),
            variables,
            is_marked: false,
            user_home: self.recorded.home(),
        };
        let mut event = match line["src"].as_str()? {
            "hook" => agent.hook(payload, &sender)?,
            "statusline" => agent.status_line(payload, &sender)?,
            "transcript" => {
                let (key, path) = (agent.recorded_opening(payload)?, line["path"].as_str()?);
                let facts = Facts {
                    transcript: Some(path.into()),
                    config_dir: Some(account.clone()),
                    ..Facts::default()
                };
                path.contains(key.id.as_str())
                    .then(|| Event::new(key, at, Via::Registry, vec![Signal::facts(facts)]))?
            }
            _ => return None,
        };
        for signal in &mut event.signals {
            if let Signal::Facts(facts) = signal {
                facts.transcript = facts.transcript.take().map(|path| self.recorded.place(&path));
                facts.config_dir = facts.config_dir.take().map(|_| account.clone());
            }
        }
        Some(event)
    }
}

fn pid_in(line: &Value) -> Option<u32> {
    line["pid"].as_u64()?.try_into().ok()
}
