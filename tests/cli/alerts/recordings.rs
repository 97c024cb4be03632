//! The exact alerts that each recording of a real agent raises.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::*;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

#[test]
fn each_recording_raises_exactly_these_alerts() {
    let home = Sandbox::new();
    // A replay shows what burgee does as shipped.
    home.config("[alerts]\nenabled = false");
    let mut raised = String::new();
    let agents = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings"));
    for folder in agents.iter().filter(|path| path.is_dir()) {
        let agent = folder.file_name().unwrap().to_str().unwrap();
        for path in entries(folder) {
            writeln!(raised, "{agent}/{}", path.file_stem().unwrap().display()).unwrap();
            for line in
                home.run(&["replay", "--alerts", "--json", "--agent", agent, path.to_str().unwrap()]).lines()
            {
                let alert: Value = serde_json::from_str(line).unwrap();
                let [kind, sound, text] =
                    ["kind", "sound", "text"].map(|key| alert[key].as_str().unwrap_or("-"));
                writeln!(raised, "  {:>6} {kind:<10} {sound:<6} {text}", alert["t"].as_i64().unwrap())
                    .unwrap();
            }
        }
    }
    insta::assert_snapshot!(raised);
}

#[test]
fn a_replay_reminds_on_its_virtual_clock() {
    let home = Sandbox::new();
    let hook = |t: u32, event: &str| {
        let payload = json!({"session_id": "a", "hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": "ls"}});
        format!("{}\n", json!({"t": t, "src": "hook", "pid": 7, "payload": payload}))
    };
    home.write("r.jsonl", hook(0, "PermissionRequest") + &hook(400_000, "Stop"));
    let expected = "    2.000s  a  claude needs permission · $ ls\n  \
                    302.000s  a  claude still needs permission · $ ls · for 5m\n  \
                    402.000s  a  claude is done\n";
    assert_eq!(home.run(&["replay", "--alerts", "--agent", "claude", "r.jsonl"]), expected);
}
