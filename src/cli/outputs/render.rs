//! `burgee render`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::cli::{print, statusline};
use crate::config::outputs::Host;
use crate::config::theme::Themes;
use crate::config::{Config, suggest};
use crate::engine::client::{self, MenuRequest, Request, ask, environment};
use crate::render::theme::Theme;
use crate::render::{Rendered, Renderer, StatusLine, style_files, style_stamp};
use crate::session::State;
use crate::store::{arrangement::Arrangement, silences::Silences, usage::Fetched};
use crate::system::screen::Screen;
use crate::system::{Document, Home, clock};
use crate::tools::program;
use crate::view::View;
use crate::view::sample::{self, Sample};
use crate::{agents, watcher};

#[derive(clap::Args)]
pub struct Args {
    /// swiftbar, tmux, widget, or any other name from `burgee template list`
    name: String,
    /// Use this file in place of the template
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Escape for this host, not the one that the name implies
    #[arg(long, ignore_case = true)]
    host: Option<Host>,
    /// Use a made-up fleet in place of your sessions
    #[arg(long, ignore_case = true)]
    sample: Option<Sample>,
    /// Use this theme, or several joined by commas, in place of the configured one
    #[arg(long, value_name = "NAME")]
    theme: Option<String>,
}

impl Args {
    pub fn render(&self, home: &Home) -> Result<(Renderer, Host, Rendered)> {
        let (mut config, view) = look(home, self.sample);
        if let Some(names) = &self.theme {
            config.theme = Themes::One(names.clone());
            Theme::ensure_exist(home, &config.theme)?;
        }
        let (mut renderer, name) = (Renderer::new(home, &config), template_name(&self.name));
        if let Some(file) = &self.template {
            ensure!(file.exists(), "there is no file {}", file.display());
            ensure!(file.is_file(), "{} is not a regular file; save the template in one", file.display());
            renderer.substitute(&name, file);
        }
        if self.template.is_none() && self.sample.is_none() && self.theme.is_none() {
            renderer = renderer.remembering();
        }
        let library = renderer.library();
        ensure!(library.find(&name).is_some(), "{}", suggest::unknown("template", &name, library.names()));
        let host = self.host.unwrap_or_else(|| renderer.host_of(&name));
        let view = renderer.with_problems(view);
        let line = (host == Host::StatusLine).then(|| some_status_line(&view, last_input(home)));
        let rendered = renderer.render_for(host, &name, &view, line.as_ref());
        Ok((renderer, host, rendered))
    }
}

/// As a person might give it: `Tmux.hbs` is `tmux`.
pub fn template_name(typed: &str) -> String {
    typed.trim().to_lowercase().trim_end_matches(".hbs").into()
}

pub fn look(home: &Home, sample: Option<Sample>) -> (Config, View) {
    let Some(sample) = sample else {
        let snapshot = client::cached(home);
        let view = View::of(&snapshot, clock::now());
        return (snapshot.config, view);
    };
    let (config, problems) = Config::load(home);
    let mut view = sample.view(&config);
    view.problems.extend(problems);
    (config, view)
}

/// What Claude Code last gave the status line, if the watcher has it.
pub fn last_input(home: &Home) -> Option<serde_json::Value> {
    ask(home, Request::LastInput).ok()?
}

/// Outside Claude Code, the status line is drawn from `real` input if its session is in the view, else as a
/// working session would have it.
pub fn some_status_line(view: &View, real: Option<serde_json::Value>) -> StatusLine {
    let open = || {
        view.sessions
            .iter()
            .filter(|row| row.agent == agents::with_status_line().name() && row.state != State::Ended)
            .filter(|row| row.machine.is_none())
    };
    if let Some(real) = real.filter(|real| open().any(|row| real["session_id"] == row.id.as_str())) {
        return statusline::describe(view, real);
    }
    let row = open().find(|row| !row.needs_you).or_else(|| open().next());
    // With no session, the folder that this happens to be run in says nothing.
    let nowhere = || serde_json::json!({"cwd": "/"});
    statusline::describe(view, row.map_or_else(nowhere, sample::status_line_input))
}

/// The watcher has the templates compiled and the rows ready.
fn menu_from_watcher(home: &Home) -> Option<String> {
    let saved = [Arrangement::path(home), Silences::path(home), Fetched::path(home)];
    let request = MenuRequest {
        stamp: style_stamp(&[style_files(home), saved.into()].concat()),
        program: program::burgee(home).ok()?.to_str().filter(|path| !path.contains(char::is_control))?.into(),
        screen: Screen::of_process(),
        environment: environment(),
    };
    ask(home, Request::Menu(request)).ok()?
}

pub fn run(home: &Home, args: Args) -> Result<ExitCode> {
    let is_usual = matches!(args, Args { template: None, host: None, sample: None, theme: None, .. });
    if let Some(menu) = (is_usual && args.name == "swiftbar").then(|| menu_from_watcher(home)).flatten() {
        print(menu)?;
        watcher::ensure_running(home);
        return Ok(ExitCode::SUCCESS);
    }
    let (_, host, Rendered { mut text, faults, failed }) = args.render(home)?;
    // The shipped template has stood in, and its output shows the reason cut short or buried.
    if args.template.is_some() {
        faults.iter().for_each(|fault| eprintln!("burgee: {fault}"));
    }
    if !text.ends_with('\n') && !text.is_empty() {
        text.push('\n');
    }
    print(text)?;
    // This is how the SwiftBar plugin and Conky start the watcher.
    if matches!(host, Host::SwiftBar | Host::Conky) && args.sample.is_none() {
        watcher::ensure_running(home);
    }
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
