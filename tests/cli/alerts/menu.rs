//! The menu's clicks, run as SwiftBar runs them.

use super::answers::{Hook, answering, request};
use super::*;

struct Item {
    /// The titles that lead to it, joined by ` > `.
    path: String,
    checked: bool,
    command: Vec<String>,
}

fn menu(home: &Sandbox) -> Vec<Item> {
    let mut titles = Vec::new();
    let item = |line: &str| {
        let text = line.trim_start_matches("--");
        let (title, parameters) = text.split_once('|').unwrap_or((text, ""));
        titles.truncate((line.len() - text.len()) / 2);
        titles.push(title.trim().replace('\u{200b}', ""));
        let parameters = shlex::split(&parameters.replace('#', "")).unwrap();
        let pairs = parameters.iter().filter_map(|pair| pair.split_once('='));
        let command = pairs.filter(|(key, _)| *key == "bash" || key.starts_with("param"));
        Item {
            path: titles.join(" > "),
            checked: parameters.contains(&"checked=true".into()),
            command: command.map(|(_, value)| value.into()).collect(),
        }
    };
    home.run(&["render", "swiftbar"]).lines().map(item).collect()
}

fn with_more_settings(home: &Sandbox) {
    home.write(".config/burgee/templates/swiftbar/extra.hbs", "{{> swiftbar/more-settings}}");
}

fn find(home: &Sandbox, end: &str) -> Option<Item> {
    menu(home).into_iter().find(|item| item.path.ends_with(end))
}

#[track_caller]
fn run(home: &Sandbox, item: &Item) {
    let outcome =
        home.program(&item.command[0]).args(&item.command[1..]).env("SWIFTBAR", "1").output().unwrap();
    assert!(outcome.status.success(), "{}: {outcome:?}", item.path);
}

#[track_caller]
fn click(home: &Sandbox, end: &str) {
    run(home, &find(home, end).unwrap_or_else(|| panic!("the menu has no '{end}'")));
}

#[test]
fn allow_stands_beneath_the_whole_input_and_only_there() {
    let (home, _watcher) = answering();
    let agent = home.claude("a", "shop");
    let long = format!("echo  {} && rm x", "word ".repeat(28));
    let hook = Hook::bash(&agent, &format!("{long}\n  ---\nAllow"));
    request(&agent, true);
    let items = menu(&home);
    let allow =
        items.iter().position(|item| item.command.get(1).is_some_and(|verb| verb == "allow")).unwrap();
    let above: Vec<_> =
        items[allow - 6..allow - 1].iter().map(|item| item.path.split_once(" > ").unwrap().1).collect();
    assert_eq!(above, ["Bash", "command:", &format!("> {long}"), ">   ---", "> Allow"]);
    run(&home, &items[allow]);
    assert!(hook.output().contains("allow"));

    let hook = Hook::bash(&agent, &long.repeat(30));
    let id = request(&agent, true);
    assert!(find(&home, " > Allow").is_none());
    let deny = find(&home, " > Deny").unwrap();
    run(&home, &deny);
    assert!(hook.output().contains("deny"));

    // SwiftBar shows nothing of a failed click, so burgee does.
    home.program(&deny.command[0]).args(&deny.command[1..]).env("SWIFTBAR", "1").output().unwrap();
    let complaint = format!("no request '{id}' is waiting");
    assert!(first_call(&home, "osascript").iter().any(|word| word.contains(&complaint)));
}

#[test]
fn snoozes_and_mutes_can_be_set_and_lifted() {
    let home = listening("");
    with_more_settings(&home);
    let agent = blocked(&home, "a");
    for (on, field, off) in [(" > Snooze", "snoozed", " > End the snooze"), (" > Mute", "muted", " > Unmute")]
    {
        click(&home, on);
        assert_eq!(agent.row()[field], true);
        click(&home, off);
        assert_eq!(agent.row()[field], false);
    }
    for (choice, seconds) in [("For 15 minutes", 900), ("For an hour", 3600), ("For 8 hours", 28_800)] {
        let before = crate::harness::now_millis() / 1000;
        click(&home, choice);
        let view = home.view();
        let began = view["alerts"]["snoozed_until"].as_i64().unwrap() - seconds;
        assert!((before..=view["generated_at"].as_i64().unwrap()).contains(&began));
        click(&home, " left)");
    }
    click(&home, "Until I unmute them");
    assert_eq!(home.view()["alerts"]["muted"], true);
    click(&home, "Unmute alerts");
    click(&home, "Send a test alert");
    assert_eq!(told(&home), ["test-alert permission"]);

    click(&home, "Play sounds");
    assert!(!find(&home, "Play sounds").unwrap().checked && find(&home, " > Rise").is_none());
    click(&home, "Play sounds");
    assert!(find(&home, "Play sounds").unwrap().checked);
    home.config("alerts.enabled = false");
    click(&home, "Turn alerts on");
    assert_eq!(home.view()["alerts"]["enabled"], true);
}

#[test]
fn every_interval_and_sound_can_be_chosen_and_is_then_ticked() {
    let home = listening("");
    home.write(".config/burgee/sounds/-Gông | it's.aiff", "");
    with_more_settings(&home);
    let _agent = blocked(&home, "a");
    home.run(&["folder", "add", "My | work"]);
    let is_choice = |item: &Item| item.command.get(2).is_some_and(|verb| verb == "remind" || verb == "sound");
    let choices: Vec<_> = menu(&home).into_iter().filter(is_choice).collect();
    for end in
        ["Done: off > Off", "Fix the login > The usual", "My ∣ work > -Gông ∣ it's", "Finished > Play Rise"]
    {
        assert!(choices.iter().any(|item| item.path.ends_with(end)), "{end}");
    }
    for choice in &choices {
        let played = calls(&home, "afplay").len();
        run(&home, choice);
        let plays = choice.command.iter().any(|word| word.ends_with("play"));
        assert_eq!(calls(&home, "afplay").len() - played, usize::from(plays), "{}", choice.path);
        let now = menu(&home).into_iter().find(|item| item.command == choice.command).unwrap();
        assert!(now.checked || choice.command[3] == "play", "{}", choice.path);
    }
}

#[test]
#[ignore = "needs tmux"]
fn the_tmux_menu_allows_and_denies() {
    let (home, _watcher) = answering();
    let tmux = home.tmux("work");
    let terminal = tmux.attach();
    let client = tmux.run(&["list-clients", "-F", "#{client_name}"]);
    let agent = home.claude("a", "shop").in_pane(&tmux, "%0");
    let command = "echo  #[x] #{pid} ## 100% | wc;";
    for (steps_down, verdict) in [(1, "allow"), (2, "deny")] {
        let hook = Hook::bash(&agent, command);
        request(&agent, true);
        let _menu = Running::start(home.burgee(&["menu", "--client", &client]).env("TMUX", tmux.variable()));
        let screen = wait_for("the menu opens", || terminal.screen(), |screen| screen.contains("Deny"));
        assert!(screen.contains(&format!("command: {command}")), "{screen}");
        (0..steps_down).for_each(|_| _ = terminal.run(&["send-keys", "Down"]));
        terminal.run(&["send-keys", "Enter"]);
        assert!(hook.output().contains(&format!(r#""behavior":"{verdict}""#)));
        wait_until("the menu closes", || !terminal.screen().contains("Deny"));
    }
}
