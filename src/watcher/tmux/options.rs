//! The commands that bring a server's options to what is wanted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};

use crate::engine::sources::windows::{self, Windows};
use crate::tools::program::TimedOut;
use crate::tools::tmux::{NoServer, Server, escape};

/// tmux refuses a command line of about 16 KB.
const MAX_COMMAND: usize = 12_000;
const LISTING: &str = "#{pid} #{pane_id} #{window_id} #{session_id} \
    #{!=:#{@burgee_pane},} #{!=:#{@burgee_window},} #{!=:#{@burgee_session},} \
    #{!=:#{@burgee},} #{!=:#{@burgee_short},}";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Global,
    /// The counts for a narrow bar.
    Short,
    Session(String),
    Window(String),
    Pane(String),
}

/// What should be set; all else should not.
pub type Options = BTreeMap<Scope, String>;

#[derive(Clone, Default, PartialEq)]
pub struct Layout {
    pub server_pid: u32,
    /// For each pane: itself, its window, and each session that has the window.
    pub scopes: BTreeMap<String, BTreeSet<Scope>>,
    /// What each pane's session and window are called.
    pub names: Windows,
}

pub struct Applied {
    pub layout: Layout,
    /// Why tmux would not take some value. That option is left unset.
    pub refusal: Option<anyhow::Error>,
}

/// Sets only what differs from `shown`, since each change repaints every client, and what names an option of
/// the user's, which may have changed.
pub async fn apply(server: &Server, socket: &Path, shown: &Options, wanted: &Options) -> Result<Applied> {
    let is_due =
        |(scope, value): &(&Scope, &String)| shown.get(scope) != Some(value) || escape::has_options(value);
    let changed: Vec<_> = wanted.iter().filter(is_due).collect();
    let gone = shown.keys().filter(|scope| !wanted.contains_key(scope)).map(|scope| command(scope, None));
    let format = [LISTING, " ", windows::FORMAT].concat();
    let list = ["list-panes", "-a", "-F", &format];
    let sets = changed.iter().map(|(scope, value)| command(scope, Some(value)));
    let mut refusal = None;
    let listing = match run(server, sets.chain(gone).chain([list.map(Into::into).into()])).await {
        Err(error) if is_refusal(&error) => {
            let listing = server.run_async(list).await?;
            for (scope, value) in changed {
                match server.run_async(command(scope, Some(value))).await {
                    Err(error) if is_refusal(&error) => {
                        refusal = Some(error.context(format!("{} is left empty", name(scope))));
                        server.run_async(command(scope, None)).await?;
                    }
                    set => _ = set?,
                }
            }
            listing
        }
        listing => listing?,
    };
    let (mut layout, set) = parse(&listing).context("tmux's list of panes makes no sense")?;
    layout.names = windows::parse(socket, &listing);
    // A watcher that was killed leaves its values behind, and so does a call that failed.
    run(server, set.iter().filter(|scope| !wanted.contains_key(scope)).map(|scope| command(scope, None)))
        .await?;
    Ok(Applied { layout, refusal })
}

fn is_refusal(error: &anyhow::Error) -> bool {
    !error.is::<TimedOut>() && !error.is::<NoServer>()
}

fn name(scope: &Scope) -> &'static str {
    match scope {
        Scope::Global => "@burgee",
        Scope::Short => "@burgee_short",
        Scope::Session(_) => "@burgee_session",
        Scope::Window(_) => "@burgee_window",
        Scope::Pane(_) => "@burgee_pane",
    }
}

/// `-q` lets the rest of a chain run when a pane has gone.
fn command(scope: &Scope, value: Option<&str>) -> Vec<String> {
    let (flags, target) = match scope {
        Scope::Global | Scope::Short => ("-qg", None),
        Scope::Session(id) => ("-q", Some(id)),
        Scope::Window(id) => ("-qw", Some(id)),
        Scope::Pane(id) => ("-qp", Some(id)),
    };
    let (how, value) = match value {
        None => ("u", None),
        Some(value) if escape::has_options(value) => {
            ("F", Some(escape::argument(&escape::with_options(value))))
        }
        Some(value) => ("", Some(escape::argument(value))),
    };
    let mut words = vec!["set-option".into(), format!("{flags}{how}")];
    words.extend(target.into_iter().flat_map(|id| ["-t".into(), id.clone()]));
    words.extend([name(scope).into()].into_iter().chain(value));
    words
}

/// Chains the commands into as few calls as fit, and returns what the last one printed.
async fn run(server: &Server, commands: impl Iterator<Item = Vec<String>>) -> Result<String> {
    let size = |words: &[String]| words.iter().map(|word| word.len() + 1).sum::<usize>();
    let mut chain: Vec<String> = Vec::new();
    for words in commands {
        if !chain.is_empty() && size(&chain) + size(&words) > MAX_COMMAND {
            server.run_async(std::mem::take(&mut chain)).await?;
        }
        chain.extend((!chain.is_empty()).then(|| ";".into()).into_iter().chain(words));
    }
    if chain.is_empty() { Ok(String::new()) } else { server.run_async(chain).await }
}

/// The layout, and where one of our options is set.
fn parse(listing: &str) -> Option<(Layout, BTreeSet<Scope>)> {
    let (mut layout, mut set) = (Layout::default(), BTreeSet::new());
    for line in listing.lines() {
        let [pid, pane, window, session, flags @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        layout.server_pid = pid.parse().ok()?;
        let own = [
            Scope::Pane(pane.to_string()),
            Scope::Window(window.to_string()),
            Scope::Session(session.to_string()),
        ];
        layout.scopes.entry(pane.to_string()).or_default().extend(own.clone());
        let scopes = own.into_iter().chain([Scope::Global, Scope::Short]);
        set.extend(scopes.zip(flags).filter(|(_, flag)| **flag == "1").map(|(scope, _)| scope));
    }
    Some((layout, set))
}
