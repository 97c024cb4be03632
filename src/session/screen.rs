//! What the screen adds to the events. Its text can add a wait or pick a request, and never ends a turn.

use super::model::Turn;
use super::{Ask, AskKind, Call, Level, Millis, Session, Sight, Via, text};

/// The call id of a dialog that only the screen has shown.
const ON_SCREEN: &str = "screen";

impl Ask {
    /// A request to run an MCP tool. Once allowed, the tool can open a form, and no event need tell of either.
    pub fn may_become_form(&self) -> bool {
        self.kind == AskKind::Permission && self.call.tool.starts_with("mcp__")
    }

    pub(super) fn is_from_screen(&self) -> bool {
        self.call.id.as_deref() == Some(ON_SCREEN)
    }
}

impl Session {
    /// Whether only the screen can say that the present state is over.
    pub fn rests_on_screen(&self) -> bool {
        self.asks.iter().any(Ask::is_from_screen)
            || self.evidence.stopping && self.evidence.turn == Turn::Finished
    }

    pub(super) fn take_sight(&mut self, shows: Sight, at: Millis) {
        let before = self.asks.extract_if(.., |ask| ask.is_from_screen()).last();
        if self.evidence.turn == Turn::Finished {
            self.evidence.stopping = shows == Sight::Busy;
        }
        if matches!(shows, Sight::Dialog(AskKind::Question, _)) && self.asks.iter().all(Ask::may_become_form)
        {
            self.asks.clear();
        }
        match shows {
            Sight::Dialog(kind, line) if self.asks.is_empty() => {
                // The next of several dialogs is a new wait.
                if before.is_some_and(|ask| ask.call.detail.as_ref() != Some(&line)) {
                    self.since = at;
                }
                let (id, label) = (Some(ON_SCREEN.into()), text::cut(line.clone(), text::NAME));
                let call = Call { id, label, detail: Some(line), ..Call::default() };
                self.asks.push(Ask { at, ..Ask::new(kind, call) });
            }
            // The others stay, so that no request becomes the only one, and answerable, by the screen's word.
            Sight::Request(shown) => {
                let position = self.asks.iter().position(|ask| ask.call.detail.as_ref() == Some(&shown));
                if let Some(position) = position {
                    self.asks[..=position].rotate_right(1);
                }
                for call in self.asks.iter_mut().map(|ask| &mut ask.call).chain(&mut self.calls) {
                    call.showing =
                        call.questions.iter().position(|it| it.text == shown).unwrap_or(call.showing);
                }
            }
            Sight::Ready => self.halt(at),
            Sight::Dialog(..) | Sight::Busy | Sight::Nothing => {}
        }
    }

    /// Nothing announces a rewind. It is made in a dialog, and the status line then counts fewer tokens.
    pub(super) fn notice_rewind(&mut self, tokens: Option<u64>, via: Via, at: Millis) {
        let at_dialog = self.evidence.status.is_some_and(|it| it.level == Level::Dialog || it.after_dialog);
        let has_shrunk = tokens.zip(self.context.tokens).is_some_and(|(now, before)| now < before);
        if via == Via::Other && at_dialog && has_shrunk && !self.state.is_mid_turn() {
            self.take_back(at);
            self.look();
        }
    }
}
