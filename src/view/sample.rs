//! Made-up fleets, for previews and snapshots.

use serde_json::{Value, json};

use super::history::Figures;
use super::{Counts, Row, View, alerts, rank};
use crate::config::Config;
use crate::config::alerts::{Interval, Remind};
use crate::session::{Problem, State};
use crate::tools::sound::Sound;

/// Samples stand still, so that pictures and snapshots do too.
const NOW: i64 = 1_800_000_000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Sample {
    /// No sessions
    Empty,
    /// A few sessions, two of which need you
    Typical,
    /// Fifty sessions, two accounts and koryph
    Crowded,
    /// Text that is wide, long, or syntax to some host
    Awkward,
}

impl Sample {
    pub const ALL: [Self; 4] = [Self::Empty, Self::Typical, Self::Crowded, Self::Awkward];

    pub fn view(self, config: &Config) -> View {
        let (rows, usage) = match self {
            Self::Empty => (Vec::new(), json!([])),
            Self::Typical => (typical(), json!([limits("claude", "default", 31.5, 12.0)])),
            Self::Crowded => {
                (crowded(), json!([limits("claude", "default", 93.0, 74.0), fetched("work"), quota()]))
            }
            Self::Awkward => {
                (awkward(), json!([limits("claude", AWKWARD[0], 100.0, 0.0), failed(AWKWARD[1])]))
            }
        };
        let mut view = View {
            schema: 1,
            generated_at: NOW,
            sessions: rows.into_iter().enumerate().map(row).collect(),
            usage: serde_json::from_value(usage).expect("the sample's usage fits the view"),
            several_accounts: matches!(self, Self::Crowded | Self::Awkward),
            problems: Vec::from_iter(
                (self == Self::Awkward).then(|| Problem::new("config", AWKWARD[..3].join(" "))),
            ),
            statusline: config.statusline.clone(),
            today: (self != Self::Empty).then_some(Figures {
                turns: 23,
                working: 11_400,
                waiting: 840,
                cost_usd: Some(12.4),
            }),
            ..View::default()
        };
        view.sessions.sort_by_key(rank);
        super::names::assign(&mut view.sessions);
        view.counts = Counts::of(&view.sessions);
        let arrangement = match self {
            Self::Crowded => filing("Work", "shop"),
            Self::Awkward => filing(AWKWARD[0], AWKWARD[1]),
            _ => json!({}),
        };
        let arrangement = serde_json::from_value(arrangement).expect("the sample's choices fit");
        super::arrangement::arrange_sample(&mut view, &config.sessions, &arrangement);
        let sounds = [("rise", "Rise"), ("settle", "Settle")]
            .map(|(id, name)| Sound { id: id.into(), name: name.into() });
        let mut chosen = config.alerts.clone();
        // The made-up user has asked for reminders of finished turns.
        if chosen.remind == Remind::default() {
            chosen.remind.done = Interval::minutes(15);
        }
        view.alerts = alerts::AlertSettings::of(&chosen, sounds.into());
        view
    }
}

fn row((index, fields): (usize, Value)) -> Row {
    let row: Row = serde_json::from_value(fields).expect("the sample's rows fit the view");
    let or = |given: String, usual: &str| if given.is_empty() { usual.into() } else { given };
    let id = format!("{:08x}-5d5c-4f0e-9d6b-0c1f6f1d7a42", (index as u32 + 1).wrapping_mul(0x9e37_79b1));
    let agent = or(row.agent, "claude");
    Row {
        r#ref: format!("{agent}/{id}"),
        id,
        agent,
        account: or(row.account, "default"),
        needs_you: row.state.needs_you(),
        closed: row.state == State::Ended && !row.died,
        since: NOW - row.since,
        active_at: NOW - row.since,
        cwd: row.project.as_ref().map(|project| format!("/home/dev/src/{project}")),
        reply: (!row.reply_lines.is_empty()).then(|| row.reply_lines.join(" ")),
        reply_end: row.reply_lines.last().cloned(),
        activity: row.activity.or(row.waiting_for.clone().filter(|_| row.state != State::Error)),
        ..row
    }
}

/// `since` is an age here.
fn typical() -> Vec<Value> {
    let step = |text: &str, status: &str| json!({"text": text, "status": status});
    vec![
        json!({"state": "permission", "since": 134, "title": "Fix the login test", "project": "api", "branch": "fix-login",
            "waiting_for": "$ cargo test", "detail": "cargo test --workspace login", "host": "tmux", "model": "Opus 5.6",
            "context_percent": 37, "context_tokens": 74_100, "cost_usd": 0.86, "lines_added": 31, "lines_removed": 12,
            "input": ["Bash", "command: cargo test --workspace login"],
            "tmux": {"session": "main", "window": 1, "window_name": "api", "pane": "%3"},
            "request": {"id": "5f0c9a7e", "can_allow": true, "input": ["Bash", "command: cargo test --workspace login"]}}),
        json!({"state": "question", "since": 41, "title": "Rewrite the install guide", "project": "docs", "branch": "main",
            "agent": "codex", "waiting_for": "Keep the Windows section?", "detail": "Keep the Windows section?",
            "questions": [{"text": "Keep the Windows section?", "options": [{"label": "Keep it", "description": "Marked as untested"}, {"label": "Drop it"}]}],
            "options": ["Keep it", "Drop it"], "host": "iTerm", "model": "gpt-5.4", "context_percent": 18, "context_tokens": 47_000}),
        json!({"state": "working", "since": 95, "title": "Add coupon codes to checkout", "project": "shop", "branch": "coupons",
            "git": {"dirty": true, "ahead": 2, "behind": 0}, "activity": "editing cart.ts", "host": "tmux", "model": "Opus 5.6",
            "context_percent": 42, "context_tokens": 84_200, "cost_usd": 3.42, "lines_added": 128, "lines_removed": 19,
            "subagents": 2, "subagent_names": ["Explore", "test-writer"],
            "plan": {"done": 2, "total": 4, "current": "Validate codes", "steps": [
                step("Read the cart module", "completed"), step("Add the coupons table", "completed"),
                step("Validate codes", "in_progress"), step("Test expiry", "pending")]}}),
        json!({"state": "working", "since": 420, "title": "Watch the deploy", "project": "infra", "branch": "main",
            "activity": "thinking", "thinking": true, "host": "Ghostty", "model": "Sonnet 5", "context_percent": 76,
            "context_tokens": 152_000, "cost_usd": 1.07, "loop": {"cycle": 6, "every": 300, "next_at": NOW + 120}}),
        json!({"state": "done", "since": 600, "title": "Speed up the image pipeline", "project": "site", "branch": "avif",
            "reply_lines": ["Images now build in 14 s instead of 52 s.", "Two snapshots differ; shall I update them?"],
            "worktree": "site-avif", "host": "VS Code", "model": "Opus 5.6", "context_percent": 23, "cost_usd": 1.9}),
        json!({"state": "idle", "since": 8000, "title": "Tidy the shell aliases", "project": "dotfiles", "branch": "main",
            "agent": "gemini", "host": "tmux"}),
        json!({"state": "ended", "since": 12_000, "title": "Bump the lock file", "project": "api", "branch": "main", "host": "tmux"}),
    ]
}

fn crowded() -> Vec<Value> {
    let mut kinds = typical();
    kinds[6] = json!({"state": "error", "since": 300, "title": "Migrate the ledger", "waiting_for": "rate limit",
        "error": "rate_limit", "detail": "You have reached your usage limit", "host": "tmux", "branch": "ledger"});
    kinds.push(json!({"state": "compacting", "since": 20, "title": "Port the parser", "activity": "compacting", "host": "Zed"}));
    let projects = ["api", "docs", "shop", "infra", "site", "mobile", "billing"];
    let session = |index: usize| {
        let mut row = kinds[if index < 16 { index % 8 } else { 2 + index % 4 }].clone();
        row["project"] = projects[index % projects.len()].into();
        row["since"] = (row["since"].as_u64().unwrap_or(0) + index as u64 * 7).into();
        row["account"] = if index % 3 == 2 && row["agent"].is_null() { "work" } else { "default" }.into();
        row
    };
    let bead = |(id, stage, state, step): (&str, &str, &str, &str)| {
        json!({"agent": "koryph", "state": state, "since": 900, "title": id, "project": "shop",
            "host": "koryph", "unattended": true, "model": "sonnet", "cost_usd": 4.12, "activity": step,
            "waiting_for": (state == "error").then_some(stage),
            "bead": {"project_id": "shop", "phase_id": id, "stage": stage, "attempt": 2,
                "can_stop": stage == "running", "has_worktree": stage != "queued"}})
    };
    let beads = [
        ("shop-a1", "running", "working", "writing the export"),
        ("shop-b2", "blocked", "error", "blocked"),
        ("shop-c3", "queued", "idle", "queued"),
    ];
    (0..47).map(session).chain(beads.map(bead)).collect()
}

const AWKWARD: [&str; 8] = [
    "a|b | bash=/bin/rm param1=-rf terminal=false",
    "--#[fg=red]#(touch x) #{pane_id} ##Pro 100%;",
    "<b>&amp;</b> \"double\" 'single' \\n back\\",
    "日本語のプロジェクト名はとても長い 👨‍👩‍👧 🇳🇴",
    "\u{301}accent first, :smile: ~~~ and last \u{600}",
    "--- {{title}} $(id) `id` **bold**",
    "שלום עולם مرحبا",
    "Wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww…",
];

fn awkward() -> Vec<Value> {
    let session = |(index, state): (usize, State)| {
        let text = |offset: usize| AWKWARD[(index + offset) % AWKWARD.len()];
        json!({"state": state, "since": index * 40_000, "title": text(0), "project": text(1), "branch": text(2),
            "account": AWKWARD[0], "activity": state.is_mid_turn().then(|| text(3)), "host": text(5), "model": text(6),
            "waiting_for": state.needs_you().then(|| text(3)), "detail": state.needs_you().then(|| text(4)),
            "reply_lines": if state.is_mid_turn() { vec![] } else { vec![text(4), text(3)] },
            "options": if state == State::Question { vec![text(7), text(0)] } else { vec![] },
            "questions": if state == State::Question { json!([{"text": text(4), "options": [{"label": text(7), "description": text(0)}]}]) } else { json!([]) },
            "quiet": state == State::Working, "stall": (state == State::Working).then(|| format!("quiet for 12m: {}", text(3))),
            "context_percent": 100, "cost_usd": 12_345.678, "subagents": 1, "subagent_names": [text(7)],
            "plan": {"done": 0, "total": 1, "current": text(4), "steps": [{"text": text(4), "status": "pending"}]}})
    };
    State::ALL.into_iter().enumerate().map(session).chain([json!({"state": "idle"})]).collect()
}

/// An account for which the endpoint adds a model and extra usage.
fn fetched(account: &str) -> Value {
    let mut usage = limits("claude", account, 8.0, 41.0);
    let model = json!({"name": "Opus", "percent": 58, "resets_at": NOW + 298_800, "minutes": 10_080, "per_model": true,
        "read_at": NOW - 3000, "stale": true});
    usage["windows"] = json!([usage["windows"][0], usage["windows"][1], model]);
    usage["extra"] = json!({"spent": 12.5, "limit": 50, "currency": "USD", "percent": 25, "text": "$12.50 of $50.00",
        "read_at": NOW - 3000});
    usage["can_refresh"] = true.into();
    usage
}

fn failed(text: &str) -> Value {
    json!({"agent": "claude", "account": text, "error": text, "can_refresh": true})
}

fn quota() -> Value {
    let spend = json!([{"name": "5h", "spent": 31, "limit": 50, "text": "$31.00 of $50.00"},
        {"name": "7d", "spent": 82, "text": "~$82.00"}]);
    json!({"agent": "koryph", "account": "personal", "read_at": NOW - 200, "can_refresh": true,
        "windows": [{"name": "5h", "percent": 62, "minutes": 300, "read_at": NOW - 200}],
        "quota": {"level": "ok", "spend": spend}})
}

fn filing(folder: &str, project: &str) -> Value {
    json!({"folders": [{"id": "folder-1", "name": folder, "color": "purple"}],
        "projects": {project: {"pinned": true, "folder": "folder-1"}}})
}

fn limits(agent: &str, account: &str, five_hours: f64, week: f64) -> Value {
    let level =
        |percent: f64| ["ok", "warn", "high"][usize::from(percent >= 70.0) + usize::from(percent >= 90.0)];
    let window = |name: &str, percent: f64, minutes: i64, left: i64| {
        let runs_out_at = (90.0..100.0).contains(&percent).then_some(NOW + left / 4);
        json!({"name": name, "percent": percent, "resets_at": NOW + left, "level": level(percent), "minutes": minutes,
            "read_at": NOW - 100, "lasts": (percent < 100.0).then_some(runs_out_at.is_none()), "runs_out_at": runs_out_at})
    };
    json!({"agent": agent, "account": account, "read_at": NOW - 100, "level": level(five_hours.max(week)),
        "exhausted": five_hours >= 100.0,
        "windows": [window("5h", five_hours, 300, 7800), window("7d", week, 10_080, 298_800)]})
}

/// What Claude Code would give the status line of `row`.
pub fn status_line_input(row: &Row) -> Value {
    json!({"session_id": row.id, "cwd": row.cwd, "version": "2.1.341", "model": {"display_name": row.model},
        "effort": {"level": "high"}, "output_style": {"name": "default"}, "workspace": {"current_dir": row.cwd},
        "cost": {"total_cost_usd": row.cost_usd, "total_duration_ms": 1_260_000},
        "context_window": {"used_percentage": row.context_percent, "context_window_size": 200_000}})
}
