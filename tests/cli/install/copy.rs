//! Installing from a folder that will not last.

use std::fs;

use serde_json::json;

use super::{SETTINGS, Setup, assert_has, handler, runs_at, succeeds};
use crate::harness::BURGEE;

const COPY: &str = ".local/share/burgee/bin/burgee";

/// Puts the programs in `folder`, and links them from PATH as some version managers do.
fn unpacked(setup: &Setup, folder: &str, helper: &str) {
    setup.write(&format!("{folder}/burgee-net"), helper);
    succeeds(setup.program("cp").arg(BURGEE).arg(setup.path(folder)));
    _ = fs::remove_file(setup.path("bin/burgee"));
    setup.link(setup.path(folder).join("burgee"), "bin/burgee");
}

#[test]
fn hooks_name_a_copy_that_outlives_npxs_cache_and_a_version_folder() {
    for folder in [
        ".npm/_npx/0a1b/node_modules/burgee-linux-x64/bin",
        ".local/share/mise/installs/burgee/latest",
        ".asdf/installs/burgee/0.1.0/bin",
        "Downloads/burgee-aarch64-apple-darwin",
    ] {
        let setup = Setup::new();
        unpacked(&setup, folder, "helper");
        succeeds(&mut setup.command(&["install", "--dry-run"]));
        assert!(!setup.path(COPY).exists());
        assert_has(&setup.install(), "~/.local/share/burgee/bin");
        let command = handler(&setup.json(SETTINGS), "UserPromptSubmit")["command"].clone();
        assert_eq!(command, runs_at(&format!("\"$HOME/{COPY}\""), "hook claude"));
        assert_eq!(setup.read(&format!("{COPY}-net")), "helper");

        fs::remove_dir_all(setup.path(folder)).unwrap();
        let event = json!({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "hello"});
        assert!(setup.shell(&command, &event.to_string()).status.success());
        assert_eq!(setup.row("a")["state"], "working");
    }
}

#[test]
fn an_upgrade_replaces_the_copy_and_no_hook_and_uninstall_deletes_it() {
    let setup = Setup::new();
    unpacked(&setup, "old/node_modules/bin", "old");
    setup.install();
    let settings = setup.read(SETTINGS);
    let doctor = || succeeds(&mut setup.command(&["doctor"]));
    assert!(!doctor().contains("another"));

    unpacked(&setup, "new/node_modules/bin", "new");
    assert_has(&doctor(), "the hooks run a copy of another build");
    setup.install();
    assert_eq!((setup.read(SETTINGS), setup.read(&format!("{COPY}-net"))), (settings, "new".into()));
    setup.uninstall();
    assert!(!setup.path(".local/share/burgee").exists());
}
