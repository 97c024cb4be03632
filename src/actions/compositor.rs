//! Raising a window under sway or Hyprland. A Wayland terminal has no window id to record, so its window is
//! found by process: the session's nearest ancestor that has one.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::steps;
use crate::session::Facts;
use crate::system::{Home, file, process};
use crate::tools::program;

#[derive(Clone, Copy)]
enum Kind {
    Sway,
    Hyprland,
}

/// Each with the variable that names a running one, and its control program.
const KINDS: [(Kind, &str, &str); 2] =
    [(Kind::Hyprland, "HYPRLAND_INSTANCE_SIGNATURE", "hyprctl"), (Kind::Sway, "SWAYSOCK", "swaymsg")];

pub struct Compositor {
    kind: Kind,
    program: &'static str,
    variables: Vec<(&'static str, String)>,
    pid: u32,
}

struct Window {
    id: String,
    pid: u64,
    title: String,
    is_urgent: bool,
}

impl Compositor {
    /// Going by the session's environment: a bar or the watcher may have none of its own.
    pub fn around(facts: &Facts) -> Option<Self> {
        let pid = facts.process.filter(|held| process::is_alive(*held))?.pid;
        let launch = process::launch(pid);
        let (kind, name, program) = KINDS.into_iter().find(|(_, name, _)| launch.variable(name).is_some())?;
        let variables =
            [name, "XDG_RUNTIME_DIR"].into_iter().filter_map(|name| Some((name, launch.variable(name)?)));
        Some(Self { kind, program, variables: variables.collect(), pid })
    }

    /// One process may have many windows. `is_selected` says that the terminal has been told which is wanted,
    /// and then a guess would do harm. Returns false if it has had to guess.
    pub fn raise(&self, home: &Home, facts: &Facts, is_selected: bool) -> Result<bool> {
        let windows = self.windows(home)?;
        let of = |pid: u32| windows.iter().filter(|window| window.pid == u64::from(pid)).collect::<Vec<_>>();
        let own = process::ancestors(self.pid).map(of).find(|own| !own.is_empty());
        let own = own.context("no window belongs to its terminal")?;
        let titled = |hint: Option<&str>| {
            let hint = hint.filter(|hint| !hint.is_empty())?;
            own.iter().find(|window| window.title.contains(hint))
        };
        let chosen = (own.iter().find(|window| is_selected && window.is_urgent))
            .or_else(|| titled(facts.title.as_deref()))
            .or_else(|| titled(facts.cwd.as_deref().map(file::name)))
            .or(own.first().filter(|_| own.len() == 1));
        let guess = own.first().filter(|_| !is_selected);
        chosen.or(guess).map_or(Ok(()), |window| self.focus(home, &window.id))?;
        Ok(chosen.is_some() || is_selected)
    }

    fn run(&self, home: &Home, args: &[&str]) -> Result<String> {
        let mut command = program::command(home, self.program)?;
        steps::output(command.args(args).envs(self.variables.iter().cloned()), self.program)
    }

    fn windows(&self, home: &Home) -> Result<Vec<Window>> {
        let (args, id, title) = match self.kind {
            Kind::Sway => (&["-r", "-t", "get_tree"][..], "id", "name"),
            Kind::Hyprland => (&["-j", "clients"][..], "address", "title"),
        };
        let listed: Value = serde_json::from_str(&self.run(home, args)?)
            .with_context(|| format!("{} did not list its windows", self.program))?;
        let (mut windows, mut pending) = (Vec::new(), vec![&listed]);
        while let Some(node) = pending.pop() {
            pending.extend(
                [node, &node["nodes"], &node["floating_nodes"]]
                    .into_iter()
                    .filter_map(Value::as_array)
                    .flatten(),
            );
            let id = node[id].as_str().map_or_else(|| node[id].to_string(), String::from);
            if let Some(pid) = node["pid"].as_u64().filter(|_| id.chars().all(|c| c.is_ascii_alphanumeric()))
            {
                let title = node[title].as_str().unwrap_or_default().into();
                windows.push(Window { id, pid, title, is_urgent: node["urgent"] == true });
            }
        }
        Ok(windows)
    }

    fn focus(&self, home: &Home, id: &str) -> Result<()> {
        match self.kind {
            Kind::Sway => self.run(home, &[&format!("[con_id={id}] focus")]).map(drop),
            Kind::Hyprland => {
                // It may refuse and still exit 0. With a Lua config it takes only the second form.
                let works = |args: &[&str]| self.run(home, args).is_ok_and(|answer| answer.trim() == "ok");
                let in_lua = format!("hl.dsp.focus({{ window = \"address:{id}\" }})");
                let done = works(&["dispatch", "focuswindow", &format!("address:{id}")])
                    || works(&["dispatch", &in_lua]);
                ensure!(done, "Hyprland would not focus its window");
                Ok(())
            }
        }
    }
}
