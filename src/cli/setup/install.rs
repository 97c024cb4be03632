//! `burgee install` and `burgee uninstall`. Each returns whether every file could be dealt with.

use std::time::Duration;

use anstyle::Style;
use anyhow::Result;

use super::dialog::{self, Dialog, Flags, paint, say};
use crate::install::{Change, Machine, Target, copy, leftovers, misfits, targets, tmux};
use crate::tools::{program, shell, swiftbar, tray};
use crate::{agents, config, watcher};

/// Until an open Claude Code session reads its settings again, its status line would restart the watcher.
const SETTINGS_RELOAD: Duration = Duration::from_secs(3);

const ANSWERS: &str = "answers.enabled";
const WAITING_ONLY: &str = "statusline.waiting_only";

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    AlreadyRight,
    Changed,
    Declined,
    Failed,
}

pub fn install(machine: &Machine, flags: Flags) -> Result<bool> {
    machine.binary.require_usual_name()?;
    let mut dialog = Dialog::new(flags);
    let (mut outcomes, mut steps) = (Vec::new(), Vec::new());
    let (mut has_wrapped, mut greets) = (false, false);
    let mut in_place = Vec::new();
    for target in targets(machine) {
        let change = Change::install(machine, &target);
        let wraps = matches!(&change, Ok(Some(change)) if change.wraps_status_line());
        let outcome = offer(machine, &target, change, &mut dialog)?;
        has_wrapped |= wraps && outcome == Outcome::Changed;
        greets |= outcome == Outcome::Changed
            && target.title() == "SwiftBar"
            && swiftbar::is_running(&machine.home);
        match (outcome, target.next_step()) {
            (Outcome::AlreadyRight, _) => say(heading(machine, &target) + " is up to date"),
            (Outcome::Changed, Some(step)) => steps.push(format!("{}: {step}.", target.title())),
            _ => {}
        }
        outcomes.push(outcome);
        in_place.extend(matches!(outcome, Outcome::Changed | Outcome::AlreadyRight).then_some(target));
    }
    misfits(machine).for_each(|(title, why)| say(format!("\n{title} is left out: {why}.")));
    if flags.dry_run {
        say("\nThis was a dry run: nothing was changed.");
    } else if outcomes.contains(&Outcome::Changed) || outcomes.contains(&Outcome::AlreadyRight) {
        machine.binary.record(&machine.home)?;
        program::remember_helpers(&machine.home, agents::commands())?;
        shell::remember(&machine.home, true);
        if greets {
            // SwiftBar drops its first notification while it asks for permission, so let it be this one.
            _ = swiftbar::notify(&machine.home, "burgee", "Alerts will show like this.", None);
            steps.push(
                "SwiftBar: allow its notifications if macOS asks. `burgee doctor --try` tries them.".into(),
            );
        }
        if has_wrapped {
            offer_waiting_only(machine, &dialog)?;
        }
        offer_answers(machine, &dialog)?;
        steps.dedup();
        in_place.dedup_by_key(|target| target.title());
        for target in &in_place {
            steps.extend(
                target.take_effect(machine).iter().map(|news| format!("{}: {news}.", target.title())),
            );
        }
        steps.extend(cautions(machine));
        say("");
        steps.iter().for_each(say);
        say("`burgee doctor` checks the set-up, and `burgee uninstall` undoes it.");
    }
    Ok(!outcomes.contains(&Outcome::Failed))
}

fn offer_waiting_only(machine: &Machine, dialog: &Dialog) -> Result<()> {
    let question = "Below your own status line, burgee shows the model, branch, context and cost, and who else needs you.\n\
                    Show only who else needs you?";
    if !config::is_set(&machine.home, WAITING_ONLY) && dialog.prefers(question)? {
        config::set(&machine.home, WAITING_ONLY, true)?;
        say(format!("Done. `burgee config set {WAITING_ONLY} false` brings the rest back."));
    }
    Ok(())
}

fn offer_answers(machine: &Machine, dialog: &Dialog) -> Result<()> {
    if !dialog.asks() || config::is_set(&machine.home, ANSWERS) {
        return Ok(());
    }
    say("\nburgee can allow or deny permission prompts from its menus.");
    say("With that on, any program running as you can approve a prompt.");
    if dialog.opts_in("Turn it on?")? {
        config::set(&machine.home, ANSWERS, true)?;
        say(format!("Turned on. `burgee config set {ANSWERS} false` turns it off."));
    } else {
        say(format!("Left off. `burgee config set {ANSWERS} true` turns it on."));
    }
    Ok(())
}

fn cautions(machine: &Machine) -> impl Iterator<Item = String> {
    let moves = machine.binary.is_transient().then(|| {
        let path = machine.show(&machine.binary.path);
        format!("An upgrade or a clean may remove {path}. Put burgee, or a link to it, on your PATH and install again.")
    });
    let splits = machine.home.override_dir().map(|_| {
        "BURGEE_HOME is set. Agents, SwiftBar and the widgets use the usual folders unless they have it too.".into()
    });
    let copied = machine.binary.source.as_ref().map(|_| {
        let folder = machine.show(&copy::folder(&machine.home));
        format!("The hooks run a copy of burgee in {folder}. Install again after an upgrade, to renew it.")
    });
    let unnamed =
        program::on_path("burgee").is_none_or(|found| found.ancestors().any(|dir| dir.ends_with("_npx")));
    let typing =
        (copied.is_some() && unnamed).then(|| "To type `burgee`, put that folder on your PATH.".into());
    moves.into_iter().chain(copied).chain(typing).chain(splits)
}

pub fn uninstall(machine: &Machine, flags: Flags) -> Result<bool> {
    let mut dialog = Dialog::new(flags);
    let mut outcomes = Vec::new();
    let targets = targets(machine);
    for target in &targets {
        outcomes.push(offer(machine, target, Change::uninstall(machine, target), &mut dialog)?);
    }
    let question = "Stop the watcher and delete burgee's record of sessions?";
    if flags.dry_run {
        say("\nThis was a dry run: nothing was changed.");
    } else if outcomes.contains(&Outcome::Declined) || outcomes.contains(&Outcome::Failed) {
        say("\nburgee is still in some files, so the watcher and its state stay.");
    } else if outcomes.contains(&Outcome::Changed)
        || !machine.home.state.exists()
        || dialog.agrees(question)?
    {
        let is_in_use = outcomes.contains(&Outcome::Changed) && machine.has_open_sessions;
        if is_in_use {
            std::thread::sleep(SETTINGS_RELOAD);
        }
        // Its hooks could start the watcher again.
        tmux::disconnect_running(&machine.home).iter().for_each(|failure| say(format!("tmux: {failure}.")));
        tray::stop(&machine.home);
        watcher::stop(&machine.home)?;
        say("\nburgee is uninstalled.");
        if is_in_use {
            let keeping =
                agents::ALL.iter().filter(|agent| agent.setup().is_some_and(|setup| !setup.reloads));
            let titles = keeping.filter_map(|agent| Some(agent.program()?.title));
            for title in titles.filter(|title| targets.iter().any(|target| target.title() == *title)) {
                say(format!("{title} sessions that are open keep their hooks until they end."));
            }
        }
        copy::remove(&machine.home);
        for folder in leftovers::sweep(&machine.home) {
            say(format!("What is yours stays in {}.", machine.show(&folder)));
        }
    }
    Ok(!outcomes.contains(&Outcome::Failed))
}

fn heading(machine: &Machine, target: &Target) -> String {
    paint(Style::new().bold(), &format!("{}: {}", target.title(), machine.show(&target.path)))
}

fn offer(
    machine: &Machine,
    target: &Target,
    change: Result<Option<Change>>,
    dialog: &mut Dialog,
) -> Result<Outcome> {
    let path = machine.show(&target.path);
    let failed = |error: anyhow::Error| {
        eprintln!("burgee: {path} was left as it is: {error:#}; put that right and try again");
        Ok(Outcome::Failed)
    };
    let change = match change {
        Ok(Some(change)) => change,
        Ok(None) => return Ok(Outcome::AlreadyRight),
        Err(error) => return failed(error),
    };
    let (verb, done) = match (&change.before, &change.after) {
        (None, _) => ("Create", "Created"),
        (_, None) => ("Delete", "Deleted"),
        _ => ("Change", "Changed"),
    };
    say(format!("\n{}", heading(machine, target)));
    if dialog.flags.dry_run && !change.is_whole_file() {
        dialog::show_diff(change.texts());
    } else {
        dialog::show_summary(change.summary(), change.texts());
    }
    if !dialog.agrees_to(&format!("{verb} {path}?"), Some(change.texts()))? {
        return Ok(Outcome::Declined);
    }
    match change.apply() {
        Ok(Some(backup)) => say(format!("{done}. The old file is kept as {}", machine.show(&backup))),
        Ok(None) => say(format!("{done}.")),
        Err(error) => return failed(error),
    }
    Ok(Outcome::Changed)
}
