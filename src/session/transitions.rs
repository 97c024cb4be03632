//! What each accepted signal does to a session's evidence. [`super::reduce`] decides which are accepted.

use super::model::{Ending, Evidence, Status, Turn};
use super::{Ask, AskKind, Call, Facts, Level, Millis, Session, Setback, State, Subagent, Trigger, Via};

/// The registry blips to idle for up to 100 ms before a queued prompt or a task notification.
const IDLE_BLIP: Millis = 150;
/// Why a turn stopped reaches the hooks and the transcript shortly after the registry goes idle.
const REASON_DELAY: Millis = 400;
/// A queued prompt, or a background subagent's result, starts its turn within this.
const NEXT_TURN_DELAY: Millis = 1000;
/// A lead checks for its teammates' messages once a second.
const TEAM_MESSAGE_DELAY: Millis = 2500;
/// A start event this close behind a prompt belongs to that prompt.
const LATE_START: Millis = 2000;
/// Bounds on what a session remembers when the matching end events never come.
const MAX_CALLS: usize = 64;
const MAX_SUBAGENTS: usize = 256;

impl Session {
    pub(super) fn open(&mut self, resumed: bool, at: Millis) {
        let Evidence { turn, turn_at, .. } = self.evidence;
        let just_prompted = turn == Turn::Running && at - turn_at < LATE_START;
        if resumed && at >= turn_at && !just_prompted {
            self.drop_all_work();
            self.repeat = None;
            self.move_turn(Turn::Unknown, at);
        }
    }

    pub(super) fn take_prompt(&mut self, text: Option<String>, at: Millis) {
        self.used = true;
        let mut is_tick = false;
        if let (Some(repeat), Some(prompt)) = (&mut self.repeat, &text) {
            is_tick = repeat.schedule.other_loops.contains(prompt);
            if repeat.schedule.prompt == text {
                is_tick = true;
                repeat.begin_cycle(at);
            }
        }
        self.evidence.typed_at = self.evidence.typed_at.max(text.is_some().then_some(at));
        if at < self.evidence.turn_at {
            return;
        }
        let was_busy = self.state.is_mid_turn() && !self.evidence.inferred;
        self.evidence.result_owed = was_busy && !self.is_routine();
        // A subagent's result belongs to the turn that started the subagent.
        if text.is_some() || !was_busy {
            self.evidence.trigger = if is_tick { Trigger::Schedule } else { Trigger::User };
        }
        let mid_turn = self.evidence.turn == Turn::Running;
        // A dialog takes the keyboard, so a typed prompt means that the main agent's is gone.
        if text.is_some() || !mid_turn {
            self.asks.retain(|ask| ask.call.actor.is_some());
        }
        self.evidence.queued = mid_turn && self.facts.steerable != Some(true);
        self.evidence.compacting = false;
        self.run(at);
        self.evidence.follows_result = false;
    }

    pub(super) fn take_trigger(&mut self, by: Trigger, text: Option<String>) {
        let known = self.repeat.as_ref().zip(text);
        let is_reminder = known.is_some_and(|(repeat, text)| repeat.schedule.reminders.contains(&text));
        self.evidence.trigger = if is_reminder { Trigger::User } else { by };
    }

    pub(super) fn begin(&mut self, at: Millis) {
        if self.evidence.turn == Turn::Running {
            self.run(at);
        } else if self.evidence.compacting {
            // Compacting on request runs as a turn, but has no result and leaves the last reply as it is.
            self.run(at);
            self.evidence.setback = Some(Setback::Refused);
        } else {
            self.set_reply(None, at);
            self.take_prompt(None, at);
        }
    }

    pub(super) fn compact(&mut self, at: Millis) {
        let Evidence { turn, turn_at, .. } = self.evidence;
        // Queued behind a turn, it keeps the registry busy, and must not cost the turn its result.
        if turn == Turn::Finished && at - turn_at < NEXT_TURN_DELAY && self.has_status() {
            self.run(at);
            self.evidence.stopping = true;
        }
        self.evidence.compacting = true;
    }

    pub(super) fn stop(&mut self, at: Millis) {
        match self.evidence.setback.take() {
            None => self.finish(None, at),
            Some(Setback::Refused) if self.evidence.follows_result => self.finish(None, at),
            Some(Setback::Refused) => self.abort(Turn::Dismissed, at),
            Some(Setback::Failed(failure)) => {
                self.failure = Some(failure);
                self.abort(Turn::Failed, at);
            }
        }
    }

    pub(super) fn run(&mut self, at: Millis) {
        let Evidence { turn, turn_at, .. } = self.evidence;
        if turn != Turn::Running {
            self.evidence.follows_result = turn == Turn::Finished && at - turn_at < NEXT_TURN_DELAY;
            self.asks.retain(|ask| !ask.after_turn);
            (self.failure, self.continues, self.evidence.setback) = (None, None, None);
            self.evidence.hold_until = None;
        }
        self.move_turn(Turn::Running, at);
    }

    fn move_turn(&mut self, turn: Turn, at: Millis) {
        // A script has reported under the id of a session that now speaks for itself.
        if self.facts.reported.take_if(|reported| *reported).is_some() {
            (self.evidence.given, self.facts.activity) = (None, None);
        }
        self.evidence.turn = turn;
        (self.evidence.inferred, self.evidence.was_finished, self.evidence.next_is_queued) =
            (false, false, false);
        self.evidence.unread = None;
        self.evidence.stopping = false;
        self.evidence.logged &= turn == Turn::Running;
        self.evidence.turn_at = at;
    }

    pub(super) fn start_call(&mut self, call: Call, at: Millis) {
        self.used = true;
        if call.actor.is_none() {
            self.evidence.compacting = false;
            self.run(at);
        }
        self.calls.retain(|known| known.id.is_none() || known.id != call.id);
        push_bounded(&mut self.calls, call, MAX_CALLS);
    }

    pub(super) fn end_call(&mut self, call: &Call, via: Via, at: Millis) {
        remove_first(&mut self.calls, |known| known.is(call));
        remove_first(&mut self.asks, |ask| ask.call.is(call));
        if via == Via::Hook && call.actor.is_none() {
            self.asks.retain(|ask| !ask.call.tool.is_empty() || ask.after_turn || ask.at > at);
            // A result can trail the end of its turn, so it starts one only if no turn is known.
            if self.evidence.turn_at == 0 {
                self.used = true;
                self.run(at);
            }
        }
    }

    pub(super) fn ask(&mut self, mut ask: Ask, at: Millis) {
        if ask.kind == AskKind::Permission && self.facts.auto_review == Some(true) {
            return;
        }
        self.used = true;
        self.asks.retain(|known| !known.call.label.is_empty() && !known.is_from_screen());
        let unasked = |call: &&Call| !self.asks.iter().any(|known| known.call.id == call.id);
        if let Some(call) = self.calls.iter().filter(unasked).find(|call| call.is(&ask.call)) {
            ask.call.id.clone_from(&call.id);
        }
        if ask.call.actor.is_none() && !ask.after_turn {
            self.run(at);
        }
        push_bounded(&mut self.asks, Ask { at, ..ask }, MAX_CALLS);
    }

    pub(super) fn request(&mut self, ask: Ask) {
        push_bounded(&mut self.evidence.requests, ask, MAX_CALLS);
    }

    pub(super) fn show(&mut self, bare: Ask, at: Millis) {
        let requested = remove_first(&mut self.evidence.requests, |known| known.call.is(&bare.call));
        self.ask(requested.unwrap_or(bare), at);
    }

    pub(super) fn take_notice(&mut self, call: Call, at: Millis) {
        let kind = match self.level() {
            Some(Level::Waiting(kind)) => kind,
            Some(Level::Dialog) => AskKind::Question,
            None if self.evidence.turn == Turn::Running => AskKind::Question,
            Some(Level::Busy | Level::Idle) | None => return,
        };
        if self.asks.iter().all(|known| known.call.label.is_empty()) {
            self.asks = vec![Ask { at, ..Ask::new(kind, call) }];
        }
    }

    pub(super) fn finish(&mut self, background: Option<Vec<Subagent>>, at: Millis) {
        self.used = true;
        self.drop_work_of(None);
        if let Some(running) = background {
            let has_unlisted = self.ongoing().has_subagents();
            self.subagents.retain(|subagent| has_unlisted && !subagent.background);
            running.into_iter().for_each(|subagent| self.start_subagent(subagent));
            self.drop_work_of_stopped_subagents();
        }
        let next_is_queued = std::mem::take(&mut self.evidence.queued) || self.evidence.next_is_queued;
        if next_is_queued && !self.has_status() && self.evidence.turn != Turn::Finished {
            self.evidence.hold_until = Some(at + NEXT_TURN_DELAY);
        }
        self.repeat.take_if(|repeat| !repeat.has_next_cycle());
        self.evidence.compacting = false;
        self.move_turn(Turn::Finished, at);
        self.evidence.next_is_queued = next_is_queued;
    }

    pub(super) fn abort(&mut self, turn: Turn, at: Millis) {
        self.used = true;
        self.drop_work_of(None);
        self.asks.retain(|ask| !ask.after_turn);
        self.subagents = self.lasting_subagents();
        self.drop_work_of_stopped_subagents();
        self.repeat.take_if(|repeat| !repeat.has_next_cycle());
        self.evidence.compacting = false;
        self.evidence.queued = false;
        self.evidence.hold_until = None;
        self.move_turn(turn, at);
    }

    /// Those that outlive the turn.
    pub(super) fn lasting_subagents(&self) -> Vec<Subagent> {
        let has_unlisted = self.ongoing().has_subagents();
        self.subagents.iter().filter(|subagent| subagent.background || has_unlisted).cloned().collect()
    }

    /// Ends the turn with no known reason. `turn_at` stays, so a reason with an earlier timestamp still applies.
    pub(super) fn fall_quiet(&mut self, at: Millis) {
        self.evidence.compacting = false;
        self.evidence.ongoing.iter_mut().for_each(|ongoing| ongoing.workflow &= !self.subagents.is_empty());
        if self.evidence.turn == Turn::Running {
            self.drop_work_of(None);
            let has_finished = std::mem::take(&mut self.evidence.stopping) || !self.evidence.narrated;
            self.evidence.turn = if has_finished { Turn::Finished } else { Turn::Unknown };
            self.evidence.hold_until = Some(at + REASON_DELAY);
        }
    }

    pub(super) fn halt(&mut self, at: Millis) {
        if self.evidence.turn == Turn::Running {
            self.subagents = self.lasting_subagents();
            self.drop_work_of_stopped_subagents();
        }
        self.fall_quiet(at);
    }

    pub(super) fn take_status(&mut self, level: Option<Level>, stamp: Option<Millis>, at: Millis) {
        if self.evidence.status.map(|known| (known.level, known.stamp)) == level.map(|level| (level, stamp)) {
            return;
        }
        let mid_turn = matches!(self.level(), Some(Level::Busy | Level::Waiting(_)));
        let after_dialog = self.level() == Some(Level::Dialog);
        if after_dialog && level != Some(Level::Dialog) {
            self.asks.retain(|ask| !ask.call.tool.is_empty() || ask.at > at);
        }
        self.evidence.status = level.map(|level| Status { level, stamp, at, mid_turn, after_dialog });
        self.active_at = self.active_at.max(at);
        if matches!(level, Some(Level::Busy | Level::Idle)) {
            self.asks.retain(|ask| ask.at > at);
        }
        if level == Some(Level::Idle) && at >= self.evidence.turn_at {
            let team_hold = self.evidence.hold_until.filter(|_| self.ongoing().team);
            self.evidence.hold_until = team_hold.max(Some(at + IDLE_BLIP));
            self.subagents.clear();
            self.fall_quiet(at);
            self.calls.clear();
        }
    }

    pub(super) fn start_subagent(&mut self, subagent: Subagent) {
        match self.subagents.iter_mut().find(|known| known.id == subagent.id) {
            // The start event names only the subagent's type; its description is worth more.
            Some(known) if subagent.background => {
                *known = Subagent { name: subagent.name.or(known.name.take()), ..subagent };
            }
            Some(_) => {}
            None => push_bounded(&mut self.subagents, subagent, MAX_SUBAGENTS),
        }
    }

    pub(super) fn stop_subagent(&mut self, id: &str, at: Millis) {
        self.drop_work_of(Some(id));
        let Some(gone) = remove_first(&mut self.subagents, |known| known.id == id) else { return };
        if self.ongoing().team && self.evidence.turn != Turn::Running {
            self.evidence.hold_until = Some(at + TEAM_MESSAGE_DELAY);
        } else if gone.background {
            self.evidence.hold_until = Some(at + NEXT_TURN_DELAY);
        }
    }

    /// The terminal, host and pane are one value: none of the old ones outlives a move.
    pub(super) fn merge_facts(&mut self, newer: Facts) {
        if self.facts.is_elsewhere_in(&newer) {
            self.detach();
        }
        if newer.last_prompt.is_some() && self.facts.first_prompt.is_none() {
            self.facts.first_prompt = self.facts.last_prompt.take();
        }
        self.facts.merge(newer);
    }

    pub(super) fn detach(&mut self) {
        self.facts.former_pane = self.facts.pane.take().or(self.facts.former_pane.take());
        (self.facts.terminal, self.facts.host, self.facts.shell) = (None, None, None);
    }

    pub(super) fn look(&mut self) {
        if matches!(self.state, State::Done | State::Error) {
            self.evidence.was_finished = self.state == State::Done;
            (self.evidence.turn, self.evidence.unread) = (Turn::Dismissed, None);
            self.evidence.given = self.evidence.given.and(Some(State::Idle));
        }
    }

    pub(super) fn mark_unread(&mut self, in_view: bool) {
        if self.is_seen() {
            let (turn, state) = if self.failure.is_some() {
                (Turn::Failed, State::Error)
            } else {
                (Turn::Finished, State::Done)
            };
            (self.evidence.turn, self.evidence.given) = (turn, self.evidence.given.and(Some(state)));
        } else if !self.is_marked_unread() {
            return;
        }
        self.evidence.unread = Some(in_view);
    }

    pub(super) fn end(&mut self, ending: Ending) {
        let (was_finished, clock) = (self.has_finished(), self.evidence.clock);
        self.drop_all_work();
        self.repeat = None;
        self.evidence = Evidence { ending: Some(ending), was_finished, clock, ..Evidence::default() };
    }

    fn drop_all_work(&mut self) {
        self.asks.clear();
        self.evidence.requests.clear();
        self.calls.clear();
        self.subagents.clear();
        (self.failure, self.continues, self.evidence.ongoing) = (None, None, None);
        self.evidence.compacting = false;
        self.evidence.hold_until = None;
    }

    pub(super) fn drop_work_of(&mut self, actor: Option<&str>) {
        self.calls.retain(|call| call.actor.as_deref() != actor);
        self.asks.retain(|ask| ask.call.actor.as_deref() != actor || ask.after_turn);
        self.evidence.requests.retain(|ask| ask.call.actor.as_deref() != actor);
    }

    fn drop_work_of_stopped_subagents(&mut self) {
        let subagents = &self.subagents;
        let goes_on =
            |call: &Call| call.actor.as_ref().is_none_or(|id| subagents.iter().any(|s| s.id == *id));
        self.calls.retain(goes_on);
        self.asks.retain(|ask| goes_on(&ask.call));
        self.evidence.requests.retain(|ask| goes_on(&ask.call));
    }
}

fn push_bounded<T>(list: &mut Vec<T>, item: T, max: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(max));
}

fn remove_first<T>(list: &mut Vec<T>, matches: impl FnMut(&T) -> bool) -> Option<T> {
    list.iter().position(matches).map(|index| list.remove(index))
}
