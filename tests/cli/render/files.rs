use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::template;
use crate::harness::{Sandbox, wait_for, wait_until};

const FEED: &str = ".local/state/burgee/widget/feed.json";

#[track_caller]
fn feed_where(sandbox: &Sandbox, accept: impl Fn(&Value) -> bool) -> Value {
    wait_for("the feed changes", || serde_json::from_str(&sandbox.read(FEED)).unwrap_or_default(), accept)
}

#[test]
fn a_prompt_reaches_the_feed_and_only_an_empty_one_never_goes_stale() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    assert_eq!(feed_where(&sandbox, Value::is_object)["stale_at"], Value::Null);
    let agent = sandbox.claude("s1", "api");
    agent.prompt("Fix the login test").ask_to_run("cargo test");
    let feed = feed_where(&sandbox, |feed| feed["counts"]["permission"] == 1);
    assert_eq!(feed["sessions"][0]["waiting_for"], "$ cargo test");
    assert_eq!(feed["stale_at"], feed["generated_at"].as_i64().unwrap() + 900);
}

#[test]
fn the_feed_lists_twenty_sessions_and_counts_the_rest() {
    let feed: Value =
        serde_json::from_str(&Sandbox::new().run(&["render", "widget", "--sample", "crowded"])).unwrap();
    assert_eq!(
        (feed["sessions"].as_array().unwrap().len(), &feed["more"], &feed["counts"]["total"]),
        (20, &json!(30), &json!(50))
    );
}

#[test]
fn a_private_feed_holds_no_title_or_command_even_from_your_own_template() {
    let sandbox = Sandbox::new();
    template(&sandbox, "widget", "{{json this}}");
    let words =
        ["Fix the login", "cargo test", "Windows section", "Validate codes", "test-writer", "Bump the lock"];
    let shown = || {
        let feed = super::typical(&sandbox, "widget");
        words.map(|word| feed.contains(word))
    };
    assert_eq!(shown(), [true; 6]);
    sandbox.run(&["config", "set", "widget.private", "true"]);
    assert_eq!(shown(), [false; 6]);
}

#[test]
fn a_saved_template_takes_effect_and_one_that_is_not_json_never_reaches_the_feed() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    template(&sandbox, "widget", "{\"mine\": {{counts.total}} }");
    feed_where(&sandbox, |feed| *feed == json!({"mine": 0}));
    template(&sandbox, "widget", "{\"mine\": {{counts.total}}, }");
    let feed = feed_where(&sandbox, |feed| feed["problems"].to_string().contains("trailing comma"));
    assert!(
        feed["problems"][0]["message"]
            .as_str()
            .unwrap()
            .starts_with("widget.hbs:1:1: the output is not JSON")
    );
}

#[test]
#[ignore = "slow"]
fn a_reader_never_meets_a_partial_feed_in_a_thousand_updates() {
    let sandbox = Sandbox::unwatched();
    let _watcher = sandbox.watch();
    let agent = sandbox.claude("s1", "api");
    agent.prompt("0");
    feed_where(&sandbox, |feed| feed["sessions"][0]["title"] == "0");
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                serde_json::from_str::<Value>(&sandbox.read(FEED)).expect("a whole feed");
                std::thread::yield_now();
            }
        });
        let written = (1..=1000).all(|update| {
            agent.prompt(&update.to_string());
            let shown = || sandbox.read(FEED).contains(&format!("\"title\":\"{update}\""));
            (0..30_000).any(|_| shown() || (std::thread::sleep(std::time::Duration::from_millis(1)), false).1)
        });
        done.store(true, Ordering::Relaxed);
        assert!(written && reader.join().is_ok());
    });
}

#[test]
fn an_output_of_your_own_is_kept_current_and_its_command_runs_on_change() {
    let sandbox = Sandbox::unwatched();
    template(&sandbox, "bar", "{{#each sessions}}{{project}}{{else}}none{{/each}}");
    sandbox.script("tell", "{ cat; echo \" $1\"; } >> \"$HOME/told\"");
    sandbox.config(
        "[[outputs]]\ntemplate = \"bar\"\nhost = \"tmux\"\nfile = \"~/out/bar\"\ncommand = [\"tell\", \"a; b\"]\n\
         [[outputs]]\ntemplate = \"waybar\"\nfile = \"out/waybar.json\"\n",
    );
    let _watcher = sandbox.watch();
    wait_until("it is written", || sandbox.read("told") == "none a; b\n");
    let agent = sandbox.claude("s1", "#a&b");
    agent.prompt("go").ask_to_run("ls");
    wait_until("waybar has the prompt", || {
        sandbox.read("out/waybar.json").contains("\"class\":\"permission\"")
    });
    assert!(sandbox.read("out/waybar.json").contains("#a&amp;b"));
    wait_for("the command runs once more", || sandbox.read("told"), |told| told == "none a; b\n##a&b a; b\n");
    assert_eq!([sandbox.read("out/bar") + "\n", sandbox.run(&["render", "bar"])], ["##a&b\n"; 2]);
    sandbox.run(&["watch", "--stop"]);
    assert_eq!(sandbox.read("out/bar"), "none");
}

#[test]
fn an_output_that_names_no_template_is_a_problem() {
    let sandbox = Sandbox::new();
    sandbox.config("[[outputs]]\ntemplate = \"waybr\"\n");
    assert_eq!(
        super::problems(&sandbox),
        ["config.toml:1:1: unknown template 'waybr'; did you mean 'waybar'?"]
    );
}
