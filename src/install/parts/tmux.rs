//! One line in tmux.conf, which runs `burgee tmux setup`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::install::binary::Invocation;
use crate::install::doctor::Report;
use crate::install::{Machine, Part};
use crate::tools::program;
use crate::tools::tmux::escape;

const COMMENT: &str = "# burgee: keep this below any theme or plugin that sets the status bar.";
const ARGUMENTS: [&str; 2] = ["tmux", "setup"];

pub struct Tmux;

impl Part for Tmux {
    fn name(&self) -> &'static str {
        "tmux"
    }

    fn title(&self) -> &'static str {
        "tmux"
    }

    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        if let Some(chosen_before) = machine.receipt.files_of(self.name()).find(|path| path.exists()) {
            return vec![chosen_before];
        }
        let classic = machine.home.user.join(".tmux.conf");
        let xdg = std::env::var_os("XDG_CONFIG_HOME").map(|dir| Path::new(&dir).join("tmux/tmux.conf"));
        // tmux reads them all, and these in the reverse order.
        let places = [Some(machine.home.user.join(".config/tmux/tmux.conf")), xdg, Some(classic.clone())];
        let existing = places.into_iter().flatten().find(|path| path.is_absolute() && path.exists());
        existing.or_else(|| program::on_path("tmux").map(|_| classic)).into_iter().collect()
    }

    fn add(&self, machine: &Machine, text: &str) -> Result<String> {
        if has_plugin(text) {
            return self.remove(text, "");
        }
        // run-shell expands formats, and then a shell reads the result.
        let command = escape::quoted(&escape::unexpanded(&machine.binary.command(&ARGUMENTS)?));
        let line = format!("run-shell {command}\n");
        if text.lines().any(|line| ours(line).is_some()) {
            return Ok(text
                .split_inclusive('\n')
                .map(|old| if ours(old).is_some() { &line } else { old })
                .collect());
        }
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        Ok(format!("{text}{gap}{COMMENT}\n{line}"))
    }

    fn remove(&self, text: &str, _: &str) -> Result<String> {
        Ok(text.split_inclusive('\n').filter(|line| line.trim() != COMMENT && ours(line).is_none()).collect())
    }

    fn examine(&self, machine: &Machine, _: &Path, text: &str, report: &mut Report) -> Result<bool> {
        match text.lines().find_map(ours).as_ref().map(|command| command.missing_program(&machine.home)) {
            Some(Some(program)) => report.needs_install(format!("it runs {program}, which is gone")),
            Some(None) => report.ok("runs `burgee tmux setup`"),
            None if has_plugin(text) => report.ok("loads the burgee plugin"),
            None => return Ok(false),
        }
        Ok(true)
    }

    fn next_step(&self) -> Option<&'static str> {
        Some("if it is running, type `burgee tmux setup` in it")
    }
}

fn ours(line: &str) -> Option<Invocation> {
    match &shlex::split(line.trim())?[..] {
        [run, command] if run == "run-shell" || run == "run" => {
            Invocation::parse(&command.replace("##", "#")).filter(|command| command.arguments == ARGUMENTS)
        }
        _ => None,
    }
}

/// The TPM plugin does what our line would.
fn has_plugin(text: &str) -> bool {
    let names_us = |plugin: &str| {
        plugin.split('#').next().is_some_and(|url| url.trim_end_matches(".git").ends_with("/burgee"))
    };
    let mut lines = text.lines().filter_map(|line| shlex::split(line.trim()));
    lines.any(|words| matches!(&words[..], [.., option, plugin] if option == "@plugin" && names_us(plugin)))
}
