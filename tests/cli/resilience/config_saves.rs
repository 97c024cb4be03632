//! A config that is being saved, or has a mistake, leaves the last good one in force.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::harness::{Sandbox, wait_for, wait_until};

const FILE: &str = ".config/burgee/config.toml";
const GOOD: &str = "theme = 'ascii'\n[history]\ndays = 365\n[widget]\nprivate = true\n\
    [[machines]]\nname = 'box'\ncommand = ['false']\n[[machines]]\nname = 'lab'\ncommand = ['false']\n";

/// The settings in force, whatever the exit status.
fn in_force(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.burgee(&["config"]).output().unwrap().stdout).unwrap()
}

fn old_day(sandbox: &Sandbox, days_ago: i64) -> PathBuf {
    let at = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days_ago);
    sandbox.write(&format!(".local/state/burgee/journal/{}.jsonl", &at.to_string()[..10]), "")
}

fn with_good_config() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::unwatched();
    let old = old_day(&sandbox, 60);
    sandbox.config(GOOD);
    sandbox.run(&["config"]);
    (sandbox, old)
}

#[test]
fn no_start_of_the_file_changes_a_setting_or_deletes_a_day() {
    let (sandbox, old) = with_good_config();
    // A mistake hides replies.
    let settings = || in_force(&sandbox).replace("replies = false", "replies = true");
    let good = settings();
    // The comment is the edit that is being saved.
    let saved = format!("#\n{GOOD}");
    for length in 0..=saved.len() {
        let file = fs::File::open(sandbox.write(FILE, &saved[..length])).unwrap();
        // Ahead, so that it is still new for a test that is held up.
        file.set_modified(std::time::SystemTime::now() + std::time::Duration::from_millis(1900)).unwrap();
        assert_eq!(settings(), good, "{:?}", &saved[..length]);
    }
    assert!(old.exists());
}

#[test]
fn a_watcher_that_starts_on_a_lost_or_mistaken_config_has_the_last_good_one() {
    let cut = &GOOD[..GOOD.find("65").unwrap()];
    for left in [None, Some(" \n"), Some(cut), Some("[history]\ndayz = 365\n")] {
        let (sandbox, old) = with_good_config();
        match left {
            Some(text) => sandbox.config(text),
            None => fs::remove_dir_all(sandbox.config_dir()).unwrap(),
        }
        let _watcher = sandbox.watch();
        let agent = sandbox.claude("a", "shop");
        agent.prompt("plan the takeover");
        let feed = || sandbox.read(".local/state/burgee/widget/feed.json");
        assert!(!wait_for("the feed has it", feed, |feed| feed.contains("shop")).contains("takeover"));
        wait_until("the journal has it", || sandbox.files_with("takeover").contains("journal"));
        let view = sandbox.view();
        assert_eq!(view["machines"].as_array().unwrap().len(), 2, "{left:?}");
        assert!(view["problems"].to_string().contains("config.toml"), "{left:?}");
        assert!(old.exists(), "{left:?}");
    }
}

#[test]
fn an_edit_shows_at_once_and_deletes_or_discloses_once_it_has_settled() {
    let (sandbox, old) = with_good_config();
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("a", "shop");
    agent.prompt("plan the takeover").becomes("working");
    sandbox.write(FILE, "theme = 'nord'\n");
    assert!(in_force(&sandbox).contains("nord"));
    // Only the watcher's own timer can bring these about.
    wait_until("the old day goes", || !old.exists());
    wait_until("the feed has the title", || sandbox.files_with("takeover").contains("feed.json"));
}

#[test]
fn a_copy_that_stalls_between_two_lines_deletes_no_day_for_a_minute() {
    let (sandbox, old) = with_good_config();
    for (age, is_kept) in [(30, true), (90, false)] {
        let file = fs::File::open(sandbox.write(FILE, "theme = 'ascii'\n[history]\n")).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(age)).unwrap();
        assert_eq!(in_force(&sandbox).contains("days = 365"), is_kept);
        assert!(old.exists() || !is_kept);
    }
}

#[test]
fn a_typo_hides_replies_and_erases_none() {
    for has_good_one in [true, false] {
        let sandbox = Sandbox::new();
        if has_good_one {
            sandbox.config("theme = 'nord'");
        }
        let agent = sandbox.claude("a", "shop");
        agent.hook("Stop", json!({"last_assistant_message": "Drop the table?"})).becomes("done");
        sandbox.config("them = 'nord'");
        assert_eq!(agent.row()["reply"], json!(null));
        sandbox.config("theme = 'nord'");
        assert_eq!(agent.row()["reply"], "Drop the table?");
    }
}

#[test]
fn set_counts_despite_a_mistake_and_set_and_edit_bring_a_lost_file_back() {
    let (sandbox, _) = with_good_config();
    sandbox.config(&format!("typo = 1\n{GOOD}"));
    sandbox.run(&["config", "set", "theme", "nord"]);
    assert!(in_force(&sandbox).contains("nord"));

    fs::remove_file(sandbox.path(FILE)).unwrap();
    sandbox.run(&["config", "set", "theme", "ascii"]);
    assert_eq!(sandbox.read(FILE), GOOD.replacen("'ascii'", "\"ascii\"", 1));
    sandbox.write(FILE, "");
    sandbox.script("editor", "cp \"$1\" opened; echo '#' >\"$1\"");
    assert!(sandbox.burgee(&["config", "edit"]).env("EDITOR", "editor").status().unwrap().success());
    assert!(sandbox.read("opened").contains("days = 365"));
    assert_eq!(in_force(&sandbox), in_force(&Sandbox::new()));
}
