//! How often the endpoint is asked, and what each failure does.

use std::process::Stdio;

use super::*;
use crate::harness::Running;

/// Has good figures, and may ask again.
fn about_to_get(reply: Reply) -> OptedIn {
    let home = OptedIn::new(five_hours(42.0));
    home.refresh();
    home.let_pass(301);
    home.server.answer(reply);
    home
}

fn refusal(status: u16, headers: &str, kind: &str, message: &str) -> Reply {
    Reply::with(status, headers, &json!({"error": {"type": kind, "message": message}}).to_string())
}

#[track_caller]
fn assert_keeps_figures_and_says(home: &OptedIn, why: &str) {
    let before = usage(&home.sandbox)[0].clone();
    let account = home.refresh();
    assert_eq!((figures(&account).as_str(), &account["read_at"]), ("5h 42", &before["read_at"]));
    assert!(error(&account).contains(why), "{account}");
}

/// The margin leaves room for a slow machine.
#[track_caller]
fn assert_quiet_for(home: &OptedIn, seconds: i64) {
    let before = home.requests();
    home.server.answer(five_hours(50.0));
    home.let_pass(seconds - 60);
    home.refresh();
    assert_eq!(home.requests(), before, "asked too soon");
    home.let_pass(62);
    let account = home.refresh();
    assert_eq!((home.requests(), figures(&account).as_str(), error(&account)), (before + 1, "5h 50", ""));
}

#[test]
fn the_default_config_makes_no_request_and_reads_no_token() {
    let home = OptedIn::new(five_hours(1.0));
    home.sandbox.config("[usage]\ntoken_source = ['touch', 'asked']");
    let session = home.sandbox.claude("a", "api");
    session.prompt("go");
    assert_eq!((home.refresh(), home.tick()), (Value::Null, Value::Null));
    home.sandbox.config("");
    let said = home.burgee(&["usage", "--refresh"]).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("`[usage] api` is off"));
    assert_eq!((home.requests(), home.sandbox.path("asked").exists()), (0, false));
}

#[test]
fn no_render_makes_a_request() {
    let home = OptedIn::new(five_hours(1.0));
    let session = home.sandbox.claude("a", "api").with("BURGEE_USAGE_URL", home.server.url());
    session.prompt("go").statusline(json!({}));
    for command in ["status", "usage", "render swiftbar", "render tmux", "render widget"] {
        let output = home.burgee(&command.split(' ').collect::<Vec<_>>()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(home.requests(), 0);
    assert_eq!(figures(&home.tick()), "5h 1");
}

#[test]
fn twenty_processes_with_an_expired_cache_make_one_request() {
    let home = about_to_get(five_hours(43.0));
    let session = home.sandbox.claude("a", "api");
    session.prompt("go");
    let start =
        |flag| Running::start(home.burgee(&["usage", flag]).stdout(Stdio::null()).stderr(Stdio::null()));
    let all: Vec<_> = ["--refresh", "--due"].into_iter().cycle().take(20).map(start).collect();
    all.into_iter().for_each(|mut process| assert!(process.0.wait().unwrap().success()));
    assert_eq!((home.requests(), figures(&usage(&home.sandbox)[0]).as_str()), (2, "5h 43"));
}

#[test]
fn a_success_is_followed_by_five_quiet_minutes_whatever_the_config() {
    let home = OptedIn::new(five_hours(42.0));
    home.configure("interval_seconds = 1");
    home.refresh();
    let said = home.burgee(&["usage", "--refresh"]).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("can next be asked for default in"));
    assert_quiet_for(&home, 300);
}

#[test]
fn retry_after_is_honoured_and_never_under_five_minutes() {
    for (header, seconds) in [("Retry-After: 0\r\n", 300), ("", 300), ("Retry-After: 3000\r\n", 3000)] {
        let home = about_to_get(refusal(429, header, "rate_limit_error", "slow down"));
        assert_keeps_figures_and_says(&home, "429");
        assert_quiet_for(&home, seconds);
    }
}

#[test]
fn retry_after_may_be_a_date() {
    let until = jiff::Timestamp::from_second(now() + 2000).unwrap().strftime("%a, %d %b %Y %T GMT");
    let home = about_to_get(Reply::with(429, &format!("Retry-After: {until}\r\n"), ""));
    assert_keeps_figures_and_says(&home, "429");
    assert_quiet_for(&home, 2000);
}

#[test]
fn passing_faults_keep_the_figures_and_say_why() {
    for (reply, why) in [
        (Reply::with(500, "", "oops"), "answered 500"),
        (Reply::with(200, "", "<html>"), "something other than usage"),
        (Reply::with(200, "", "[1]"), "something other than usage"),
        (Reply::with(200, "", &"[".repeat(100_000)), "something other than usage"),
        (refusal(200, "", "api_error", "oops"), "something other than usage"),
        (Reply::with(200, "", &" ".repeat(1 << 20)), "more than 256 KiB"),
        (Reply::Bytes("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{".into()), "broke off"),
        (Reply::Bytes("garbage\r\n\r\n".into()), "cannot be reached"),
    ] {
        let home = about_to_get(reply);
        assert_keeps_figures_and_says(&home, why);
        assert_quiet_for(&home, 300);
    }
}

#[test]
fn a_server_that_hangs_or_drips_is_given_up_on() {
    for reply in [Reply::Hang, Reply::Drip] {
        let home = about_to_get(reply);
        home.configure("timeout_seconds = 1");
        assert_keeps_figures_and_says(&home, "did not answer in time");
    }
}

#[test]
fn a_process_killed_in_mid_request_still_counts() {
    let home = about_to_get(Reply::Hang);
    let mut asking = Running::start(&mut home.burgee(&["usage", "--refresh"]));
    crate::harness::wait_until("it asks", || home.requests() == 2);
    asking.kill();
    assert_quiet_for(&home, 300);
}

#[test]
fn the_timer_backs_off_while_faults_go_on() {
    let home = OptedIn::new(Reply::with(500, "", ""));
    let session = home.sandbox.claude("a", "api");
    session.prompt("go");
    home.tick();
    let counts = [301, 301, 301, 601, 601].map(|seconds| {
        home.let_pass(seconds);
        home.tick();
        home.requests()
    });
    assert_eq!(counts, [2, 2, 3, 3, 4]);
}

#[test]
fn a_rejected_token_is_not_sent_again_but_its_successor_is() {
    for (reply, why) in [
        (refusal(401, "", "authentication_error", "expired"), "turned the token down (401)"),
        (refusal(403, "", "permission_error", "needs scope user:profile"), "this login cannot read usage"),
        (Reply::with(403, "", ""), "forbids this login (403)"),
    ] {
        let home = about_to_get(reply);
        assert_keeps_figures_and_says(&home, why);
        home.let_pass(24 * HOUR);
        assert_keeps_figures_and_says(&home, why);
        home.log_in(".claude", "renewed");
        home.server.answer(five_hours(50.0));
        assert_eq!(error(&home.refresh()), "");
        assert_eq!(home.server.tokens(), [TOKEN, TOKEN, "renewed"]);
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start(five_hours(1.0));
    let home = about_to_get(Reply::with(302, &format!("Location: {}\r\n", elsewhere.url()), ""));
    assert_keeps_figures_and_says(&home, "answered 302");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn an_address_that_is_not_allowed_is_named() {
    let home = OptedIn::new(five_hours(1.0));
    let mut refresh = home.burgee(&["usage", "--refresh", "--json"]);
    let shown = usage_from(refresh.env("BURGEE_USAGE_URL", home.server.url().replace("http", "ftp")));
    assert!(error(&shown[0]).contains("BURGEE_USAGE_URL must be https"), "{shown}");
    assert_eq!(home.requests(), 0);
}

#[test]
fn a_proxy_carries_https_but_never_sees_a_token() {
    let (home, proxy) = (OptedIn::new(five_hours(1.0)), Server::start(Reply::with(502, "", "")));
    let mut refresh = home.burgee(&["usage", "--refresh", "--json"]);
    refresh.envs(["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, format!("http://{}", proxy.address))));
    assert_eq!((figures(&usage_from(&mut refresh)[0]).as_str(), proxy.requests().len()), ("5h 1", 0));
    home.let_pass(301);
    usage_from(refresh.env("BURGEE_USAGE_URL", home.server.url().replace("http", "https")));
    let [request] = &proxy.requests()[..] else { panic!("not one request") };
    assert!(request.starts_with(&format!("CONNECT {}", home.server.address)) && !request.contains(TOKEN));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs openssl"]
fn https_needs_a_trusted_certificate() {
    let home = OptedIn::new(Reply::Hang);
    let openssl = |args: &str| {
        let mut command = home.sandbox.program("openssl");
        command.args(args.split(' ')).stderr(Stdio::null());
        command
    };
    let certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    assert!(openssl(certify).status().unwrap().success());
    home.sandbox.write("usage", r#"{"five_hour":{"utilization":7}}"#);
    let log = std::fs::File::create(home.sandbox.path("served")).unwrap();
    let _server =
        Running::start(openssl("s_server -WWW -accept 127.0.0.1:0 -key key -cert cert").stdout(log));
    let address =
        || Some(home.sandbox.read("served").split_once("ACCEPT ")?.1.split_once('\n')?.0.to_owned());
    let address = crate::harness::wait_for("it listens", address, Option::is_some).unwrap();

    let mut refresh = home.burgee(&["usage", "--refresh", "--json"]);
    refresh.env("BURGEE_USAGE_URL", format!("https://{address}/usage"));
    let untrusted = usage_from(&mut refresh);
    assert!(error(&untrusted[0]).contains("certificate"), "{untrusted}");
    home.let_pass(301);
    assert_eq!(figures(&usage_from(refresh.env("SSL_CERT_FILE", home.sandbox.path("cert")))[0]), "5h 7");
}
