//! A scratch home with a watcher, and this very program run against it.

use std::cell::Cell;
use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::actors::{self, Actor};
use crate::config::outputs::Host;
use crate::render::preview;
use crate::system::{Home, atomic};
use crate::tools::program;

const DEADLINE: Duration = Duration::from_secs(20);
const USUAL_COLUMNS: u16 = 100;

pub struct Stage {
    home: Home,
    colored: bool,
    hooks: Cell<u32>,
    watcher: Child,
    _folder: TempDir,
}

impl Stage {
    pub fn new(colored: bool) -> Result<Self> {
        let folder = TempDir::with_prefix("burgee-demo-").context("cannot make a scratch home")?;
        let home = Home::under(folder.path().into());
        atomic::replace(&home.config_file(), b"[alerts]\nenabled = false\n")?;
        atomic::replace(&home.widget_file("conky.txt"), b"")?;
        let watcher = burgee(&home, &["watch"])?.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?;
        Ok(Self { home, colored, hooks: Cell::new(0), watcher, _folder: folder })
    }

    pub fn hook(&self, actor: &Actor, event: &str, mut fields: Value) -> Result<()> {
        self.hooks.set(self.hooks.get() + 1);
        fields["hook_event_name"] = event.into();
        self.run_as(actor, &["hook", actor.agent], fields).map(drop)
    }

    /// Each of the four outputs by name, as a terminal can show it.
    pub fn outputs(&self) -> Result<[(&'static str, String); 5]> {
        let status_line =
            self.run_as(&actors::WEB, &["statusline"], actors::status_line_input(self.hooks.get()))?;
        let widget = self.widget()?;
        let menu = self.print(&["render", "swiftbar"])?;
        Ok([
            ("SwiftBar menu", preview::draw(Host::SwiftBar, &top_level(&menu), self.colored)),
            ("Claude Code status line, in the web session", status_line),
            ("tmux status bar", preview::draw(Host::Tmux, &self.print(&["render", "tmux"])?, self.colored)),
            ("The list in `burgee pick`", self.print(&["render", "status-pick"])?),
            ("Desktop widget", preview::draw(Host::Conky, &widget, self.colored)),
        ])
    }

    /// The widget as the watcher keeps it, once that has caught up.
    fn widget(&self) -> Result<String> {
        let began = Instant::now();
        loop {
            let widget = self.print(&["render", "conky"])?;
            if fs::read_to_string(self.home.widget_file("conky.txt"))?.ends_with(&widget) {
                return Ok(widget);
            }
            ensure!(began.elapsed() < DEADLINE, "the demo's watcher did not draw the widget");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn print(&self, args: &[&str]) -> Result<String> {
        program::output(&mut burgee(&self.home, args)?, DEADLINE)
    }

    fn run_as(&self, actor: &Actor, args: &[&str], mut input: Value) -> Result<String> {
        let folder = self.home.user.join(actor.project);
        atomic::replace(&folder.join(".git/HEAD"), format!("ref: refs/heads/{}\n", actor.branch).as_bytes())?;
        fs::create_dir_all(self.home.user.join(format!(".{}", actor.agent)))?;
        (input["session_id"], input["cwd"]) = (json!(actor.id), json!(folder));
        let window = rustix::termios::tcgetwinsize(std::io::stdout()).ok().map(|window| window.ws_col);
        let columns = window.filter(|columns| *columns > 0).unwrap_or(USUAL_COLUMNS);
        let mut command = burgee(&self.home, args)?;
        command.env("TERM_PROGRAM", actor.terminal).env("COLUMNS", columns.to_string());
        command.env("NO_COLOR", if self.colored { "" } else { "1" });
        let output = program::run(&mut command, input.to_string().as_bytes(), DEADLINE)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        _ = self.watcher.kill();
        _ = self.watcher.wait();
    }
}

/// With none of the user's environment, so that nothing of theirs is read or reached.
fn burgee(home: &Home, args: &[&str]) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe().context("cannot find burgee's own path")?);
    command
        .args(args)
        .env_clear()
        .env("HOME", &home.user)
        .env("BURGEE_AUTOSTART", "0")
        .current_dir(&home.user);
    Ok(command)
}

/// The menu as it first opens: no submenus, and no word of what a click runs.
fn top_level(menu: &str) -> String {
    let looks = |line: &str| {
        let Some((title, parameters)) = line.split_once('|') else { return format!("{line}\n") };
        format!(
            "{title}| {}\n",
            parameters.split(' ').find(|word| word.starts_with("color=")).unwrap_or_default()
        )
    };
    menu.lines().filter(|line| *line == "---" || !line.starts_with("--")).map(looks).collect()
}
