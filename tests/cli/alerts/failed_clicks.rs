//! A click has no terminal, so what it has to say must reach the screen another way.

use super::*;

fn click(home: &Sandbox, words: &[&str]) -> bool {
    home.burgee(words).env("SWIFTBAR", "1").output().unwrap().status.success()
}

#[test]
fn a_failed_click_says_why_in_an_alert() {
    let cases: [(&[&str], &str); 5] = [
        (&["session", "hide", "zz"], "zz"),
        (&["config", "set", "alerts.sound", "loud"], "alerts.sound"),
        (&["folder", "group", "colour"], "invalid value 'colour'"),
        (&["nonsense"], "nonsense"),
        (&["alerts", "test"], "sound: cannot play"),
    ];
    for (words, reason) in cases {
        let home = listening("desktop = false");
        PLAYERS.iter().for_each(|player| record(&home, player, 1));
        assert!(!click(&home, words));
        let call = first_call(&home, "osascript");
        assert!(call[1].contains("display alert") && call[3].contains(reason), "{call:?}");
    }
}

#[test]
fn news_is_a_notification_from_swiftbar_and_a_plugins_own_failure_is_silent() {
    let home = listening("");
    std::fs::create_dir(home.path("Library")).unwrap();
    record(&home, "open", 0);
    // It leaves out its own ancestors, and SwiftBar is one.
    record(&home, "pgrep", 1);
    assert!(!click(&home, &["render", "no-such-template"]) && !click(&home, &["status", "--nonsense"]));
    assert!(
        click(&home, &["jump"]) && click(&home, &["alerts", "test"]) && click(&home, &["usage", "--refresh"])
    );
    let urls: Vec<_> = calls(&home, "open").into_iter().map(|call| call[1].clone()).collect();
    assert_eq!(urls.len(), 3, "{urls:?}");
    for (url, words) in urls.iter().zip(["Nothing%20is%20waiting", "alerts%20test", "nothing%20to%20fetch"]) {
        assert!(url.starts_with("swiftbar://notify?") && url.contains(words), "{url}");
    }
    assert!(calls(&home, "osascript").is_empty());
}
