//! Starting an agent: on an old conversation, on a background one, or afresh.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::launch::{self, Launch, RESUME};
use super::projects::Project;
use super::routes::{self, Os};
use super::{Caller, Outcome, place, terminals};
use crate::agents::{self, JobCommands, Program, accounts};
use crate::session::{Facts, Key, Millis, Session, SessionId, text};
use crate::store::arrangement::{Arrangement, Expected, Filing};
use crate::system::{Home, clock};

/// A shared server reports an end as a terminal rejoins the conversation.
const REJOIN_TAKES: Millis = 15_000;
/// The shortest time that an agent can be set to keep a transcript.
const TRANSCRIPTS_LAST: Millis = 86_400_000;

fn program(agent: &str) -> Result<&'static Program> {
    agents::named(agent).and_then(|agent| agent.program()).with_context(|| {
        let known: Vec<_> = agents::names().collect();
        format!("burgee cannot start '{}'; it knows {}", text::flatten(agent), known.join(", "))
    })
}

pub(super) fn job_commands(session: &Session) -> Result<&'static JobCommands> {
    program(&session.key.agent)?.jobs.as_ref().context("its agent has no commands for background jobs")
}

/// The value of the agent's folder variable that selects a session's account; `None` for the default.
fn account_of(home: &Home, program: &Program, facts: &Facts) -> Option<String> {
    let other = facts.config_dir.as_ref().filter(|dir| **dir != home.user.join(program.config_dir));
    facts.config_dir_spelled.clone().or_else(|| other.map(|dir| dir.display().to_string()))
}

fn agent_launch(
    home: &Home,
    program: &Program,
    args: &[&str],
    dir: &Path,
    account: Option<String>,
) -> Result<Launch> {
    let mut launch = Launch::new(home, program.command, args, dir)?;
    launch.variables.extend(program.config_dir_variable.map(|name| (name.into(), account)));
    Ok(launch)
}

/// Runs a session's agent, under its account.
pub(super) fn own_agent(home: &Home, session: &Session, args: &[&str], dir: &Path) -> Result<Launch> {
    let program = program(&session.key.agent)?;
    agent_launch(home, program, args, dir, account_of(home, program, &session.facts))
}

pub(super) fn resume_launch_id(key: &Key) -> String {
    format!("{RESUME}{}-{}", key.agent, key.id)
}

pub(super) fn resumption(caller: &Caller, session: &Session) -> Result<Launch> {
    let args = [program(&session.key.agent)?.resume, &[session.key.id.as_str()]].concat();
    ensure!(!session.is_reported(), "its row comes from `burgee report`, and is not a conversation");
    let dir = session.home_dir().context("it never said which directory it worked in")?;
    own_agent(caller.home(), session, &args, dir)
}

pub(super) fn reopen(caller: &Caller, session: &Session, may_take_over: bool) -> Result<Outcome> {
    let Session { key, facts, .. } = session;
    let application = routes::conversation(Os::THIS, session).filter(|_| !caller.here);
    let shared = facts.shared_process == Some(true);
    let reopen = || {
        // Agents delete old transcripts, and would say so in a window that closes at once.
        let is_old = !session.is_live() && clock::now() - session.since > TRANSCRIPTS_LAST;
        if let Some(path) = facts.transcript.as_ref().filter(|path| is_old && !caller.here && !path.exists())
        {
            bail!("its transcript {} is gone; `--here` tries anyway", path.display());
        }
        if let Some(stages) = application {
            return place::follow(caller, &stages);
        }
        let mut launch = resumption(caller, session)?;
        launch.needs_own_terminal = !may_take_over;
        // A process started before the conversation last ended has since moved on to another.
        let since = if session.is_live() { 0 } else { session.since - if shared { REJOIN_TAKES } else { 0 } };
        terminals::open(caller, &resume_launch_id(key), launch, Some(facts), since)
    };
    reopen().with_context(|| format!("cannot resume {}", key.id))
}

/// Shows a background session in a terminal.
pub(super) fn attach(caller: &Caller, session: &Session, job: &str) -> Result<Outcome> {
    let job = SessionId::parse(job).context("its background job has no usable id")?;
    let dir = session.home_dir().filter(|dir| dir.is_dir()).unwrap_or(&caller.home().user);
    let launch = own_agent(caller.home(), session, &[job_commands(session)?.attach, job.as_str()], dir)?;
    terminals::open(caller, &format!("attach-{job}"), launch, Some(&session.facts), 0)
}

/// What the user asks of a new session. The rest follows the project's latest one.
#[derive(clap::Args)]
pub struct NewArgs {
    /// File it in this folder, which is made if need be
    #[arg(long)]
    pub folder: Option<String>,
    #[arg(long, help = format!("{} [default: as the project's latest session]", agents::names_in_words()))]
    pub agent: Option<String>,
    /// The account's label [default: as the project's latest session]
    #[arg(long)]
    pub account: Option<String>,
    /// The id under which another machine will file it.
    #[arg(skip)]
    pub id: Option<String>,
}

pub fn new(caller: &Caller, project: &Project, wanted: &NewArgs) -> Result<Outcome> {
    let home = caller.home();
    let dir = project.dir.as_ref().with_context(|| {
        format!("{} has no known directory that is free of other agents; give its path", project.name)
    })?;
    let example = project.example.as_ref().filter(|session| program(&session.key.agent).is_ok());
    let wanted_agent = wanted.agent.as_ref().map(|agent| agent.trim().to_lowercase());
    let agent = wanted_agent
        .as_deref()
        .or(example.map(|session| session.key.agent.as_str()))
        .unwrap_or(agents::DEFAULT.name());
    let program = program(agent)?;
    let account = match (&wanted.account, example.filter(|session| session.key.agent == agent)) {
        (Some(label), _) => labelled_account(caller, agent, label)?,
        (None, Some(example)) => account_of(home, program, &example.facts),
        (None, None) => program.config_dir_variable.and_then(|name| std::env::var(name).ok()),
    };
    let given = wanted.id.as_deref().and_then(SessionId::parse).map(|id| id.to_string());
    let id = given.clone().map_or_else(random_uuid, Ok)?;
    // Where the agent accepts an id, there is no doubt which session to file.
    let id_flag = program.id_flag.filter(|_| wanted.folder.is_some() || given.is_some());
    if let Some(visitor) = caller.visitor.as_ref().filter(|_| id_flag.is_some()) {
        visitor.agent.set(agents::named(agent).map(|agent| agent.name()));
    }
    let key = id_flag.and_then(|_| Key::parse(agent, &id));
    let args = id_flag.map_or(Vec::new(), |flag| vec![flag, &id]);
    let launch = agent_launch(home, program, &args, dir, account)?;
    let at = clock::now();
    if let Some(folder) = &wanted.folder {
        Arrangement::change(home, |arrangement| {
            let folder = arrangement.folder_or_new(folder)?.id.clone();
            let sessions = caller.snapshot.board.sessions().iter();
            let others = sessions
                .filter(|session| session.home_dir() == Some(dir))
                .map(|session| session.key.to_string());
            match &key {
                Some(key) => arrangement.file(key, Filing::In(folder)),
                None => arrangement.expected.push(Expected {
                    agent: agent.into(),
                    dir: dir.clone(),
                    folder,
                    at,
                    others: others.collect(),
                }),
            }
            Ok(())
        })?;
    }
    // Someone at a terminal wants it there; a click in a menu has only the project's habits to go by.
    let origin = example.map(|session| &session.facts).filter(|_| !launch::at_a_terminal());
    terminals::open(caller, &format!("new-{id}"), launch, origin, 0).inspect_err(|_| {
        _ = Arrangement::change(home, |arrangement| {
            arrangement.expected.retain(|expected| expected.at != at);
            key.iter().for_each(|key| arrangement.file(key, Filing::ByRule));
            Ok(())
        });
    })
}

fn labelled_account(caller: &Caller, agent: &str, label: &str) -> Result<Option<String>> {
    let mut known = accounts::all(caller.home(), &caller.snapshot.config, &caller.snapshot.board);
    known.retain(|account| account.agent == agent);
    match known.iter().find(|account| account.label.to_lowercase() == label.trim().to_lowercase()) {
        Some(account) => Ok(account.variable.clone()),
        None => {
            let labels: Vec<_> = known.iter().map(|account| account.label.as_str()).collect();
            bail!("{agent} has no account '{}'; it has: {}", text::flatten(label), labels.join(", "))
        }
    }
}

pub(super) fn random_uuid() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make an id: {error}"))?;
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok([0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex::encode(&bytes[part])).join("-"))
}
