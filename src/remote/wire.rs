//! What goes over a link: lines of JSON. `burgee link` sends frames, and reads receipts or one request.
//! Fields are only ever added; [`VERSION`] rises only for a change that would mislead an older reader.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::failure::Failure;
use crate::session::rows::Row;
use crate::session::rows::usage::Usage;
use crate::session::{Millis, Verdict, is_default};

pub const VERSION: u32 = 1;
pub const MAX_LINE: usize = 4 << 20;
/// In the units of [`weight`]. 500 rows take about 60,000.
pub const MAX_WEIGHT: usize = 150_000;
pub const MAX_ROWS: usize = 500;
/// With nothing to say, the far side sends an empty frame this often.
pub const BEAT: Duration = Duration::from_secs(8);
/// Two missed beats: the link is lost.
pub const SILENCE: Duration = Duration::from_secs(17);
/// Every frame with news gets a receipt, and so does a beat that comes this long after the last one.
pub const RECEIPT_AFTER: Duration = Duration::from_secs(12);
/// With no receipt for this long, the far side ends.
pub const ABANDONED: Duration = Duration::from_secs(25);

/// Rows and accounts stay JSON until they are cleaned, so that one which cannot be read costs only itself.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub burgee_link: u32,
    /// The sender's clock.
    pub now: Millis,
    /// In the first frame, and when it changes.
    #[serde(skip_serializing_if = "is_default")]
    pub about: Option<About>,
    /// Those that are new or have changed.
    #[serde(skip_serializing_if = "is_default")]
    pub rows: Vec<Value>,
    /// Each change of state since the last frame: its time, and the row as it was then.
    #[serde(skip_serializing_if = "is_default")]
    pub transitions: Vec<(Millis, Value)>,
    /// The refs of those that have gone.
    #[serde(skip_serializing_if = "is_default")]
    pub gone: Vec<String>,
    /// Every [`Account`], when any has changed.
    #[serde(skip_serializing_if = "is_default")]
    pub accounts: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub identity: String,
    pub version: String,
    pub is_installed: bool,
    pub answers: bool,
    /// It has a push address of its own.
    pub pushes: bool,
    /// It has over [`MAX_ROWS`] rows, and sends the most urgent.
    #[serde(skip_serializing_if = "is_default")]
    pub has_more: bool,
    /// When its user last typed a prompt, or in one of those panes.
    #[serde(skip_serializing_if = "is_default")]
    pub input_at: Option<Millis>,
    /// The refs of the waiting sessions whose tmux pane its user is looking at.
    #[serde(skip_serializing_if = "is_default")]
    pub in_view: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Account {
    /// The digest of its login, where that is known.
    pub login: Option<String>,
    pub usage: Usage,
}

/// What a row knows and does not print. It travels as the row's `hints`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hints {
    reported: bool,
    named_window: bool,
}

impl Hints {
    pub fn of(row: &Row) -> Self {
        Self {
            reported: row.reported,
            named_window: row.tmux.as_ref().is_some_and(|tmux| tmux.named_by_user),
        }
    }

    pub fn give_to(self, row: &mut Row) {
        row.reported = self.reported;
        row.tmux.iter_mut().for_each(|tmux| tmux.named_by_user = self.named_window);
    }
}

/// Says that the near side still listens, and which alerts it takes over.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    pub identity: String,
    pub tells: bool,
    pub pushes: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    About,
    Seen(Vec<String>),
    Unread(String),
    Close(String),
    Reply { session: String, text: String },
    Answer { request: String, verdict: Verdict },
    Visit(Visit),
}

/// A request that ends with the user looking at something.
#[derive(Serialize, Deserialize)]
pub struct Visit {
    pub purpose: Purpose,
    /// The launch id under which the far side leaves what a new terminal is to run.
    pub ticket: String,
    /// The age of each terminal that the near side has open to this machine.
    pub terminals: Vec<Millis>,
    /// It is to run in the terminal that asks.
    pub here: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Jump(String),
    Resume(String),
    /// With an `id` for the session, if its agent takes one.
    New {
        project: String,
        agent: Option<String>,
        account: Option<String>,
        id: Option<String>,
    },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    pub error: Option<String>,
    pub said: Option<String>,
    /// Which of the visit's terminals now shows it.
    pub terminal: Option<usize>,
    /// None does, and the ticket is ready.
    pub needs_terminal: bool,
    /// The agent that took the new session's `id`.
    pub agent: Option<String>,
}

/// Roughly how many hundreds of bytes JSON takes once parsed. Small values take forty times their text.
pub fn weight(json: &[u8]) -> usize {
    let (mut in_string, mut is_escaped, mut weight) = (false, false, 0);
    for byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            b',' if !in_string => weight += 1,
            b'[' | b'{' if !in_string => weight += 4,
            _ => {}
        }
    }
    weight
}

impl Frame {
    pub fn at(now: Millis) -> Self {
        Self { burgee_link: VERSION, now, ..Self::default() }
    }

    /// `None` for a line that is no frame, such as a login banner's.
    pub fn parse(line: &[u8]) -> Option<Result<Self, Failure>> {
        #[derive(Deserialize)]
        struct Versioned {
            burgee_link: u32,
        }
        let version = serde_json::from_slice::<Versioned>(line).ok()?.burgee_link;
        if version > VERSION {
            return Some(Err(Failure::other("its burgee is newer than this one; update burgee here")));
        }
        if weight(line) > MAX_WEIGHT {
            return Some(Err(Failure::other("it sent too much at once; give both machines the same burgee")));
        }
        // A frame that is passed over would leave its rows as they were, and wrong.
        let garbled = |_| Failure::other("what it sent cannot be read; give both machines the same burgee");
        Some(serde_json::from_slice(line).map_err(garbled))
    }

    pub fn has_news(&self) -> bool {
        self.about.is_some()
            || self.accounts.is_some()
            || !self.rows.is_empty()
            || !self.gone.is_empty()
            || !self.transitions.is_empty()
    }
}
