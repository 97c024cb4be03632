//! One line in tmux.conf, which runs `burgee tmux setup`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::install::binary::Invocation;
use crate::install::part::Part;
use crate::install::report::Report;
use crate::install::{Machine, guard, migrate, user_file};
use crate::system::file;
use crate::tools::program;
use crate::tools::tmux::{self, escape};

const COMMENT: &str = "# burgee: adds its counts, window marks and keys.";
const NO_INPUT: &str = "exec </dev/null; ";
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
        let classic = machine.home.user.join(".tmux.conf");
        let xdg = std::env::var_os("XDG_CONFIG_HOME").map(|dir| Path::new(&dir).join("tmux/tmux.conf"));
        // tmux reads them all, and these in the reverse order.
        let places = [Some(machine.home.user.join(".config/tmux/tmux.conf")), xdg, Some(classic.clone())];
        let mut known = machine.receipt.files_of(self.name()).chain(places.into_iter().flatten());
        let existing = known.find(|path| path.is_absolute() && path.exists());
        let Some(config) = existing.or_else(|| program::on_path("tmux").map(|_| classic)) else {
            return Vec::new();
        };
        let stand_in = tmux::stand_in_config(&machine.home);
        let text = user_file::read(&config).ok().flatten().unwrap_or_default();
        let has_line = text.lines().any(|line| ours(line).is_some());
        let is_read_only = config.metadata().is_ok_and(|file| file.permissions().readonly());
        // A second tmux.conf would not do: Oh my tmux! and TPM each take the first that they find for theirs.
        match (is_script(&text), has_line) {
            (true, true) => vec![config, stand_in],
            (true, false) => vec![stand_in],
            (false, false) if is_read_only && !has_plugin(&text) => vec![stand_in],
            _ => [config].into_iter().chain(Some(stand_in).filter(|path| path.exists())).collect(),
        }
    }

    fn add(&self, machine: &Machine, _: &Path, text: &str) -> Result<String> {
        if has_plugin(text) || is_script(text) {
            return self.remove(text, "");
        }
        let old = text.lines().find_map(ours);
        let command =
            guard::command(&machine.binary.words(&machine.home, old.as_ref()), &ARGUMENTS.join(" "));
        // run-shell expands formats, and then a shell reads the result. Its input would never end.
        let line =
            format!("run-shell {}\n", escape::quoted(&escape::unexpanded(&format!("{NO_INPUT}{command}"))));
        if old.is_some() {
            return Ok(text
                .split_inclusive('\n')
                .map(|old| if ours(old).is_some() { &line } else { old })
                .collect());
        }
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        Ok(format!("{text}{gap}{COMMENT}\n{line}"))
    }

    fn remove(&self, text: &str, _: &str) -> Result<String> {
        let is_ours =
            |line: &str| [COMMENT, migrate::TMUX_COMMENT].contains(&line.trim()) || ours(line).is_some();
        Ok(text.split_inclusive('\n').filter(|line| !is_ours(line)).collect())
    }

    fn examine(&self, machine: &Machine, _: &Path, text: &str, report: &mut Report) -> Result<bool> {
        match text.lines().find_map(ours).as_ref().map(|command| command.missing_program(&machine.home)) {
            Some(_) if is_script(text) => {
                report.needs_install("it is also a script, which burgee's line breaks")
            }
            None if is_script(text) => report.ok("is also a script, so burgee leaves it alone"),
            Some(Some(program)) => report.needs_install(format!("it runs {program}, which is gone")),
            Some(None) => report.ok("runs `burgee tmux setup`"),
            None if has_plugin(text) => report.ok("loads the burgee plugin"),
            None => return Ok(false),
        }
        Ok(true)
    }

    fn take_effect(&self, machine: &Machine) -> Vec<String> {
        crate::install::tmux::connect_running(&machine.home)
    }
}

fn ours(line: &str) -> Option<Invocation> {
    match &shlex::split(line.trim())?[..] {
        [run, command] if run == "run-shell" || run == "run" => {
            let command = command.strip_prefix(NO_INPUT).unwrap_or(command);
            Invocation::parse(&command.replace("##", "#")).filter(|command| command.arguments == ARGUMENTS)
        }
        _ => None,
    }
}

/// Such a file hides its tmux half from the shell in a here-document, or hands itself to one, as Oh my tmux! does.
fn is_script(text: &str) -> bool {
    let starts_as_one = |line: &str| {
        let shell = line.trim_start_matches(['#', ' ']);
        shell.starts_with(':') && shell.contains("<<")
    };
    let runs_itself = |line: &str| {
        let Some((source, rest)) = line.split_once('|').filter(|_| !line.trim_start().starts_with('#'))
        else {
            return false;
        };
        let program = rest.split([' ', '\'', '"']).find(|word| !word.is_empty()).unwrap_or_default();
        ["tmux.conf", "TMUX_CONF", "current_file"].iter().any(|name| source.contains(name))
            && ["sh", "bash", "dash", "zsh"].contains(&file::name(program.as_ref()))
    };
    text.lines().take(2).any(starts_as_one) || text.lines().any(runs_itself)
}

/// The TPM plugin does what our line would.
fn has_plugin(text: &str) -> bool {
    let names_us = |plugin: &str| {
        plugin.split('#').next().is_some_and(|url| url.trim_end_matches(".git").ends_with("/burgee"))
    };
    let mut lines = text.lines().filter_map(|line| shlex::split(line.trim()));
    lines.any(|words| matches!(&words[..], [.., option, plugin] if option == "@plugin" && names_us(plugin)))
}
