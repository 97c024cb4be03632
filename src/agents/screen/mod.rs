//! Reads a tmux pane for the waits that no event tells of. Each agent's `screens.rs` has the patterns.

pub mod poll;

use crate::session::{AskKind, Session, Sight, text};

/// A dialog is drawn at the bottom, within so many lines with words.
const MAX_DIALOG_LINES: usize = 40;
/// A request is recognised by so many characters of its text, since the rest may be wrapped or cut.
const SUBJECT_CHARS: usize = 40;
const BORDERS: [char; 2] = ['│', '┃'];
const POINTERS: [char; 5] = ['❯', '›', '●', '→', '>'];

pub struct Screens {
    /// Paths in its config directory that change when it starts, before any dialog.
    pub start_signs: &'static [&'static str],
    /// Words of the line that says what each dialog asks.
    pub dialogs: &'static [&'static str],
    /// Some of those come once it has a session. Otherwise its events tell of all that do.
    pub in_session: bool,
    /// Words that show with its prompt. A dialog takes the prompt's place, so text above these is only a quotation.
    pub prompt: &'static [&'static str],
    /// A dialog's last line is a choice, is in a box, names Enter or Esc, or has one of these.
    pub endings: &'static [&'static str],
    /// How its title begins at a dialog, in a turn, and between turns.
    pub asking: Option<(char, AskKind)>,
    pub busy: &'static [char],
    pub ready: Option<char>,
    /// Ends the line of the request that is showing, where it makes several at once.
    pub current_request: Option<char>,
    /// Only the title says that a dialog has been answered.
    pub title_answers: bool,
}

impl Screens {
    pub const NONE: Self = Self {
        start_signs: &[],
        dialogs: &[],
        in_session: false,
        prompt: &[],
        endings: &[],
        asking: None,
        busy: &[],
        ready: None,
        current_request: None,
        title_answers: false,
    };

    /// The texts of the session's questions or requests, if only the screen says which of them is showing.
    pub fn rivals(&self, session: &Session) -> Vec<String> {
        if let Some(call) = session.awaited_call().filter(|call| call.questions.len() > 1) {
            return call.questions.iter().map(|question| question.text.clone()).collect();
        }
        let asks = session.asks.iter().filter(|_| self.current_request.is_some());
        let texts: Vec<_> = asks.filter_map(|ask| ask.call.detail.clone()).collect();
        if texts.len() > 1 { texts } else { Vec::new() }
    }

    pub fn read(&self, title: &str, pane: &str, rivals: &[String]) -> Sight {
        let lines = pane.lines().rev().filter(|line| line.chars().any(char::is_alphanumeric));
        let upwards: Vec<_> = lines.take(MAX_DIALOG_LINES).map(str::trim).collect();
        if let Some(shown) = self.request(&upwards, rivals) {
            return Sight::Request(shown.clone());
        }
        let asking = self.asking.filter(|(mark, _)| title.starts_with(*mark)).map(|(_, kind)| kind);
        match (self.dialog(&upwards), asking) {
            (Some(line), _) => Sight::Dialog(AskKind::Question, line),
            (None, Some(kind)) => Sight::Dialog(kind, "waits for you in its terminal".into()),
            _ if title.starts_with(self.busy) => Sight::Busy,
            _ if self.ready.is_some_and(|mark| title.starts_with(mark)) => Sight::Ready,
            _ => Sight::Nothing,
        }
    }

    fn dialog(&self, upwards: &[&str]) -> Option<String> {
        let has = |line: &str, patterns: &[&str]| patterns.iter().any(|words| line.contains(words));
        let last = upwards.first()?;
        let choice = last.trim_start_matches(POINTERS).trim_start().split_once(". ");
        let mut words = last.split(|c: char| !c.is_alphabetic());
        let ends_dialog = last.starts_with(BORDERS)
            || choice.is_some_and(|(number, _)| number.parse::<u8>().is_ok())
            || words.any(|word| ["enter", "esc"].iter().any(|key| word.eq_ignore_ascii_case(key)))
            || has(last, self.endings);
        let mut below_prompt = upwards.iter().take_while(|line| ends_dialog && !has(line, self.prompt));
        let line = below_prompt.find(|line| has(line, self.dialogs))?.trim_matches(BORDERS);
        // The line may run on into an explanation.
        text::sanitize(line.find("? ").map_or(line, |at| &line[..=at]), text::LINE)
    }

    /// The one on the marked line, else the lowest.
    fn request<'a>(&self, upwards: &[&str], rivals: &'a [String]) -> Option<&'a String> {
        let on = |line: &&str| {
            let is_there = |rival: &&String| {
                // A file is shown by a shorter path.
                let subject =
                    rival.rsplit_once('/').filter(|_| rival.starts_with('/')).map_or(&rival[..], |it| it.1);
                let start: String = subject.chars().take(SUBJECT_CHARS).collect();
                !start.is_empty() && line.contains(&start)
            };
            let mut found: Vec<_> = rivals.iter().filter(is_there).collect();
            found.sort_by_key(|rival| (line.contains(*rival), rival.len()));
            found.pop()
        };
        let is_marked = |line: &&&str| {
            self.current_request.is_some_and(|mark| line.trim_end_matches(BORDERS).trim_end().ends_with(mark))
        };
        upwards.iter().filter(is_marked).find_map(on).or_else(|| upwards.iter().find_map(on))
    }
}
