//! Every click in the SwiftBar menu, run as SwiftBar runs it.

use std::collections::BTreeMap;
use std::fs;

use super::{beads, end, finish, recorder};
use crate::harness::{Sandbox, wait_until};

const COMMANDS: &str = "jump, resume, new, koryph tail, koryph nudge, koryph stop, session rename, session pin, \
    session unpin, session hide, session unhide, session seen, folder put, folder take, folder order, folder group, \
    folder add, folder rename, folder color, folder move, folder remove";

/// Each distinct click's program and arguments, and whether its item is ticked.
fn clicks(menu: &str) -> BTreeMap<Vec<String>, bool> {
    let click = |line: &str| {
        let parameters = shlex::split(line.split_once('|')?.1).unwrap();
        let pairs = parameters.iter().filter_map(|pair| pair.split_once('='));
        let words = pairs.filter(|(key, _)| *key == "bash" || key.starts_with("param"));
        let words: Vec<String> = words.map(|(_, word)| word.into()).collect();
        (words.len() > 1).then_some((words, line.contains("checked=true")))
    };
    menu.lines().filter_map(click).collect()
}

#[test]
fn every_click_runs_and_does_something() {
    let sandbox = Sandbox::unwatched();
    sandbox.write(".config/burgee/templates/swiftbar/extra.hbs", "{{> swiftbar/more-settings}}");
    beads::dispatch(&sandbox);
    for program in ["claude", "koryph", "wezterm", "open"] {
        recorder(&sandbox, program, "");
    }
    sandbox.script("osascript", "echo Typed");
    let [done, asking, closed, hidden] = ["done", "asking", "closed", "hidden"].map(|id| {
        sandbox.claude(id, &format!("it's {id} | x")).with("TERM_PROGRAM", "WezTerm").with("WEZTERM_PANE", 1)
    });
    [&done, &hidden].into_iter().for_each(finish);
    asking.ask_to_run("ls");
    end(&closed);
    let arrangement: [&[&str]; 6] = [
        &["folder", "put", "done", "My \"work\""],
        &["folder", "put", "closed", "My \"work\""],
        &["folder", "put", "--project", "hidden", "Other"],
        &["session", "pin", "asking"],
        &["session", "hide", "hidden"],
        &["folder", "group", "folder"],
    ];
    arrangement.iter().for_each(|command| _ = sandbox.run(command));

    let saved =
        [".local/state/burgee/tidy.json", ".local/state/burgee/state.json", ".config/burgee/config.toml"]
            .map(|path| (path, sandbox.read(path)));
    let effects = || {
        let mut view = sandbox.view();
        view["generated_at"].take();
        (view, ["claude", "koryph", "wezterm"].map(|program| sandbox.read(&format!("{program}.log"))))
    };
    let clicks = clicks(&sandbox.run(&["render", "swiftbar"]));
    for command in COMMANDS.split(", ") {
        let runs_it =
            |words: &[String]| command.split(' ').zip(&words[1..]).all(|(word, given)| word == given);
        let its_own: Vec<_> = clicks.iter().filter(|(words, _)| runs_it(words)).collect();
        assert!(!its_own.is_empty(), "nothing in the menu runs {command}");
        for (words, ticked) in its_own {
            let before = effects();
            let output = sandbox.program(&words[0]).args(&words[1..]).output().unwrap();
            assert!(output.status.success(), "{words:?}: {output:?}");
            let at_the_edge = command == "folder order" && words[3].ends_with("done") == (words[4] == "up");
            if !ticked && !at_the_edge {
                wait_until(&format!("{words:?} has an effect"), || effects() != before);
            }
            saved.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
            _ = fs::remove_file(sandbox.state("launches.json"));
        }
    }
    let close = clicks.keys().find(|words| words[1..] == ["session", "close", "claude/asking"]).unwrap();
    assert!(sandbox.program(&close[0]).args(&close[1..]).status().unwrap().success());
    asking.becomes("ended");
}
