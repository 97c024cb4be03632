//! Reads the user's choices and the other stored files that a view shows.

use std::collections::BTreeSet;

use crate::config::Config;
use crate::session::{Board, Key, Problem, Route, Session};
use crate::store::arrangement::{Filing, Kept};
use crate::store::requests::PendingRequest;
use crate::store::usage::Fetched;
use crate::system::{Document, Home, document};
use crate::tools::sound::{self, Cue};
use crate::view::Saved;

impl Saved {
    /// All but `today` and `values`.
    pub fn load(home: &Home, config: &Config, board: &Board) -> Self {
        let mut saved = Self { problems: document::set_aside_problems(home), ..Self::default() };
        saved.arrangement = saved.read(home);
        saved.recall(home, board);
        saved.silences = saved.read(home);
        saved.fetched = Fetched::load(home).unwrap_or_default();
        if config.alerts.sound {
            saved.find_sounds(home, config);
        }
        if config.answers.enabled {
            let open = board.live().filter_map(|session| {
                let ask = session.asks.first()?;
                let id = &ask.request.as_ref()?.id;
                let is_open = match ask.terms.route {
                    Route::Server => session.inbox().is_some() && ask.call.id.is_some(),
                    Route::Hook | Route::Plugin => PendingRequest::named(home, id)?.is_open(),
                };
                is_open.then(|| id.clone())
            });
            saved.open_requests = open.collect();
        }
        saved
    }

    /// Whether a change of the board alone calls for another load.
    pub fn depends_on_board(&self, board: &Board) -> bool {
        let has_request = |session: &Session| session.asks.first().is_some_and(|ask| ask.request.is_some());
        !self.open_requests.is_empty()
            || board.live().any(has_request)
            || self.missing(board) != self.looked_for
    }

    /// The filed sessions that are not on the board.
    fn missing(&self, board: &Board) -> BTreeSet<Key> {
        let filed =
            self.arrangement.sessions.iter().filter(|(_, marks)| matches!(marks.filing, Filing::In(_)));
        let keys = filed.filter_map(|(key, _)| Key::from_ref(key));
        keys.filter(|key| board.get(key).is_none()).collect()
    }

    fn read<D: Document>(&mut self, home: &Home) -> D {
        D::load(home).map_err(|error| self.problems.push(Problem::new("state", error))).unwrap_or_default()
    }

    /// The copies are read only when a filed session is missing from the board.
    fn recall(&mut self, home: &Home, board: &Board) {
        self.looked_for = self.missing(board);
        if !self.looked_for.is_empty() {
            let Kept(copies) = self.read(home);
            self.recalled = copies.into_iter().filter(|copy| self.looked_for.contains(&copy.key)).collect();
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
