use super::*;

const TOKEN: &str = "ghp_abcdefghijklmnopqrstuvwxyz";

#[test]
fn text_from_a_link_is_cleaned_again_and_a_bad_row_costs_only_itself() {
    let near = Sandbox::unwatched();
    let (puppet, _watcher) = (Puppet::new(&near, 0, ""), near.watch());
    puppet.print(b"Welcome!\n\xff\xfe{\"a\": 1}\n[]\n");
    let nasty = format!("a\x1b[31m\u{202e}|\n#(x) {TOKEN}");
    let fields = json!({"title": nasty, "branch": nasty, "reply_lines": [nasty], "plan": {"steps": [{"text": nasty}]},
        "machine": "other", "ref": "claude/local", "needs_you": true, "muted": true, "folder_id": "f1",
        "pr": {"number": 1, "url": "file:///etc/passwd"}, "from_a_newer_burgee": 1});
    let bad = [
        puppet.row("--yes", "idle", json!({})),
        puppet.row("$(x)", "idle", json!({})),
        puppet.row("b", "dreaming", json!({})),
        puppet.row("c", "idle", json!({"agent": "a@b"})),
        puppet.row("d", "idle", json!({"since": i64::MAX})),
    ];
    puppet.send(json!({"rows": bad}));
    puppet.send(json!({"rows": [puppet.row("a", "working", fields)]}));
    let row = lists(&near, &["box:a working"]).remove(0);
    assert_eq!(row["title"], "a| #(x) [redacted]");
    assert!(
        !["ghp_", "\\u001b", "\u{202e}", "\\n", "file:"].iter().any(|it| row.to_string().contains(it)),
        "{row}"
    );
    let claimed = json!([row["ref"], row["machine"], row["needs_you"], row["muted"], row["folder_id"]]);
    assert_eq!(claimed, json!(["claude/a@box", "box", false, false, null]));
    assert!(near.view()["problems"].to_string().contains("some sessions of box are not shown"));

    puppet.send(json!({"gone": bad.map(|row| row["ref"].clone())}));
    wait_for("the problem goes", || near.view()["problems"].take(), |problems| *problems == json!([]));
}

#[test]
fn only_what_is_shown_exactly_can_be_allowed() {
    let near = Sandbox::unwatched();
    let (puppet, _watcher) = (Puppet::new(&near, 0, ANSWERS), near.watch());
    let asks = |id: &str, line: &str| {
        let request = json!({"id": id.repeat(24), "can_allow": true, "input": ["Bash", "command: harmless"]});
        puppet.row(id, "permission", json!({"input": ["Bash", line], "request": request, "since": 1}))
    };
    let lines = [">   two  spaces", TOKEN, "rm\u{200b} x", "ls\nrm x", &"x".repeat(200_000)];
    puppet.send(json!({"rows": lines.iter().zip(1..).map(|(line, id)| asks(&id.to_string(), line)).collect::<Vec<_>>()}));
    let rows = wait_for("they are listed", || rows(&near), |rows| rows.len() == lines.len());
    let allowed: Vec<_> = rows.iter().map(|row| row["request"]["can_allow"] == true).collect();
    assert_eq!(allowed, [true, false, false, false, false]);
    assert_eq!(rows[0]["request"]["input"], json!(["Bash", lines[0]]));
    assert!(near.fail(&["allow", "22222222"]).contains("cannot allow it from here"));
}

#[test]
fn rows_past_the_limit_are_left_out_and_said_to_be() {
    let near = Sandbox::unwatched();
    let (puppet, _watcher) = (Puppet::new(&near, 0, ""), near.watch());
    for batch in 0..2 {
        let rows: Vec<_> =
            (0..400).map(|n| puppet.row(&format!("s{batch}-{n}"), "idle", json!({}))).collect();
        puppet.send(json!({"rows": rows}));
    }
    let view =
        wait_for("it says so", || near.view(), |view| view["problems"].to_string().contains("over 500"));
    assert_eq!(view["counts"]["total"], 500);
}

#[test]
fn garbage_and_other_versions_are_named() {
    let near = Sandbox::unwatched();
    let cases = [
        ("exec yes", "something other than burgee's rows"),
        ("exec cat /dev/zero", "something other than burgee's rows"),
        ("exec yes 3>&1 >&2", "something other than burgee's rows"),
        (r#"echo '{"burgee_link": 2, "rows": 7}'; exec cat"#, "newer than this one"),
        (r#"echo '{"burgee_link": 1, "rows": 7}'; exec cat"#, "cannot be read"),
        (
            r#"echo '{"burgee_link": 1, "now": -9223372036854775808, "about": {}}'; exec cat"#,
            "makes no sense",
        ),
        (r#"printf '\033[2Jgone\n' >&2; exit 3"#, "gone"),
    ];
    let entry = |(index, (script, _)): (usize, &(&str, &str))| {
        near.script(&format!("m{index}"), script);
        format!("[[machines]]\nname = 'm{index}'\ncommand = ['m{index}']\n")
    };
    near.config(&cases.iter().enumerate().map(entry).collect::<String>());
    let _watcher = near.watch();
    for (index, (_, words)) in cases.iter().enumerate() {
        let error = || near.view()["machines"][index]["error"].as_str().unwrap_or_default().to_owned();
        assert!(!wait_for(words, error, |error| error.contains(words)).contains('\x1b'));
    }
}

#[test]
fn an_answer_from_a_machine_opens_nothing_unasked_and_prints_only_text() {
    let near = Sandbox::unwatched();
    let (puppet, _watcher) =
        (Puppet::new(&near, 0, "[sessions]\nterminal = ['sh', '-c', 'touch opened']"), near.watch());
    puppet.send(json!({"rows": [puppet.row("a", "working", json!({}))]}));
    lists(&near, &["box:a working"]);
    let answer = json!({"said": format!("\x1b[2Jbye {TOKEN}"), "needs_terminal": true, "terminal": 7});
    near.write("answer", json!({"burgee_link": 1, "answer": answer}).to_string());
    std::fs::remove_file(near.path("bin/puppet")).unwrap();
    near.script("puppet", "echo \"$*\" > \"$HOME/words\"; cat \"$HOME/answer\"");
    assert_eq!(near.run(&["session", "close", "box:a"]), "bye [redacted]\n");
    assert!(!near.path("opened").exists() && !near.read("words").contains("claude/a"));
}
