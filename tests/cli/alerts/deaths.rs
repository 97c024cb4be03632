use serde_json::{Value, json};

use super::{alerts, drain, is_told, listening, watching};

#[test]
fn a_death_in_mid_turn_is_told_once_and_stays_until_seen() {
    let home = listening("");
    home.write(
        ".config/burgee/config.toml",
        home.read(".config/burgee/config.toml") + "[sessions]\nkeep_ended = false",
    );
    let _watcher = watching(&home);
    let [mut killed, mut resting, mut hung_up, mut closed] =
        ["killed", "resting", "hung-up", "closed"].map(|id| home.claude(id, id));
    for agent in [&killed, &resting, &hung_up, &closed] {
        agent.prompt("go").register("busy", json!({})).becomes("working");
    }
    resting.hook("Interrupt", json!({})).register("idle", json!({})).becomes("idle");
    hung_up.hook("SessionEnd", json!({"reason": "other"}));
    home.run(&["close", "closed"]);
    [&mut killed, &mut resting, &mut hung_up, &mut closed].iter_mut().for_each(|agent| agent.process.kill());

    assert_eq!(killed.becomes("ended")["error"], "died");
    is_told(&home, &["killed error"]);
    assert_eq!(alerts(&home)[0]["title"], "killed died while working");
    assert_eq!(home.view()["counts"]["died"], 1);
    for output in ["status", "swiftbar", "widget", "tmux"] {
        assert!(home.run(&["render", output]).contains("died"), "{output}");
    }
    assert_eq!(drain(&home), ["killed error"]);
    home.run(&["session", "seen", "killed"]);
    assert_eq!(killed.row(), Value::Null);
}
