//! `burgee statusline [--wrap CMD]...`. Prints a line and succeeds whatever happens: otherwise Claude Code
//! blanks its status line.

mod input;
mod wrap;

use std::ffi::OsString;
use std::path::Path;

use clap::Args as _;
use input::Input;
use serde_json::Value;

use crate::agents::{self, Sender, fields};
use crate::config::outputs::Host;
use crate::engine::client::{self, Request, StatusLineRequest, ask, environment};
use crate::render::{Renderer, StatusLine};
use crate::session::text;
use crate::system::log::{self, Incident};
use crate::system::screen::Screen;
use crate::system::{Home, clock, descriptors};
use crate::tools::git;
use crate::view::{Row, Snapshot, View};
use crate::watcher;

const LAST_RESORT: &str = "burgee\n";

/// Print Claude Code's status line, from its JSON on standard input
#[derive(clap::Args)]
pub struct Args {
    /// Also show what this shell command prints for the same input
    #[arg(long, value_name = "COMMAND")]
    wrap: Option<String>,
}

fn help() -> String {
    Args::augment_args(clap::Command::new("burgee statusline")).render_help().to_string()
}

pub fn run(args: &[OsString]) {
    let args: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let args: Vec<&str> = args.iter().map(AsRef::as_ref).collect();
    let commands = wrap::commands(&args);
    if let Ok(outer) = std::env::var(wrap::INSIDE) {
        return wrap::pass_through(&outer, &commands, Input::read());
    }
    let Ok(home) = Home::from_env() else { return drop(super::print(LAST_RESORT)) };
    match args[..] {
        [wrap::RUN, command, ref place @ ..] => {
            descriptors::leave_starter();
            let place = place.first().and_then(|place| place.parse().ok()).unwrap_or(0);
            return wrap::run(&home, place, command, Input::read());
        }
        ["--help" | "-h"] => return drop(super::print(help())),
        _ => {}
    }
    let logged_in = home.clone();
    std::panic::set_hook(Box::new(move |panic| {
        log::count(&logged_in, Incident::Panic, format_args!("status line: {panic}"))
    }));
    let line = std::panic::catch_unwind(|| draw(&home, &commands));
    _ = super::print(line.as_deref().unwrap_or(LAST_RESORT));
    watcher::ensure_running(&home);
}

/// The watcher draws it if it can: that has the view and the templates ready, however many sessions there are.
fn draw(home: &Home, commands: &[&str]) -> String {
    let input = Input::read();
    let started: Vec<_> = commands
        .iter()
        .enumerate()
        .map(|(place, command)| wrap::start(home, place, command, &input))
        .collect();
    let (agent, variables) = (agents::with_status_line(), &|name: &str| std::env::var(name).ok());
    let sender = Sender {
        at: clock::now(),
        caller: agent.caller(variables),
        variables,
        is_marked: agents::is_marked(variables),
        user_home: &home.user,
    };
    let event = agent.status_line(&input.value, &sender);
    let mut screen = Screen::of_process();
    screen.is_light = agent.has_light_theme(&sender).unwrap_or(screen.is_light);
    let wrapped =
        started.into_iter().filter_map(wrap::Started::output).reduce(|above, below| above + "\n" + &below);

    let snapshot = match event {
        None => client::cached(home),
        Some(event) => {
            let mut cleaned = input.value.clone();
            clean(&mut cleaned);
            let request = StatusLineRequest {
                event: event.clone(),
                input: cleaned,
                wrapped: wrapped.clone(),
                screen,
                environment: environment(),
            };
            match ask(home, Request::StatusLine(request.into())) {
                Ok(Some(line)) => return line,
                Ok(None) => client::cached(home),
                Err(silence) => Snapshot::without_watcher(home, silence, Some(event)),
            }
        }
    };
    let view = View::of(&snapshot, clock::now());
    let line = StatusLine { wrapped, ..describe(&view, input.value) };
    Renderer::for_screen(home, &snapshot.config, screen)
        .remembering()
        .render_for(Host::StatusLine, "statusline", &view, Some(&line))
        .text
}

/// A session that the view does not list still has a model and a folder.
pub fn describe(view: &View, mut input: Value) -> StatusLine {
    let listed =
        view.sessions.iter().filter(|row| row.machine.is_none()).find(|row| {
            row.agent == agents::with_status_line().name() && input["session_id"] == row.id.as_str()
        });
    let session = listed.cloned().unwrap_or_else(|| {
        let stated = input["workspace"]["current_dir"].as_str().or(input["cwd"].as_str());
        let folder = stated.map(|folder| Path::new(folder).into()).or_else(|| std::env::current_dir().ok());
        let checkout = folder.map(|folder: std::path::PathBuf| git::checkout(&folder)).unwrap_or_default();
        Row {
            agent: agents::with_status_line().name().into(),
            project: checkout.project,
            branch: checkout.branch,
            model: fields::sanitized(&input["model"]["display_name"], text::NAME),
            context_percent: fields::percent(&input["context_window"]["used_percentage"])
                .map(|percent| percent.round() as u64),
            cost_usd: fields::amount(&input["cost"]["total_cost_usd"]),
            ..Row::default()
        }
    });
    clean(&mut input);
    StatusLine { session: Some(session), input, wrapped: None }
}

fn clean(value: &mut Value) {
    match value {
        Value::String(raw) => *value = text::sanitize(raw, text::DETAIL).into(),
        Value::Array(items) => items.iter_mut().for_each(clean),
        Value::Object(fields) => fields.values_mut().for_each(clean),
        _ => {}
    }
}
