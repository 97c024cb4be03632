//! One target for each decoder, chosen by `TARGET`. Run them with `fuzz/run`.

#![no_main]

mod mutate;

use std::io::BufReader;
use std::path::Path;
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use serde_json::{Value, json};

use burgee::internals::agents::codex::server::threads::{Step, Threads};
use burgee::internals::agents::tail::Cursor;
use burgee::internals::agents::{self, claude};
use burgee::internals::config::Config;
use burgee::internals::config::outputs::Host;
use burgee::internals::engine::client;
use burgee::internals::engine::sources::Stored;
use burgee::internals::install::json::Dialect;
use burgee::internals::remote::failure::Failure;
use burgee::internals::remote::report::Report;
use burgee::internals::remote::wire::Frame;
use burgee::internals::render::Renderer;
use burgee::internals::session::{Board, Event, Facts, Key, Signal, Via, text};
use burgee::internals::system::{Document, Home, clock, json};
use burgee::internals::view::sample::Sample;
use burgee::internals::view::{Snapshot, View};

static HOME: LazyLock<Home> = LazyLock::new(|| Home::from_env().unwrap());
static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("TARGET").unwrap());

fuzz_target!(|input: &[u8]| {
    match TARGET.as_str() {
        "codex" => {
            recording("codex", input);
            server(input);
        }
        "json" => bytes(input),
        "koryph" => ledger(input),
        "usage" => usage(input),
        "link" => link(input),
        "config" => config(input),
        "template" => template(input),
        agent if agents::names().any(|name| name == agent) => recording(agent, input),
        other => panic!("there is no target {other}"),
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max: usize, seed: u32| {
    mutate::json(data, size, max, seed).unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(data, size, max))
});

fn write(path: &Path, contents: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, contents)).unwrap();
}

/// Whatever came in, the board can be stored and read back, and the view's text has no controls.
fn check(board: Board) {
    serde_json::from_slice::<Board>(&serde_json::to_vec(&board).unwrap()).unwrap();
    let snapshot = Snapshot::bare(board);
    assert_clean(&serde_json::to_value(View::of(&snapshot, clock::now())).unwrap());
}

fn assert_clean(value: &Value) {
    match value {
        Value::String(text) => assert!(!text.contains(char::is_control), "{text:?}"),
        Value::Array(items) => items.iter().for_each(assert_clean),
        Value::Object(fields) => fields.values().for_each(assert_clean),
        _ => {}
    }
}

fn recording(agent: &str, input: &[u8]) {
    let mut busiest = Board::default();
    let mut observe = |board: &Board, _, _| {
        if board.live().next().is_some() {
            busiest.clone_from(board);
        }
        Ok(())
    };
    burgee::internals::cli::replay::play(
        agents::named(agent).unwrap(),
        input,
        "input".as_ref(),
        &mut observe,
    )
    .unwrap();
    check(busiest);
}

fn server(input: &[u8]) {
    let (mut threads, mut board) = (Threads::new(Facts::default()), Board::default());
    for message in input.split(|b| *b == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
        for step in threads.take(&message, clock::now()) {
            if let Step::Report(event) = step {
                board.apply(event);
            }
        }
    }
    check(board);
}

/// The readers of raw bytes: JSON, a transcript's lines, text, and an agent's settings.
fn bytes(input: &[u8]) {
    let read =
        |size| json::read_object(BufReader::with_capacity(size, input)).map(|read| (read.value, read.whole));
    let ours = read(65_536);
    assert_eq!(ours, read(3));
    if let Ok(theirs @ Value::Object(_)) = serde_json::from_slice(input) {
        assert!(ours.is_some_and(|(value, whole)| !whole || value == theirs));
    }

    let path = HOME.user.join("lines.jsonl");
    let lines =
        |cursor: &mut Cursor| cursor.read(&path, |line| vec![line.clone()]).into_iter().map(|(_, line)| line);
    let mut cursor = Cursor::default();
    write(&path, &input[..input.len() / 2]);
    let mut in_two: Vec<_> = lines(&mut cursor).collect();
    write(&path, input);
    in_two.extend(lines(&mut cursor));
    assert_eq!(in_two, lines(&mut Cursor::default()).collect::<Vec<_>>());

    let raw = String::from_utf8_lossy(input);
    assert_clean(&text::sanitize(&raw, 40).into());
    assert!(
        !text::sanitize(&format!("{raw}z ghp_Zq9Zq9Zq9Zq9Zq9Zq9"), 9000)
            .unwrap_or_default()
            .contains("Zq9Zq9Zq9Zq9Zq9Zq9")
            || raw.contains("Zq9")
    );
    for dialect in [Dialect::Strict, Dialect::WithComments, Dialect::WithTrailingCommas] {
        _ = dialect.edit(&raw, |settings| {
            settings.insert("hooks".into(), json!({"Stop": [{"hooks": []}]}));
            Ok(())
        });
    }
}

fn ledger(input: &[u8]) {
    let root = HOME.user.join("project");
    let project = json!({"schema_version": 1, "project_id": "shop", "root": root});
    write(&HOME.user.join(".koryph/registry.d/shop.json"), project.to_string());
    write(&root.join(".plan-logs/koryph/20270101-000000/ledger.json"), input);
    _ = std::fs::remove_file(Stored::path(&HOME));
    check(client::refresh(&HOME).board);
}

fn usage(input: &[u8]) {
    let mut board = Board::default();
    let account = Facts { config_dir: Some(HOME.user.clone()), ..Facts::default() };
    for body in input.split(|b| *b == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok()) {
        let readings = [claude::limits::of_endpoint(&body), claude::limits::of_status_line(&body)];
        let signals =
            readings.into_iter().flatten().map(Signal::Limits).chain([Signal::facts(account.clone())]);
        let event =
            Event::new(Key::parse("claude", "a").unwrap(), clock::now(), Via::Hook, signals.collect());
        board.note_account(&event);
        board.apply(event);
    }
    check(board);
}

/// Whatever a machine sends, its rows stay its own, are clean, and can be served and drawn.
fn link(input: &[u8]) {
    assert_clean(&Failure::of(input, Some(1)).to_string().into());
    let (mut report, now) = (Report::connecting("box", 0, 0), clock::now());
    for frame in input.split(|b| *b == b'\n').filter_map(Frame::parse) {
        if let Err(failure) = frame.and_then(|frame| report.take(frame, now)) {
            report.lose(failure, now);
        }
    }
    let mut snapshot = Snapshot::bare(Board::default());
    snapshot.config.answers.enabled = true;
    snapshot.machines.push(serde_json::from_slice(&serde_json::to_vec(&report).unwrap()).unwrap());
    let view = View::of(&snapshot, now);
    assert_clean(&serde_json::to_value(&view).unwrap());
    for row in &view.sessions {
        assert!(row.key().is_none() && row.r#ref.ends_with("@box") && row.label.starts_with("box:"));
        assert!(row.r#ref.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/@".contains(&byte)));
    }
    let renderer = Renderer::new(&HOME, &snapshot.config);
    assert!(!renderer.render("tmux", &view).contains('\n'));
    serde_json::from_str::<Value>(&renderer.render("widget", &view)).unwrap();
    renderer.render("swiftbar", &view);
}

/// As the config, and as a theme.
fn config(input: &[u8]) {
    write(&HOME.config_file(), input);
    write(&HOME.config.join("themes/default.toml"), input);
    let (config, _) = Config::load(&HOME);
    assert!(!Renderer::new(&HOME, &config).render("tmux", &Sample::Typical.view(&config)).contains('\n'));
}

fn template(input: &[u8]) {
    static VIEW: LazyLock<View> = LazyLock::new(|| Sample::Awkward.view(&Config::default()));
    write(&HOME.templates().join("own.hbs"), input);
    let host = [Host::SwiftBar, Host::Tmux, Host::StatusLine, Host::Json, Host::Terminal][input.len() % 5];
    Renderer::new(&HOME, &Config::default()).render_for(host, "own", &VIEW, None);
}
