//! `burgee tray`: keeps `burgee-tray` supplied with the menu, and runs its clicks.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};

use crate::config::Config;
use crate::config::outputs::Host;
use crate::render::{self, Renderer};
use crate::session::seconds;
use crate::system::{Home, clock, log};
use crate::tools::tray::protocol::Event;
use crate::tools::{program, tray};
use crate::view::View;
use crate::watcher;

struct Tray {
    home: Home,
    helper: ChildStdin,
    latest: Option<(Config, View)>,
}

pub fn run(home: &Home) -> Result<()> {
    ensure!(!cfg!(target_os = "macos"), "the tray is for Linux; on macOS, SwiftBar shows the menu");
    let mut helper = Command::new(program::beside(tray::HELPER)?);
    let _only_one = tray::claim(home)?;
    let helper =
        helper.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start burgee-tray")?;
    let (menus, events) = helper.stdin.zip(helper.stdout).context("burgee-tray has no pipes")?;
    let tray = Arc::new(Mutex::new(Tray { home: home.clone(), helper: menus, latest: None }));
    let (listening, own_home) = (tray.clone(), home.clone());
    std::thread::spawn(move || {
        if let Err(error) = listen(&own_home, events, &listening) {
            eprintln!("burgee: {error:#}");
            std::process::exit(1);
        }
    });
    watcher::follow(home, |snapshot, view| {
        draw(&tray, Some((snapshot.config.clone(), view.clone())));
        Ok(())
    })
}

fn listen(home: &Home, events: ChildStdout, tray: &Mutex<Tray>) -> Result<()> {
    for line in BufReader::new(events).lines() {
        let event = serde_json::from_str(&line?)
            .context("burgee-tray is from another release; install burgee again")?;
        let complaint = tray::complaint(&event).unwrap_or_default();
        match event {
            // At login, the panel may start later than the tray.
            Event::NoTray => eprintln!("burgee: {complaint}. The menu shows as soon as there is one."),
            Event::NoBus(_) => bail!(complaint),
            // Ages are brought up to date when they are looked at, so nothing runs at rest.
            Event::Opened => draw(tray, None),
            Event::Clicked(command) => click(home.clone(), command),
        }
    }
    bail!("burgee-tray has ended")
}

fn draw(tray: &Mutex<Tray>, news: Option<(Config, View)>) {
    let Ok(mut tray) = tray.lock() else { return };
    let Tray { home, helper, latest } = &mut *tray;
    *latest = news.or(latest.take());
    let Some((config, view)) = latest else { return };
    let renderer = Renderer::new(home, config).remembering();
    let view = renderer.with_problems(View { generated_at: seconds(clock::now()), ..view.clone() });
    let text = renderer.render_for(Host::SwiftBar, "swiftbar", &view, None).text;
    let menu = render::tray::menu(&text, &view.counts, renderer.theme());
    // If the helper has gone, `listen` says why.
    _ = writeln!(helper, "{}", serde_json::to_string(&menu).unwrap_or_default());
}

/// A click may wait on a dialog, so each has a thread.
fn click(home: Home, words: Vec<String>) {
    let Some((name, arguments)) = words.split_first() else { return };
    let mut command = Command::new(home.expand(name.as_ref()));
    // The tray may have been started in a pane, which is not where the user is now.
    command.args(arguments).env(tray::CLICK_VARIABLE, "1").env_remove("TMUX").env_remove("TMUX_PANE");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    std::thread::spawn(move || {
        if let Err(error) = command.status() {
            log::note(&home, format_args!("the tray cannot run {}: {error}", words[0]));
        }
    });
}
