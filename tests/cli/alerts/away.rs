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
                _ = write!(&stream, "HTTP/1.1 {status} X\r\nContent-Length: 0\r\n\r\n");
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
fn sit_down<'a>(home: &Sandbox, tmux: &Tmux<'a>) -> Tmux<'a> {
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
        let home = listening(&phone.config(more));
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
fn doctor_shows_a_refusal_without_the_topic() {
    let phone = Phone::new("mytopic", &[403]);
    let home = listening(&phone.config(""));
    assert!(home.fail(&["alerts", "test"]).contains("push: the server answered 403"));
    let report = doctor(&home);
    assert!(report.contains("the last push failed") && !report.contains("mytopic"), "{report}");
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
