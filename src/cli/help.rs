//! Which commands `--help` lists, and under which headings. The rest work all the same.

use std::fmt::Write;

use clap::Command;

use crate::agents;
use crate::config::Config;
use crate::engine::sources::Stored;
use crate::system::{Document, Home};

/// People seldom type these, so only the man page lists them.
const PLUMBING: [&str; 10] =
    ["close", "hook", "link", "statusline", "tmux", "menu", "tray", "replay", "completions", "man"];

/// Few people use the dispatcher, so its commands and settings are listed only where its directory exists.
pub fn uses_dispatcher(home: &Home) -> bool {
    let ((agent, dispatcher), config) = (agents::dispatcher(), Config::peek(home));
    dispatcher.dir(home, &config, Stored::load(home).unwrap_or_default().notes_of(agent.name())).is_dir()
        || agent.variables_read().iter().any(|name| std::env::var_os(name).is_some())
}

fn headings(has_dispatcher: bool) -> [(&'static str, Vec<&'static str>); 5] {
    let dispatcher = has_dispatcher.then(|| agents::dispatcher().0.name());
    [
        (
            "Every day",
            vec![
                "status", "pick", "show", "jump", "resume", "new", "allow", "deny", "answer", "reply",
                "usage",
            ],
        ),
        ("Look back", vec!["log", "stats"]),
        ("Manage", ["session", "folder", "alerts"].into_iter().chain(dispatcher).collect()),
        ("Set up", vec!["install", "uninstall", "doctor", "machine", "config", "template", "demo"]),
        ("For scripts", vec!["wait", "report", "render", "watch"]),
    ]
}

fn hide_others(burgee: Command, has_dispatcher: bool, also_shown: &[&str]) -> Command {
    let shown: Vec<_> = headings(has_dispatcher)
        .into_iter()
        .flat_map(|(_, names)| names)
        .chain(also_shown.iter().copied())
        .collect();
    burgee.mut_subcommands(|command| {
        let is_shown = shown.contains(&command.get_name());
        command.hide(!is_shown)
    })
}

/// clap has no headings for subcommands, so the list is written into its template.
pub fn with_headings(burgee: Command, has_dispatcher: bool) -> Command {
    let style = *burgee.get_styles().get_header();
    let bold = *burgee.get_styles().get_literal();
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (heading, names) in headings(has_dispatcher) {
        _ = writeln!(template, "\n{style}{heading}:{style:#}");
        for command in names.iter().filter_map(|name| burgee.find_subcommand(name)) {
            let name = [command.get_name()].into_iter().chain(command.get_visible_aliases().take(1));
            let (name, about) =
                (name.collect::<Vec<_>>().join(", "), command.get_about().cloned().unwrap_or_default());
            _ = writeln!(template, "  {bold}{name:<12}{bold:#}{about}");
        }
    }
    _ = write!(
        template,
        "\n{style}Options:{style:#}\n{{options}}\n\n`burgee COMMAND --help` says more about one.\n"
    );
    hide_others(burgee, has_dispatcher, &[]).help_template(template)
}

pub fn for_man_page(burgee: Command) -> Command {
    hide_others(burgee, true, &PLUMBING).disable_help_subcommand(true)
}
