use std::fs::File;

use super::*;

const CONFIG: &str = ".config/conky/burgee.conf";

/// Conky on the installed config, also printing what it draws.
fn start(desktop: &Desktop) -> Running {
    let home = desktop.home;
    home.run(&["install", "--yes"]);
    home.write(
        CONFIG,
        home.read(CONFIG).replace("update_interval = 1,", "update_interval = 0.2, out_to_console = true,"),
    );
    let mut conky = desktop.program("conky", &["-c", CONFIG]);
    Running::start(conky.stdout(File::create(home.path("drawn")).unwrap()).stderr(Stdio::null()))
}

/// On a console, Conky breaks the line at each change of colour or place.
#[track_caller]
fn shows(home: &Sandbox, text: &str) {
    let from = home.read("drawn").len();
    wait_for(
        &format!("Conky draws {text}"),
        || home.read("drawn").split_off(from).replace('\n', ""),
        |drawn| drawn.contains(text),
    );
}

#[test]
#[ignore = "needs Conky and Xvfb"]
fn it_follows_sessions_and_saves_says_when_it_is_stale_and_ends_at_uninstall() {
    let home = Sandbox::unwatched();
    let desktop = Desktop::start(&home);
    let mut conky = start(&desktop);
    shows(&home, "Nothing to show yet");
    let mut watcher = home.watch();
    shows(&home, "No sessions");
    let agent = home.claude("a", "shop");
    agent.prompt("Fix the login test").ask_to_run("cargo test");
    shows(&home, "$ cargo test");
    assert_ne!(desktop.output("xdotool", &["search", "--onlyvisible", "--class", "burgee"]), "");
    home.write(".config/burgee/templates/conky/header.hbs", "Mine: {{counts.needs_you}}\n");
    shows(&home, "Mine: 1");

    watcher.kill();
    let (now, kept) = (crate::harness::now_millis() / 1000, home.read(WIDGET_FILES[1]));
    home.write(
        WIDGET_FILES[1],
        format!("# {} {}\n{}", now - 245, now - 65, kept.split_once('\n').unwrap().1),
    );
    shows(&home, "Not updatingLast heard 4m ago");
    home.run(&["uninstall", "--yes"]);
    wait_until("Conky ends", || conky.0.try_wait().unwrap().is_some());
}

#[test]
#[ignore = "needs Conky and Xvfb"]
fn no_title_runs_a_command_wherever_a_template_puts_it() {
    let home = Sandbox::unwatched();
    let desktop = Desktop::start(&home);
    let (_conky, _watcher) = (start(&desktop), home.watch());
    let titles = [
        "${exec touch ran}",
        "$${execp touch ran} $HOME",
        "${template0}{exec touch ran}",
        "$template1 #2 \\#3 \\",
        "{exec touch ran}$",
        "late0}{exec touch ran} ${temp",
        "}; touch ran; `touch ran` ${",
    ];
    for (index, title) in titles.iter().enumerate() {
        home.run(&["report", &format!("job{index}"), "working", "--title", title]);
    }
    titles.iter().for_each(|title| shows(&home, title));
    let every_place = "{{#each sessions}}\n[{{title}}{{title}}] ${{title}}\n\
                       ${scroll 200 {{title}} } ${exec echo {{title}} }\n{{/each}}\n${exec echo run >>control}";
    home.write(".config/burgee/templates/conky.hbs", every_place);
    titles.iter().for_each(|title| shows(&home, &format!("[{title}{title}] ${title}")));
    wait_until("the template's own command has run", || home.read("control").lines().count() > 2);
    assert!(!home.path("ran").exists());
}
