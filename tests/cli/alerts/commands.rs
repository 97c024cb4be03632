use super::*;

/// Raises an alert for `agent`, and returns the sound chosen for it. Each call has a watcher of its own, so
/// that no two alerts make a burst.
fn sound_of(home: &Sandbox, agent: &Agent) -> Value {
    agent.prompt("go");
    home.write("alerts.jsonl", "");
    let _watcher = watching(home);
    agent.ask_to_run("ls");
    wait_for("the alert comes", || alerts(home), |alerts| !alerts.is_empty())[0]["sound"].take()
}

#[test]
fn a_sound_comes_from_the_session_else_its_folder_else_the_config_and_silence_stops_the_search() {
    let home = listening("");
    home.write(".config/burgee/sounds/Gong.wav", "");
    let agent = home.claude("a", "shop");
    agent.prompt("go");
    home.run(&["folder", "add", "Work"]);
    home.run(&["folder", "put", "a", "Work"]);
    home.run(&["alerts", "sound", "set", "settle", "--when", "needs_you"]);
    assert_eq!(sound_of(&home, &agent), "settle");
    home.run(&["alerts", "sound", "set", "Gong", "--folder", "work"]);
    home.run(&["folder", "rename", "Work", "Job"]);
    assert_eq!(sound_of(&home, &agent), "Gong");
    home.run(&["alerts", "sound", "set", "none", "--session", "a"]);
    assert_eq!(sound_of(&home, &agent), Value::Null);
    home.run(&["alerts", "sound", "set", "none", "--folder", "Job"]);
    home.run(&["alerts", "sound", "set", "rise", "--session", "a"]);
    assert_eq!(sound_of(&home, &agent), "rise");
    home.run(&["alerts", "sound", "unset", "--session", "a"]);
    assert_eq!(sound_of(&home, &agent), Value::Null);
}

#[test]
fn any_file_plays_through_the_first_player_that_works() {
    let home = listening("");
    let awkward = home.write("-it's a \"tune\" $(x).WAV", "");
    ["afplay", "pw-play", "paplay"].iter().for_each(|player| record(&home, player, 1));
    home.run(&["alerts", "sound", "set", "--play", "--", "-it's a \"tune\" $(x).WAV"]);
    for player in PLAYERS {
        assert_eq!(calls(&home, player), [[awkward.to_str().unwrap()]]);
    }
    assert_eq!(home.view()["alerts"]["cues"][0]["sound"], "file");

    home.write("tune.mp3", "");
    assert!(home.fail(&["alerts", "sound", "play", "~/tune.mp3"]).contains("paplay failed"));
    assert_eq!(calls(&home, "aplay").len(), 1, "aplay would play it as noise");
    assert!(home.fail(&["alerts", "sound", "set", "Nonesuch"]).contains("no sound 'Nonesuch'"));
}

#[test]
fn a_sound_that_has_gone_gives_way_to_the_shipped_one() {
    let home = listening("sounds.needs_you = '~/gone.wav'");
    let report = String::from_utf8(home.burgee(&["alerts", "test"]).output().unwrap().stdout).unwrap();
    assert!(report.contains("sound    failed: there is no sound '~/gone.wav'"), "{report}");
    assert!(first_call(&home, "afplay")[0].ends_with("chimes/rise.wav"));
    let problem = home.view()["problems"][0]["message"].take();
    assert!(problem.as_str().unwrap().starts_with("alerts.sounds.needs_you: there is no sound"), "{problem}");
}

#[test]
fn the_two_chimes_are_short_clean_and_different() {
    let home = listening("");
    assert!(home.run(&["alerts", "sound", "list"]).starts_with("Rise\nSettle\n"));
    let [rise, settle] = ["Rise", "settle"].map(|name| {
        home.run(&["alerts", "sound", "play", name]);
        let wave = std::fs::read(&calls(&home, "afplay").pop().unwrap()[0]).unwrap();
        let number = |at: usize| u32::from_le_bytes(wave[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!((&wave[..4], number(4) + 8, number(40) + 44), (&b"RIFF"[..], wave.len(), wave.len()));
        let levels: Vec<_> =
            wave[44..].chunks(2).map(|pair| i16::from_le_bytes([pair[0], pair[1]]).abs()).collect();
        assert!(levels.len() < number(24), "under a second");
        assert!((5000..25_000).contains(levels.iter().max().unwrap()), "audible, and not clipped");
        assert_eq!((levels[0], levels[levels.len() - 1]), (0, 0), "no click at either end");
        wave
    });
    assert!(rise != settle);
}

#[test]
fn intervals_are_read_as_people_type_them() {
    let home = Sandbox::new();
    assert_eq!(
        home.run(&["alerts", "remind"]),
        "permission  5m\nquestion    5m\nerror       5m\ndone        off\n"
    );
    home.config("\u{feff}[alerts.remind] # mine\r\npermission = 10\r\nquestion = ' 1 Hour '\r\nerror = false\r\ndone = 0.5\r\n");
    assert_eq!(
        home.run(&["alerts", "remind"]),
        "permission  10m\nquestion    1h\nerror       off\ndone        30s\n"
    );
    for (typed, read) in
        [("OFF", "off"), ("0", "off"), ("2", "2m"), ("1h30m", "90m"), ("5 min", "5m"), ("1d", "24h")]
    {
        assert_eq!(home.run(&["alerts", "remind", "Done", typed]), format!("done        {read}\n"));
    }
    assert!(home.read(".config/burgee/config.toml").contains("# mine"));
    for typed in ["soon", "NaN", "1e99", "5m ago"] {
        assert!(
            home.fail(&["alerts", "remind", "done", typed])
                .contains(&format!("'{typed}' is not a length of time"))
        );
    }
    home.config("[alerts.remind]\ndone = 'soon'");
    assert!(home.view()["problems"][0]["message"].as_str().unwrap().contains("'soon' is not a length"));
}

#[test]
fn a_stale_id_gets_a_message_and_changes_nothing() {
    let home = Sandbox::new();
    for args in [
        &["alerts", "snooze", "x"][..],
        &["alerts", "mute", "x"],
        &["alerts", "unmute", "x"],
        &["alerts", "sound", "unset", "--session", "x"],
    ] {
        assert!(home.fail(args).contains("no session has the id 'x'"));
    }
    let agent = home.claude("a", "shop");
    agent.prompt("go");
    assert!(home.fail(&["alerts", "snooze", "a"]).contains("is not waiting for you"));
    assert!(!home.state("alerts.json").exists());
}

#[test]
fn choices_made_at_once_are_all_kept_and_survive_a_rebuild_of_the_state() {
    let home = Sandbox::unwatched();
    let agents: Vec<_> = (10..30).map(|number| home.claude(&format!("s{number}"), "shop")).collect();
    agents.iter().for_each(|agent| _ = agent.register("idle", json!({})));
    let mute = |agent: &Agent| {
        Running::start(home.burgee(&["alerts", "mute", &agent.id]).stdout(std::process::Stdio::null()))
    };
    for mut command in agents.iter().map(mute).collect::<Vec<_>>() {
        assert!(command.0.wait().unwrap().success());
    }
    std::fs::remove_file(home.state("state.json")).unwrap();
    let view = home.view();
    assert_eq!(view["sessions"].as_array().unwrap().iter().filter(|row| row["muted"] == true).count(), 20);
}
