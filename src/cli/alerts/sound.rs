//! `burgee alerts sound`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::cli::print;
use crate::config;
use crate::engine::client;
use crate::store::arrangement::Arrangement;
use crate::store::silences::Silences;
use crate::system::{Document, Home, clock};
use crate::tools::sound::{self, Cue};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the sounds that have names
    List,
    /// Play a sound
    Play {
        /// A name from `burgee alerts sound list`, or a file
        sound: String,
    },
    /// Choose the sound for a session, for a folder, or for everything else
    Set {
        /// A name from `burgee alerts sound list`, a file, or `none` for silence
        sound: String,
        #[command(flatten)]
        scope: Scope,
        /// Play it too
        #[arg(long)]
        play: bool,
    },
    /// Take a choice back, so that the folder's sound, the general one or the shipped one applies
    Unset(Scope),
}

#[derive(clap::Args)]
pub struct Scope {
    /// Only on this occasion; without it, when a session needs you and when it is done
    #[arg(long, ignore_case = true)]
    when: Option<Cue>,
    /// For this session: its id, or the start of one
    #[arg(long, value_name = "ID", conflicts_with = "folder")]
    session: Option<String>,
    /// For the sessions filed in this folder
    #[arg(long)]
    folder: Option<String>,
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    match command {
        Command::List => {
            print(sound::all(home).into_iter().map(|sound| sound.name + "\n").collect::<String>())
        }
        Command::Play { sound } => preview(home, &checked(home, &sound)?),
        Command::Unset(scope) => choose(home, scope, None),
        Command::Set { sound, scope, play } => {
            let choice = checked(home, &sound)?;
            choose(home, scope, Some(&choice))?;
            if play { preview(home, &choice) } else { Ok(()) }
        }
    }
}

/// What was typed, in a form that means the same from any folder.
fn checked(home: &Home, typed: &str) -> Result<String> {
    if sound::is_silence(typed) {
        return Ok(sound::SILENCE.into());
    }
    let is_named = sound::all(home).iter().any(|known| known.id == sound::id(typed));
    if !is_named && Path::new(typed).is_file() {
        let path = std::path::absolute(typed)?.into_os_string().into_string();
        return path.ok().context("that file's path is not UTF-8; move it or rename it");
    }
    sound::locate(home, typed).map(|_| typed.trim().into())
}

fn preview(home: &Home, choice: &str) -> Result<()> {
    if sound::is_silence(choice) {
        Ok(())
    } else {
        sound::play(home, &sound::locate(home, choice)?).map(drop)
    }
}

fn choose(home: &Home, Scope { when, session, folder }: Scope, choice: Option<&str>) -> Result<()> {
    let cues = when.map_or(vec![Cue::NeedsYou, Cue::Done], |cue| vec![cue]);
    let apply = |sounds: &mut BTreeMap<Cue, String>| {
        sounds.retain(|cue, _| !cues.contains(cue));
        sounds.extend(cues.iter().filter_map(|cue| Some((*cue, choice?.into()))));
    };
    let general = session.is_none() && folder.is_none();
    ensure!(
        general || when != Some(Cue::Usage),
        "plan limits have one sound; leave out --session and --folder"
    );
    if let Some(id) = session {
        let key = client::refresh(home).row(&id)?.r#ref;
        return Silences::change(home, |silences| apply(&mut silences.session(&key, clock::now()).sounds));
    }
    if let Some(folder) = folder {
        let id = Arrangement::load(home)?.folder(&folder)?.id.clone();
        return Silences::change(home, |silences| apply(silences.folder_sounds.entry(id).or_default()));
    }
    let mut keys = cues.iter().map(|cue| format!("alerts.sounds.{}", cue.name()));
    keys.try_for_each(|key| match choice {
        Some(choice) => config::set(home, &key, toml::Value::from(choice)),
        None => config::unset(home, &key),
    })
}
