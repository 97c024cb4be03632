//! `burgee log` and `burgee stats`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use anyhow::{Result, ensure};

use super::since::Since;
use crate::config::Config;
use crate::engine::client;
use crate::render::Renderer;
use crate::session::{Millis, NoteKind, seconds};
use crate::store::journal::{self, Books, Day};
use crate::system::{Home, clock, watcher_lock};
use crate::view::history::Stats;
use crate::view::{self, Row, lookup};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Tell what you missed, session by session
    Log {
        /// Only this session, by its name or id
        name: Option<String>,
        /// A length of time such as 90m or 3d; or a date, `today` or `yesterday`, a time of day, or both
        #[arg(long, default_value = "24h", value_parser = Since::parse)]
        since: Since,
        /// Print one line of JSON for each change
        #[arg(long)]
        json: bool,
    },
    /// Add up turns, time and cost by day and project, and draw today
    Stats {
        /// A number of days such as 30d, today included; a date; or `today`
        #[arg(long, default_value = "7d", value_parser = Since::parse)]
        since: Since,
        /// Print the figures as JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    let (config, now) = (Config::load(home).0, clock::now());
    ensure!(config.history.days > 0, "no history is kept; `burgee config unset history.days` starts one");
    match command {
        Command::Log { name, since, json } => log(home, &config, name, since.instant(now), json),
        Command::Stats { since, json } => stats(home, &config, since.first_day(now)?, json),
    }
}

fn nothing_recorded(home: &Home) -> Result<()> {
    let hint = match watcher_lock::is_held(home) {
        true => "`--since 30d` looks further back",
        false => "the watcher keeps the journal, and the next hook starts it",
    };
    super::print(format_args!("Nothing was recorded in that time; {hint}.\n"))
}

/// The journal remembers sessions for longer than the list does.
fn find_ref(home: &Home, name: &str) -> Result<String> {
    let mut rows = view::all_rows(&client::refresh(home), clock::now());
    if let Ok(row) = lookup::find(&rows, name) {
        return Ok(row.r#ref.clone());
    }
    let mut remembered = BTreeMap::new();
    journal::each(home, 0, |entry| {
        remembered.insert(entry.r#ref.clone(), Row::remembered(entry));
        Ok(())
    })?;
    rows.iter().for_each(|row| _ = remembered.remove(&row.r#ref));
    rows.extend(remembered.into_values());
    Ok(lookup::find(&rows, name)?.r#ref.clone())
}

fn log(home: &Home, config: &Config, name: Option<String>, since: Millis, json: bool) -> Result<()> {
    let only = name.map(|name| find_ref(home, &name)).transpose()?;
    let is_wanted = |r#ref: &String| only.as_ref().is_none_or(|only| only == r#ref);
    let (mut output, mut entries) = (BufWriter::new(std::io::stdout()), Vec::new());
    journal::each(home, since, |mut entry| {
        entry.reply.take_if(|_| !config.privacy.replies);
        match json {
            _ if !is_wanted(&entry.r#ref) => {}
            true => writeln!(output, "{}", serde_json::to_string(&entry)?)?,
            false => entries.push(entry),
        }
        Ok(())
    })?;
    if json {
        return Ok(output.flush()?);
    }
    let mut notes = journal::notes::since(home, since)?;
    notes.retain(|it| is_wanted(&it.r#ref) && (config.privacy.replies || it.note.kind != NoteKind::Prompt));
    let mut rows = view::all_rows(&client::refresh(home), clock::now());
    rows.retain(|row| is_wanted(&row.r#ref));
    match &view::digest::blocks(entries, notes, &rows)[..] {
        [] => nothing_recorded(home),
        blocks => super::print(Renderer::new(home, config).log(blocks, seconds(clock::now()))),
    }
}

fn stats(home: &Home, config: &Config, first: jiff::civil::Date, json: bool) -> Result<()> {
    let (mut books, now) = (Books::load(home), clock::now());
    // The watcher stores a state that goes on only once a minute.
    books.advance(now, (!watcher_lock::is_held(home)).then_some(0));
    let latest = books.finished.into_iter().chain([books.day]).filter(|day| day.date() >= first);
    let stats = Stats::of(Day::past(home, first).chain(latest), books.ledger.strips);
    match json {
        true => super::print(serde_json::to_string(&stats)? + "\n"),
        false if stats.days.is_empty() => nothing_recorded(home),
        false => super::print(Renderer::new(home, config).stats(&stats)),
    }
}
