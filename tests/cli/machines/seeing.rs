use super::*;
use crate::harness::wait_until;

#[test]
fn the_same_id_on_two_machines_is_two_rows_on_every_output() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&entry(&near, "box", &far));
    let (here, there) = (near.claude("a", "shop"), far.claude("a", "shop"));
    here.prompt("Local work");
    there.prompt("Remote work").ask_to_run("cargo test");
    let _watcher = near.watch();
    let rows = lists(&near, &["box:shop permission", "shop working"]);
    assert_eq!(
        json!([rows[0]["ref"], rows[0]["machine"], rows[1]["machine"]]),
        json!(["claude/a@box", "box", null])
    );
    assert_eq!(near.view()["counts"]["total"], 2);

    let menu = near.run(&["render", "swiftbar"]);
    assert!(
        menu.contains("box:shop · Remote work") && menu.contains("param1=jump param2=claude/a@box"),
        "{menu}"
    );
    assert!(here.statusline(json!({})).contains("box:shop"));
    assert!(near.run(&["render", "tmux"]).contains("◆ 1"));
    wait_until("the feed has it", || {
        near.read(".local/state/burgee/widget/feed.json").contains(r#""machine":"box""#)
    });
    assert!(near.run(&["show", "box:remote"]).contains("command: cargo test"));
    wait_for("it is journalled", || near.run(&["log", "box:shop"]), |log| log.contains("cargo test"));

    there.hook("SessionEnd", json!({}));
    lists(&near, &["shop working"]);
    assert_eq!(near.view()["recently_closed"][0]["ref"], "claude/a@box");
}

#[test]
fn two_that_list_each_other_or_themselves_do_not_loop() {
    let (left, right) = (Sandbox::unwatched(), Sandbox::unwatched());
    left.config(&(entry(&left, "right", &right) + &entry(&left, "itself", &left)));
    right.config(&entry(&right, "left", &left));
    let agents = [left.claude("l", "blog"), right.claude("r", "shop")];
    agents[0].prompt("go");
    agents[1].ask_to_run("make");
    let _watchers = [left.watch(), right.watch()];
    lists(&right, &["shop permission", "left:blog working"]);
    wait_for(
        "it passes itself over",
        || left.view()["machines"].take(),
        |it| it.as_array().unwrap().len() == 1,
    );
    lists(&left, &["right:shop permission", "blog working"]);
}

#[test]
fn a_clock_that_is_hours_off_changes_neither_ages_nor_the_order() {
    for ahead in [5 * 3600, -7 * 3600] {
        let near = Sandbox::unwatched();
        let (puppet, _watcher) = (Puppet::new(&near, ahead, ""), near.watch());
        is_connecting(&near);
        let local = near.claude("a", "shop");
        local.ask_to_run("make").becomes("permission");
        puppet.send(json!({"rows": [puppet.row("old", "question", json!({"since": puppet.now() - 600}))]}));
        let since = lists(&near, &["box:old question", "shop permission"])[0]["since"].as_i64().unwrap();
        assert!((590..660).contains(&(now_millis() / 1000 - since)), "{since}");
    }
}

fn is_connecting(near: &Sandbox) {
    let waits = |it: &Value| it["online"] == false && it["error"].is_null();
    wait_for("it is connecting", || machine(near), waits);
}

#[test]
fn a_lost_link_is_one_quiet_line_and_no_end_in_the_journal() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&entry(&near, "box", &far));
    let there = far.claude("a", "shop");
    there.prompt("go");
    let _watcher = near.watch();
    lists(&near, &["box:shop working"]);
    cut(&near, &far);
    let view = near.view();
    assert_eq!(json!([view["sessions"], view["counts"]["total"], view["problems"]]), json!([[], 0, []]));
    for output in ["swiftbar", "tmux", "statusline", "status"] {
        let drawn = near.run(&["render", output]);
        assert_eq!(drawn.matches("out of reach").count(), 1, "{output}: {drawn}");
    }
    assert!(near.fail(&["jump", "claude/a@box"]).contains("box is out of reach: no route to host"));
    assert!(near.run(&["machine", "list"]).contains("out of reach for"));

    there.stop().becomes("done");
    restore(&near, &far);
    let log = wait_for("the turn is journalled", || near.run(&["log"]), |log| log.contains("done"));
    assert!(!log.contains("stopped") && log.matches("began").count() == 1, "{log}");
}

#[test]
fn no_row_is_believed_without_the_watcher_and_no_process_outlives_it() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&entry(&near, "box", &far));
    let there = far.claude("a", "shop");
    there.prompt("go");
    let mut watcher = near.watch();
    lists(&near, &["box:shop working"]);
    watcher.kill();
    assert_eq!(rows(&near), [Value::Null; 0]);
    assert!(machine(&near)["error"].as_str().unwrap().contains("watcher is not running"));
    let pid = link_pids(&far)[0].as_raw_pid().to_string();
    let state =
        || String::from_utf8(near.program("ps").args(["-o", "stat=", "-p", &pid]).output().unwrap().stdout);
    wait_for("the far end goes", || state().unwrap(), |state| state.is_empty() || state.starts_with('Z'));
}

#[test]
fn a_machine_that_never_answers_delays_no_other() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    near.script("slow", "exec cat 3>&1 >/dev/null");
    near.config(&format!("[[machines]]\nname = 'slow'\ncommand = ['slow']\n{}", entry(&near, "box", &far)));
    let there = far.claude("a", "shop");
    there.prompt("go");
    let _watcher = near.watch();
    lists(&near, &["box:shop working"]);
    assert_eq!(machine(&near)["online"], false);
}

#[test]
fn the_same_accounts_usage_shows_once_with_its_latest_figure() {
    let (near, far, other) = (Sandbox::unwatched(), Sandbox::unwatched(), Sandbox::unwatched());
    near.config(&(entry(&near, "box", &far) + &entry(&near, "work", &other)));
    let resets = now_millis() / 1000 + 7200;
    let _agents =
        [(&near, "me", 10), (&far, "me", 20), (&other, "firm", 30)].map(|(home, login, percent)| {
            // Readings are dated to the second.
            std::thread::sleep(std::time::Duration::from_millis(1100));
            home.write(".claude.json", json!({"oauthAccount": {"accountUuid": login}}).to_string());
            let agent = home.claude(&format!("s{percent}"), "shop");
            let limits = json!({"five_hour": {"used_percentage": percent, "resets_at": resets}});
            agent.prompt("go").statusline(json!({"rate_limits": limits}));
            agent
        });
    let _watcher = near.watch();
    let figures = |view: Value| -> Value {
        view["usage"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!([it["account"], it["windows"][0]["percent"]]))
            .collect()
    };
    wait_for(
        "they are merged",
        || figures(near.view()),
        |seen| *seen == json!([["default", 20], ["work", 30]]),
    );
    assert_eq!(json!([near.row("s20")["account"], near.row("s30")["account"]]), json!(["default", "work"]));
}

#[test]
fn the_stored_files_of_a_link_open() {
    let near = Sandbox::unwatched();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1");
    for name in ["clocks.json", "listeners.json", "ssh-agent.json"] {
        near.write(
            &format!(".local/state/burgee/{name}"),
            std::fs::read(format!("{fixtures}/{name}")).unwrap(),
        );
    }
    near.script("slow", "exec cat 3>&1 >/dev/null");
    near.config("[[machines]]\nname = 'box'\ncommand = ['slow']");
    let _watcher = near.watch();
    is_connecting(&near);
    assert!(near.read(".local/state/burgee/clocks.json").contains(r#""box":-7200"#));
    crate::harness::feed(&mut near.burgee(&["link"]), "{\"identity\": \"new\", \"tells\": true}\n");
    let listeners = near.read(".local/state/burgee/listeners.json");
    assert!(
        listeners.contains("\"new\"") && listeners.contains("\"0123456789abcdef01234567\""),
        "{listeners}"
    );
}

#[test]
#[ignore = "needs tmux"]
fn the_window_that_holds_a_connection_is_marked_for_the_machines_sessions() {
    let (near, far) = (Sandbox::unwatched(), Sandbox::unwatched());
    let door = door(&near, "box", &far);
    entry(&near, "box", &far);
    near.config(&format!("[[machines]]\nname = 'box'\ncommand = ['env', '{door}']\n"));
    let tmux = near.tmux("work");
    let connect = format!("exec -a env sh -c 'read x' {door}");
    let pane = tmux.run(&["new-window", "-d", "-P", "-F", "#{pane_id}", "bash", "-c", &connect]);
    assert!(near.burgee(&["tmux", "setup"]).env("TMUX", tmux.variable()).status().unwrap().success());
    let (_near_watcher, _far_watcher) = (near.watch(), far.watch());
    let there = far.claude("a", "shop");
    there.prompt("go").ask_to_run("ls");
    let mark = |pane: &str| tmux.run(&["display", "-p", "-t", pane, "#{@burgee_window}"]);
    wait_for("its window is marked", || mark(&pane), |mark| mark.contains('◆'));
    assert_eq!(mark("%0"), "");
    there.hook("SessionEnd", serde_json::json!({}));
    wait_for("the mark goes", || mark(&pane), String::is_empty);
}
