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

#[test]
fn the_alerts_are_those_that_the_screen_called_for() {
    let home = Sandbox::new();
    let parse =
        |text: &str| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let agents = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recordings"));
    let mut checked = 0;
    for path in agents.iter().filter(|path| path.is_dir()).flat_map(|folder| entries(folder)) {
        let lines = parse(&fs::read_to_string(&path).unwrap());
        let points = lines.iter().filter(|line| line["alerts"].is_array() && line["unscored"].is_null());
        let due: Vec<_> = points.flat_map(|point| point["alerts"].as_array().unwrap().clone()).collect();
        if !due.is_empty() {
            let agent = path.parent().unwrap().file_name().unwrap().to_str().unwrap();
            let raised =
                parse(&home.run(&["replay", "--alerts", "--json", "--agent", agent, path.to_str().unwrap()]));
            assert_eq!(Vec::from_iter(raised.iter().map(|alert| alert["kind"].clone())), due, "{path:?}");
            checked += 1;
        }
    }
    assert!(checked >= 19);
}
