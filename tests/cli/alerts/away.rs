use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{blocked, drain, is_told, listening, watching};
use crate::harness::{Sandbox, Tmux, wait_for, wait_until};

/// A push server on loopback. It answers with `statuses` in turn, and then with 200.
pub struct Phone {
    url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Phone {
    pub fn new(path: &str, statuses: &'static [u16]) -> Self {
        Self::saying(path, statuses, "")
    }

    fn saying(path: &str, statuses: &'static [u16], body: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let phone = Self {
            url: format!("http://{}/{path}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = phone.requests.clone();
        std::thread::spawn(move || {
            for (stream, status) in
                listener.incoming().flatten().zip(statuses.iter().chain([200].iter().cycle()))
            {
                let (mut reader, mut request) = (BufReader::new(&stream), String::new());
                while reader.read_line(&mut request).unwrap() > 2 {}
                let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
                reader.take(length.parse().unwrap()).read_to_string(&mut request).unwrap();
                requests.lock().unwrap().push(request);
                _ = write!(&stream, "HTTP/1.1 {status} X\r\nContent-Length: {}\r\n\r\n{body}", body.len());
            }
        });
        phone
    }

    pub fn config(&self, more: &str) -> String {
        format!("[alerts.push]\nurl = '{}'\n{more}", self.url)
    }

    #[track_caller]
    pub fn gets(&self, count: usize) -> Vec<String> {
        wait_for("the pushes come", || self.requests.lock().unwrap().clone(), |got| got.len() >= count)
    }
}

fn doctor(home: &Sandbox) -> String {
    String::from_utf8(home.burgee(&["doctor"]).output().unwrap().stdout).unwrap()
}

/// Attaches a client whose terminal reports that it has focus.
pub fn sit_down<'a>(home: &Sandbox, tmux: &Tmux<'a>) -> Tmux<'a> {
    assert!(home.burgee(&["tmux", "setup"]).env("TMUX", tmux.variable()).status().unwrap().success());
    let terminal = tmux.attach();
    terminal.run(&["send-keys", "-H", "1b", "5b", "49"]);
    wait_until("tmux hears of it", || !tmux.run(&["show", "-gqv", "@burgee_focused_client"]).is_empty());
    terminal
}

#[test]
fn a_push_has_only_the_label_and_the_state() {
    // The second config asks for more, but has a mistake.
    for more in ["", "private = false\nwhne = 'always'"] {
        let phone = Phone::new("topic", &[]);
        let home = listening(&format!("away_after = '1s'\n{}", phone.config(more)));
        home.write(".config/burgee/templates/alert.hbs", "{{sessions.[0].title}}");
        let _watcher = watching(&home);
        let _agent = blocked(&home, "a");
        let request = phone.gets(1).remove(0);
        assert!(
            request.starts_with("POST /topic ") && request.ends_with("\r\n\r\nshop needs permission"),
            "{request}"
        );
        assert!(request.contains("priority: high") && !request.contains("login"), "{request}");
    }
}

#[test]
fn a_webhook_gets_json_and_a_failure_is_tried_again() {
    let phone = Phone::new("hooks/1", &[503]);
    let home = listening(&phone.config("private = false\nwhen = 'always'"));
    let _watcher = watching(&home);
    let _agent = blocked(&home, "a");
    let requests = phone.gets(2);
    assert_eq!(requests[0], requests[1]);
    let sent: Value = serde_json::from_str(requests[1].split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!((&sent["title"], &sent["state"]), (&json!("shop needs permission"), &json!("permission")));
    assert_eq!(sent["message"], "$ cargo test\nFix the login");
    wait_for("doctor is content", || doctor(&home), |report| report.contains("the last push went"));
}

#[test]
fn a_retry_goes_by_the_privacy_settings_of_its_own_moment() {
    for (key, value) in [("privacy.replies", "false"), ("alerts.push.private", "true")] {
        let phone = Phone::new("topic", &[503; 4]);
        let home = listening(&phone.config("private = false\nwhen = 'always'"));
        let _watcher = watching(&home);
        let agent = home.claude("a", "shop");
        agent.prompt("go").hook("Stop", json!({"last_assistant_message": "We bid nine million."}));
        assert!(phone.gets(1)[0].contains("nine million"));
        home.run(&["config", "set", key, value]);
        home.view();
        // One may be on its way already.
        let is_clean = |got: &Vec<String>| got.last().is_some_and(|last| !last.contains("nine million"));
        assert!(
            wait_for("a retry comes", || phone.gets(2), is_clean).last().unwrap().contains("shop is done")
        );
    }
}

#[test]
fn doctor_shows_a_refusal_without_the_topic() {
    let phone = Phone::new("mytopic", &[403]);
    let home = listening(&phone.config(""));
    assert!(home.fail(&["alerts", "test"]).contains("push: the server answered 403"));
    let report = doctor(&home);
    assert!(report.contains("the last push failed") && !report.contains("mytopic"), "{report}");
}

#[test]
fn a_refusal_with_status_200_is_a_failure() {
    let phone = Phone::saying("bot/v2/hook/x", &[], r#"{"code": 19002, "msg": "bad hook x"}"#);
    let said = listening(&phone.config("")).fail(&["alerts", "test"]);
    assert!(said.ends_with("but refused the message with code 19002\n"), "{said}");
}

#[test]
fn gotify_gets_json_with_a_priority() {
    let phone = Phone::new("message?token=made-up", &[]);
    listening(&phone.config("")).run(&["alerts", "test"]);
    let sent: Value = serde_json::from_str(phone.gets(1)[0].split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(json!([sent["message"], sent["priority"]]), json!(["burgee needs permission", 8]));
}

#[test]
fn a_socks_proxy_is_greeted_in_socks() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let home = listening("[alerts.push]\nurl = 'https://127.0.0.1:9/topic'");
    let mut test = home.burgee(&["alerts", "test"]);
    test.env("ALL_PROXY", format!("socks5://{}", proxy.local_addr().unwrap()));
    let greeting = std::thread::spawn(move || {
        BufReader::new(proxy.accept().unwrap().0).bytes().next().unwrap().unwrap()
    });
    assert!(!test.output().unwrap().status.success());
    wait_until("the proxy is used", || greeting.is_finished());
    assert_eq!(greeting.join().unwrap(), 5);
}

#[test]
fn someone_who_has_just_typed_a_prompt_is_not_away() {
    let phone = Phone::new("topic", &[]);
    let home = listening(&format!("away_after = '1h'\n{}", phone.config("")));
    let _watcher = watching(&home);
    let _agent = blocked(&home, "a");
    is_told(&home, &["a permission"]);
    drain(&home);
    assert_eq!(phone.gets(0), [""; 0]);
    home.run(&["alerts", "remind", "permission", "1s"]);
    assert!(phone.gets(1)[0].ends_with("shop needs permission"));
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "darwin-rules")))]
fn a_notification_is_withdrawn_once_its_prompt_is_answered() {
    let home = Sandbox::unwatched();
    let stay = r#"trap 'echo closed >>"$HOME/calls"; exit' INT; echo shown >>"$HOME/calls""#;
    home.script("notify-send", &format!("{stay}; while :; do sleep 0.1; done"));
    let _watcher = watching(&home);
    let agent = blocked(&home, "a");
    wait_until("it shows", || home.read("calls") == "shown\n");
    agent.finish_running("cargo test");
    wait_until("it goes", || home.read("calls") == "shown\nclosed\n");
}

#[test]
#[cfg(all(target_os = "linux", not(feature = "darwin-rules")))]
fn doctor_notices_when_no_desktop_alert_can_arrive() {
    let home = Sandbox::new();
    let on_a_desktop = || {
        String::from_utf8(home.burgee(&["doctor"]).env("DISPLAY", ":99").output().unwrap().stdout).unwrap()
    };
    home.script("gdbus", "exit 1");
    assert!(on_a_desktop().contains("FAULT  nothing shows notifications"));
    home.script("gdbus", "");
    assert!(on_a_desktop().contains("ok     notifications go through notify-send"));
    assert!(doctor(&home).contains("note   this terminal has no desktop"));
}

#[test]
#[ignore = "needs tmux"]
fn what_was_held_for_the_pane_in_view_is_told_once_its_user_is_away() {
    let phone = Phone::new("topic", &[]);
    let home = listening(&format!("away_after = '8s'\n{}", phone.config("")));
    let tmux = home.tmux("t");
    let terminal = sit_down(&home, &tmux);
    let _watcher = watching(&home);
    let [answered, waiting] = ["answered", "waiting"].map(|id| home.claude(id, id).in_pane(&tmux, "%0"));
    std::thread::scope(|scope| {
        let (stop, stopped) = std::sync::mpsc::channel::<()>();
        let terminal = &terminal;
        scope.spawn(move || {
            while stopped
                .recv_timeout(std::time::Duration::from_millis(500))
                .is_err_and(|why| why == std::sync::mpsc::RecvTimeoutError::Timeout)
            {
                terminal.run(&["send-keys", "Space"]);
            }
        });
        [&answered, &waiting].iter().for_each(|agent| _ = agent.prompt("go").ask_to_run("ls"));
        assert_eq!(drain(&home), [""; 0]);
        answered.finish_running("ls").becomes("working");
        assert_eq!(phone.gets(0), [""; 0]);
        drop(stop);
    });
    is_told(&home, &["waiting permission"]);
    assert!(phone.gets(1)[0].ends_with("waiting needs permission"));

    // Nobody is there to see this result, until a key is pressed.
    waiting.finish_running("ls").stop();
    is_told(&home, &["waiting permission", "waiting done"]);
    assert_eq!(waiting.row()["state"], "done");
    terminal.run(&["send-keys", "Space"]);
    waiting.becomes("idle");
}

#[test]
#[ignore = "needs tmux"]
fn a_short_turn_that_ends_in_view_is_told_if_no_key_follows() {
    let home = listening("away_after = '5s'");
    let tmux = home.tmux("t");
    let terminal = sit_down(&home, &tmux);
    let _watcher = watching(&home);
    let agent = home.claude("a", "shop").in_pane(&tmux, "%0");
    terminal.run(&["send-keys", "Enter"]);
    agent.prompt("go").becomes("working");
    agent.stop();
    is_told(&home, &["a done"]);
}
