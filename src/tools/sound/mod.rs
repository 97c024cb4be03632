//! Which sounds there are, and playing one.

mod chime;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::config::cue::{Cue, SILENCE, is_silence};
use crate::session::text;
use crate::system::{Home, IS_MACOS, atomic, file};
use crate::tools::program;

const EXTENSIONS: [&str; 9] = ["wav", "aiff", "aif", "caf", "m4a", "mp3", "oga", "ogg", "flac"];
const PLAYERS: [&str; 4] = ["afplay", "pw-play", "paplay", "aplay"];
const MAX_PLAY: Duration = Duration::from_secs(10);
const MAX_OFFERED: usize = 40;
const MACOS_FOLDERS: [&str; 3] = ["~/Library/Sounds", "/Library/Sounds", "/System/Library/Sounds"];
const LINUX_FOLDERS: [&str; 2] = ["~/.local/share/sounds", "/usr/share/sounds/freedesktop/stereo"];

/// A choice as a word that is safe in a menu action. An id's id is itself.
pub fn id(choice: &str) -> String {
    if is_silence(choice) {
        return SILENCE.into();
    }
    if choice.contains('/') {
        return "file".into();
    }
    let mut id = String::new();
    for byte in choice.trim().to_lowercase().bytes() {
        if byte.is_ascii_alphanumeric() || b"._".contains(&byte) || (byte == b'-' && !id.is_empty()) {
            id.push(byte.into());
        } else {
            _ = write!(id, "_{byte:02x}");
        }
    }
    id
}

/// For the menu. Linux has none, so a render there is spared its long list of desktop event sounds.
pub fn offered(home: &Home) -> Vec<Sound> {
    let mut sounds = named(files(home, if IS_MACOS { &MACOS_FOLDERS } else { &[] }));
    sounds.truncate(MAX_OFFERED);
    sounds
}

pub fn all(home: &Home) -> Vec<Sound> {
    named(every_file(home))
}

fn named(files: Vec<(String, PathBuf)>) -> Vec<Sound> {
    let names = chime::ALL.iter().map(|chime| chime.name).chain(files.iter().map(|(name, _)| name.as_str()));
    let mut ids = BTreeSet::from([SILENCE.to_owned()]);
    let sounds =
        names.filter_map(|name| Some(Sound { id: id(name), name: text::sanitize(name, text::NAME)? }));
    sounds.filter(|sound| ids.insert(sound.id.clone())).collect()
}

fn every_file(home: &Home) -> Vec<(String, PathBuf)> {
    files(home, if IS_MACOS { &MACOS_FOLDERS } else { &LINUX_FOLDERS })
}

/// The sound files in the user's `sounds` folder and then in `system`, each with its name.
fn files(home: &Home, system: &[&str]) -> Vec<(String, PathBuf)> {
    let folders = system.iter().map(|folder| home.expand(folder.as_ref()));
    let paths =
        [home.config.join("sounds")].into_iter().chain(folders).flat_map(|folder| file::list(&folder));
    let with_name = |path: PathBuf| {
        let (name, extension) = file::name(&path).rsplit_once('.')?;
        let is_sound = EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
        (is_sound && !name.starts_with('.')).then(|| (name.to_owned(), path.clone()))
    };
    paths.filter_map(with_name).collect()
}

/// The file for a name or a path. A relative path starts at the config folder.
pub fn locate(home: &Home, choice: &str) -> Result<PathBuf> {
    let wanted = id(choice);
    if let Some(chime) = chime::ALL.iter().find(|chime| id(chime.name) == wanted) {
        let path = home.state.join(format!("chimes/{wanted}.wav"));
        let wave = chime.wave();
        if std::fs::read(&path).ok().as_ref() != Some(&wave) {
            atomic::replace(&path, &wave)?;
        }
        return Ok(path);
    }
    let is_wanted = |(name, path): &(String, PathBuf)| id(name) == wanted || id(file::name(path)) == wanted;
    let by_name = (!choice.contains('/')).then(|| every_file(home).into_iter().find(is_wanted)).flatten();
    let path =
        by_name.map_or_else(|| home.config.join(home.expand(choice.trim().as_ref())), |(_, path)| path);
    let choice = text::flatten(choice);
    ensure!(
        path.is_file(),
        "there is no sound '{choice}'; give a file, or a name from `burgee alerts sound list`"
    );
    Ok(path)
}

/// Tries each player that is installed, since one can be there with no sound server behind it.
/// Returns the one that worked.
pub fn play(home: &Home, path: &Path) -> Result<&'static str> {
    let is_wave = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wav"));
    // aplay plays any other format as loud noise.
    let suited = PLAYERS.iter().filter(|player| **player != "aplay" || is_wave);
    let mut failure = None;
    for (player, program) in suited.filter_map(|player| Some((player, program::find(home, player)?))) {
        let began = Instant::now();
        match program::output(Command::new(program).arg(path), MAX_PLAY) {
            Err(error) if began.elapsed() < MAX_PLAY => failure = Some(error),
            _ => return Ok(player),
        }
    }
    match failure {
        Some(error) => Err(error).with_context(|| format!("cannot play {}", path.display())),
        None => bail!("nothing can play {}; install pw-play, paplay or (for WAV) aplay", path.display()),
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Sound {
    /// What to pass to `burgee alerts sound`. Safe to use in an action.
    pub id: String,
    /// Its name.
    pub name: String,
}
