//! `burgee doctor --try`: the links that only a person at the screen can judge.
//!
//! The questions go to standard error and the report to standard output. The report is made of fixed words,
//! versions and error numbers, so it can be pasted anywhere.

use std::io::{self, IsTerminal};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::actions::{Caller, Outcome, jump};
use crate::cli::alerts::test_alert;
use crate::cli::print;
use crate::engine::client;
use crate::session::text;
use crate::system::{Home, clock, watcher_lock};
use crate::tools::{program, swiftbar, terminal};
use crate::view::View;
use crate::watcher::alerts::deliver::{Channel, Route};

const AGENT: &str = "burgee";
const TITLE: &str = "Trying burgee";
const TIME_TO_LEAVE: Duration = Duration::from_secs(5);
const DEADLINE: Duration = Duration::from_secs(30);

enum Verdict {
    Works,
    /// burgee did its part, and the person saw nothing.
    NotSeen,
    Failed(String),
    Skipped(&'static str),
}

/// Returns whether everything that was tried worked.
pub fn run(home: &Home) -> Result<bool> {
    say("burgee will try each link, and ask what you saw. Answer y or n, or press Enter to skip one.");
    let mut links = alerts(home);
    let id = format!("doctor-{}", std::process::id());
    let row = format!("{AGENT}/{id}");
    // With this process's pid, the row ends even if the walk is interrupted.
    let pid = std::process::id().to_string();
    burgee(&["report", &id, "working", "--agent", AGENT, "--title", TITLE, "--cwd", "/", "--pid", &pid])?;
    links.push(("jump".into(), jump_back(home, &row)));
    links.extend(menu(home).into_iter().chain(widget(home)).map(|(name, verdict)| (name.into(), verdict)));
    burgee(&["report", &id, "ended", "--agent", AGENT, "--cwd", "/"])?;
    _ = burgee(&["session", "hide", &row]);

    say("\nThis report holds no titles, paths or secrets:\n");
    print(surroundings(home))?;
    for (name, verdict) in &links {
        let words = match verdict {
            Verdict::Works => "works".into(),
            Verdict::NotSeen => "FAILED: no error, but nothing came of it".into(),
            Verdict::Failed(numbers) => format!("FAILED: {numbers}"),
            Verdict::Skipped(why) => format!("skipped: {why}"),
        };
        print(format!("{name:<28}{words}\n"))?;
    }
    Ok(links.iter().all(|(_, verdict)| matches!(verdict, Verdict::Works | Verdict::Skipped(_))))
}

fn alerts(home: &Home) -> Vec<(String, Verdict)> {
    let snapshot = client::refresh(home);
    let notice = test_alert::sample(&snapshot, &View::of(&snapshot, clock::now()));
    let send = |channel: Channel, name: &str, question| {
        say(format!("\nTrying a {name}."));
        let is_on = channel.is_on(&snapshot.config.alerts);
        let how = match is_on.then(|| channel.send(&notice, &Route::of(&snapshot))) {
            None | Some(Ok(None)) => return (name.into(), skipped("turned off in [alerts]")),
            Some(Err(error)) => return (name.into(), failed(&error)),
            Some(Ok(Some(how))) => how,
        };
        // What comes before the program's name may be a path.
        let program = how.rsplit(' ').next().unwrap_or_default();
        let advice = match program {
            "osascript" => test_alert::OSASCRIPT_NEEDS,
            "SwiftBar" => "Allow SwiftBar in System Settings > Notifications, and turn off any Focus.",
            _ => "Check the volume and Do Not Disturb.",
        };
        (format!("{name} ({program})"), judge(question, advice))
    };
    vec![
        send(Channel::Desktop, "notification", "Did it show?"),
        send(Channel::Sound, "sound", "Did you hear it?"),
    ]
}

fn jump_back(home: &Home, row: &str) -> Verdict {
    if ask("\nNext, you switch to another tab or application, and burgee brings you back. Ready?")
        != Some(true)
    {
        return Verdict::Skipped("not tried");
    }
    if io::stdin().is_terminal() {
        say(format!("Switch now. You have {} seconds.", TIME_TO_LEAVE.as_secs()));
        std::thread::sleep(TIME_TO_LEAVE);
    }
    let caller = Caller::new(home);
    match caller.snapshot.find(row).and_then(|session| jump::to(&caller, session)) {
        Ok(Outcome::Say(shortfall)) => failed(&anyhow::anyhow!(shortfall)),
        Ok(_) => {
            judge("Did this very tab come forward?", "The page on actions lists what each terminal needs.")
        }
        Err(error) => failed(&error),
    }
}

fn menu(home: &Home) -> [(&'static str, Verdict); 2] {
    let refresh = if swiftbar::is_running(home) {
        let question = format!("\nOpen burgee's menu. Does it list \"{TITLE}\"?");
        let advice = "Run `burgee install`, and check that the plugin is enabled in SwiftBar.";
        swiftbar::refresh(home).map_or_else(|error| failed(&error), |()| judge(&question, advice))
    } else {
        Verdict::Skipped("SwiftBar is not running")
    };
    let click = click_after(&refresh, "the small line beneath that row", "SwiftBar");
    [("menu refresh", refresh), ("menu click", click)]
}

fn widget(home: &Home) -> [(&'static str, Verdict); 2] {
    let shown = if !swiftbar::may_exist(home) {
        Verdict::Skipped("this is not a Mac")
    } else if !watcher_lock::is_held(home) {
        say("\nThe watcher, which writes the widget's feed, is not running. `burgee watch` shows why.");
        Verdict::Failed("the watcher is not running".into())
    } else {
        let question =
            format!("\nIf you have a widget: does it show \"{TITLE}\", or one more session working?");
        judge(
            &question,
            "WidgetKit rations reloads: click the widget's background. In Übersicht, choose Refresh.",
        )
    };
    let click = click_after(&shown, "that row in the widget", "Burgee or Übersicht");
    [("widget", shown), ("widget click", click)]
}

/// Each application needs its own consent to control the terminal, so each is tried.
fn click_after(shown: &Verdict, target: &str, application: &str) -> Verdict {
    if !matches!(shown, Verdict::Works) {
        return Verdict::Skipped("there is no row to click");
    }
    judge(
        &format!("From another tab, click {target}. Did this tab come forward?"),
        &format!("Allow {application} in System Settings > Privacy & Security > Automation."),
    )
}

fn surroundings(home: &Home) -> String {
    let version = |name: &str, args: &[&str]| {
        let printed = program::output(program::command(home, name).ok()?.args(args), DEADLINE).ok()?;
        plain_version(printed.trim())
    };
    let variable = |name: &str| std::env::var(name).ok();
    let host = terminal::host(&terminal::identify(&variable)).unwrap_or("unknown");
    let swiftbar = ["read", "/Applications/SwiftBar.app/Contents/Info", "CFBundleShortVersionString"];
    let lines = [
        ("burgee", env!("CARGO_PKG_VERSION"), None),
        ("system", std::env::consts::OS, version("sw_vers", &["-productVersion"])),
        ("processor", std::env::consts::ARCH, None),
        ("terminal", host, variable("TERM_PROGRAM_VERSION").as_deref().and_then(plain_version)),
        ("SwiftBar", "", version("defaults", &swiftbar).or(Some("not found".into()))),
    ];
    let line = |(name, value, version): (&str, &str, Option<String>)| {
        format!("{name:<28}{}\n", format!("{value} {}", version.unwrap_or_default()).trim())
    };
    lines.map(line).concat()
}

fn plain_version(text: &str) -> Option<String> {
    let is_plain = text.len() <= 24 && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
    (is_plain && text.starts_with(|c: char| c.is_ascii_digit())).then(|| text.into())
}

/// The whole message is for the person. The report keeps only numbers such as AppleScript's `(-1743)`.
fn failed(error: &anyhow::Error) -> Verdict {
    let message = format!("{error:#}");
    say(format!("It failed: {}", text::flatten(&message)));
    let is_number = |inside: &&str| {
        let digits = ["-", "os error ", "exit status: "].iter().find_map(|start| inside.strip_prefix(start));
        digits.is_some_and(|digits| digits.parse::<u16>().is_ok())
    };
    let inside = message.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    let numbers = inside.filter(is_number).map(|number| format!(" ({number})"));
    Verdict::Failed(format!("an error{}", numbers.collect::<String>()))
}

fn skipped(why: &'static str) -> Verdict {
    say(format!("Skipped: {why}."));
    Verdict::Skipped(why)
}

fn judge(question: &str, advice: &str) -> Verdict {
    match ask(question) {
        Some(true) => Verdict::Works,
        Some(false) => {
            say(advice);
            Verdict::NotSeen
        }
        None => Verdict::Skipped("no answer"),
    }
}

/// `None` for an empty answer, or none.
fn ask(question: &str) -> Option<bool> {
    loop {
        eprint!("{question} [y/n] ");
        match io::stdin().lines().next()?.ok()?.trim().to_lowercase().as_str() {
            "y" | "yes" => return Some(true),
            "n" | "no" => return Some(false),
            "" => return None,
            _ => say("Please answer y or n, or press Enter to skip."),
        }
    }
}

fn say(line: impl AsRef<str>) {
    eprintln!("{}", line.as_ref());
}

fn burgee(args: &[&str]) -> Result<()> {
    let ran = program::output(Command::new(std::env::current_exe()?).args(args), DEADLINE);
    ran.map(drop).context("cannot keep a row to try with; `burgee doctor` may say why")
}
