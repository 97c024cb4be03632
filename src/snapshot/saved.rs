//! Everything besides the board and the config that a view is built from.

use std::collections::BTreeSet;

use super::{Board, Config, Problem};
use crate::saved::arrangement::{Arrangement, Filing, Kept};
use crate::saved::journal::Day;
use crate::saved::requests::PendingRequest;
use crate::saved::silences::Silences;
use crate::saved::usage::Fetched;
use crate::saved::values::Values;
use crate::session::{Key, Session};
use crate::store::{Document, Home, document};
use crate::tools::sound::{self, Cue, Sound};

#[derive(Default)]
pub struct Saved {
    pub arrangement: Arrangement,
    /// Filed conversations that the board has forgotten.
    pub recalled: Vec<Session>,
    pub silences: Silences,
    pub fetched: Fetched,
    pub values: Values,
    /// The latest day in the journal, which may be over.
    pub today: Day,
    /// The sounds that a menu offers.
    pub sounds: Vec<Sound>,
    /// The ids of the requests whose hook is still waiting.
    pub open_requests: BTreeSet<String>,
    /// What could not be read.
    pub problems: Vec<Problem>,
}

impl Saved {
    pub fn load(home: &Home, config: &Config, board: &Board) -> Self {
        let mut saved = Self { problems: document::set_aside_problems(home), ..Self::default() };
        saved.arrangement = saved.read(home);
        saved.recall(home, board);
        saved.silences = saved.read(home);
        saved.fetched = Fetched::load(home).unwrap_or_default();
        if config.history.days > 0 {
            saved.today = Day::load(home).unwrap_or_default();
        }
        if !config.values.is_empty() {
            saved.values = Values::current(home);
        }
        if config.alerts.sound {
            saved.find_sounds(home, config);
        }
        if config.answers.enabled {
            let ids = board.live().filter_map(|session| Some(&session.asks.first()?.request.as_ref()?.id));
            let is_open =
                |id: &&String| PendingRequest::named(home, id).is_some_and(|pending| pending.is_open());
            saved.open_requests = ids.filter(is_open).cloned().collect();
        }
        saved
    }

    fn read<D: Document>(&mut self, home: &Home) -> D {
        D::load(home).map_err(|error| self.problems.push(Problem::new("state", error))).unwrap_or_default()
    }

    /// The copies are read only when a filed session is missing from the board.
    fn recall(&mut self, home: &Home, board: &Board) {
        let filed =
            self.arrangement.sessions.iter().filter(|(_, marks)| matches!(marks.filing, Filing::In(_)));
        let keys =
            filed.filter_map(|(key, _)| key.split_once('/').and_then(|(agent, id)| Key::parse(agent, id)));
        let missing: BTreeSet<_> = keys.filter(|key| board.get(key).is_none()).collect();
        if !missing.is_empty() {
            let Kept(copies) = self.read(home);
            self.recalled = copies.into_iter().filter(|copy| missing.contains(&copy.key)).collect();
        }
    }

    fn find_sounds(&mut self, home: &Home, config: &Config) {
        self.sounds = sound::offered(home);
        for cue in Cue::ALL {
            let choice = cue.configured(&config.alerts.sounds);
            let is_known =
                sound::is_silence(choice) || self.sounds.iter().any(|sound| sound.id == sound::id(choice));
            if !is_known && let Err(error) = sound::locate(home, choice) {
                self.problems.push(Problem::new("config", format!("alerts.sounds.{}: {error}", cue.name())));
            }
        }
    }
}
