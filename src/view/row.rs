//! Builds a session's row.

use std::collections::BTreeSet;

use crate::agents::{self, accounts, calls};
use crate::session::rows::{Loop, Plan, Row, Step, TmuxPlace};
use crate::session::{Call, Failure, Key, Reply, Session, State, StepStatus, seconds, text};
use crate::view::Snapshot;

pub(super) fn all(snapshot: &Snapshot) -> Vec<Row> {
    let board = &snapshot.board;
    let spoken_for: BTreeSet<_> =
        board.live().filter_map(|session| session.facts.stands_for.as_ref()).collect();
    let listed =
        board.sessions().iter().filter(|session| session.is_listed() && !spoken_for.contains(&session.key));
    let row = |session: &Session| {
        let worker = session
            .facts
            .stands_for
            .as_ref()
            .and_then(|key| board.get(key))
            .filter(|worker| worker.is_live());
        let row = Row::of(session, snapshot);
        match worker {
            Some(worker) => row.joined_with(Row::of(worker, snapshot)),
            None => row,
        }
    };
    listed.chain(&snapshot.saved.recalled).map(row).collect()
}

impl Row {
    /// `None` for another machine's row, which must never be taken for a session here.
    pub fn key(&self) -> Option<Key> {
        Key::parse(&self.agent, &self.id).filter(|_| self.machine.is_none())
    }

    /// Whether it is a session of an agent that burgee can start.
    pub(super) fn is_conversation(&self) -> bool {
        !self.reported && agents::named(&self.agent).is_some_and(|agent| agent.program().is_some())
    }

    pub fn of(session: &Session, snapshot: &Snapshot) -> Self {
        let Session { key, state, facts, .. } = session;
        let call = session.awaited_call().or(session.calls.last().filter(|_| *state == State::Working));
        let showing = call.and_then(calls::as_showing);
        let call = showing.as_ref().or(call);
        let failure = session.failure.as_ref().filter(|_| *state == State::Error || session.has_died());
        let given_activity =
            facts.activity.clone().filter(|activity| !activity.is_empty() && session.is_live());
        let label = |call: &Call| match state {
            State::Permission => calls::as_request(&call.label),
            _ => call.label.clone(),
        };
        let busy_with = call.map(label).or(given_activity);
        let continues = session.continues.clone().filter(|_| matches!(state, State::Error | State::Idle));
        let later = continues.as_ref().map(|when| format!("continues {when}"));
        let thinking = *state == State::Working && busy_with.is_none() && session.subagents.is_empty();
        let thinking = thinking && facts.activity.is_none();
        let branch = facts.branch.clone().filter(|branch| !branch.is_empty());
        let reply = session.reply.as_ref().filter(|_| snapshot.config.privacy.replies);
        let input =
            session.asks.first().and_then(|ask| ask.input.as_ref()).filter(|_| *state == State::Permission);
        let can_reply = snapshot.config.answers.enabled && session.reply_objection().is_none();
        Self {
            id: key.id.to_string(),
            r#ref: key.to_string(),
            agent: key.agent.clone(),
            reported: session.is_reported(),
            account: accounts::label(
                &snapshot.home,
                &snapshot.config,
                &snapshot.board,
                &key.agent,
                facts.config_dir.as_deref(),
            ),
            state: *state,
            needs_you: state.needs_you(),
            died: session.has_died(),
            closed: !session.is_live() && !session.has_died(),
            unfinished: session.used && !session.has_finished(),
            since: seconds(session.since),
            active_at: seconds(session.active_at),
            title: session.title().map(Into::into),
            project: facts.project.clone(),
            git: facts.known_git().filter(|_| session.is_live() && branch.is_some()),
            branch,
            worktree: facts.worktree.clone().filter(|folder| !folder.is_empty()),
            worktree_is_gone: facts.worktree_is_gone == Some(true),
            tmux: TmuxPlace::of(session),
            cwd: facts.cwd.as_ref().and_then(|cwd| text::sanitize(&cwd.to_string_lossy(), text::DETAIL)),
            waiting_for: match state {
                State::Permission | State::Question => busy_with.clone().or(Some(state.name().into())),
                State::Error => {
                    let cause = failure.map_or("error".into(), in_a_few_words);
                    Some(later.iter().fold(cause, |cause, later| format!("{cause}, {later}")))
                }
                _ => failure.and_then(|death| death.message.clone()),
            },
            activity: busy_with.or_else(|| match (state, session.subagents.len()) {
                (State::Compacting, _) => Some("compacting".into()),
                (State::Working, 0) => thinking.then(|| "thinking".into()),
                (State::Working, 1) => Some("waiting for a subagent".into()),
                (State::Working, count) => Some(format!("waiting for {count} subagents")),
                (State::Idle, _) if facts.suspended == Some(true) => Some("suspended".into()),
                (State::Idle, _) => later,
                _ => None,
            }),
            thinking,
            continues,
            routine: session.is_routine(),
            detail: failure
                .map_or(call.and_then(|call| call.detail.clone()), |failure| failure.message.clone()),
            options: call
                .map(|call| call.options.clone())
                .filter(|_| *state == State::Question)
                .unwrap_or_default(),
            questions: call
                .map(|call| call.questions.clone())
                .filter(|_| *state == State::Question)
                .unwrap_or_default(),
            retry_at: call.and_then(|call| call.retry_at).map(seconds),
            can_reply,
            reply_caveat: agents::answering(&key.agent)
                .filter(|_| can_reply)
                .and_then(|it| it.reply_caveat())
                .map(Into::into),
            seen: session.is_seen(),
            unread: session.is_marked_unread(),
            unclosable: session.is_live()
                && facts.job.is_none()
                && snapshot.board.close_objection(session).is_some(),
            reply: reply.map(Reply::as_one_line),
            reply_end: reply.map(|reply| reply.end.clone()),
            reply_lines: reply.map(|reply| reply.lines.clone()).unwrap_or_default(),
            input: input.map(|input| input.lines.clone()).unwrap_or_default(),
            input_flaw: input.and_then(|input| input.flaw).map(|flaw| flaw.in_words().into()),
            error: failure.map(|failure| failure.kind.clone()),
            host: facts.host.clone(),
            unattended: session.is_unattended(),
            model: facts.model.clone(),
            context_percent: session.context.percent(),
            context_tokens: session.context.tokens,
            cost_usd: facts.cost_usd,
            spent_usd: session.spent_usd(),
            lines_added: facts.lines_added,
            lines_removed: facts.lines_removed,
            permission_mode: facts.permission_mode.clone(),
            pr: facts.pr.clone().filter(|pr| pr.number > 0),
            values: super::values::of(snapshot, Some(&key.to_string())),
            plan: Plan::of(session),
            subagents: session.subagents.len(),
            subagent_names: session.subagents.iter().filter_map(|subagent| subagent.name.clone()).collect(),
            r#loop: session.repeat.as_ref().map(|repeat| Loop {
                cycle: repeat.cycle,
                every: repeat.every(),
                next_at: repeat.schedule.next_at.map(seconds),
            }),
            request: super::request::of(session, snapshot),
            bead: facts.bead.clone(),
            ..Self::default()
        }
    }

    /// A dispatcher knows the stage; the session that it started knows what is going on inside.
    fn joined_with(self, worker: Self) -> Self {
        let dispatched = Self {
            title: self.title,
            project: self.project,
            host: self.host,
            bead: self.bead,
            id: self.id,
            r#ref: self.r#ref,
            agent: self.agent,
            branch: self.branch.or(worker.branch.clone()),
            model: worker.model.clone().or(self.model),
            cost_usd: self.cost_usd.or(worker.cost_usd),
            spent_usd: self.spent_usd.or(worker.spent_usd),
            ..worker
        };
        if self.state == State::Working && dispatched.state.is_mid_turn() {
            return dispatched;
        }
        let Self { state, needs_you, since, activity, thinking, waiting_for, detail, error, .. } = self;
        Self { state, needs_you, since, activity, thinking, waiting_for, detail, error, ..dispatched }
    }
}

/// A failure of no particular kind is told by its message.
fn in_a_few_words(failure: &Failure) -> String {
    let message = failure.message.as_deref().filter(|_| failure.kind == "error");
    message.and_then(|message| text::sanitize(message, text::LINE)).unwrap_or(failure.kind.replace('_', " "))
}

impl TmuxPlace {
    fn of(session: &Session) -> Option<Self> {
        let pane = session.facts.pane.as_ref().filter(|_| session.is_live())?;
        let window = session.facts.window.as_ref().filter(|window| window.pane == *pane);
        Some(Self {
            session: window.map(|window| window.session.clone()),
            window: window.map(|window| window.index),
            window_name: window.map(|window| window.name.clone()),
            pane: pane.id.clone(),
            named_by_user: window.is_some_and(|window| window.named_by_user),
        })
    }
}

impl Plan {
    fn of(session: &Session) -> Option<Self> {
        let with = |status| session.plan.iter().filter(move |step| step.status == status);
        (!session.plan.is_empty()).then(|| Self {
            done: with(StepStatus::Completed).count(),
            total: session.plan.len(),
            current: with(StepStatus::InProgress)
                .chain(with(StepStatus::Pending))
                .next()
                .map(|s| s.text.clone()),
            steps: session
                .plan
                .iter()
                .map(|step| Step { text: step.text.clone(), status: step.status })
                .collect(),
        })
    }
}
