//! Times the release binary beside `cat` and the peers. Run it with `benches/run`.

mod events;
#[allow(dead_code, unused_imports)]
#[path = "../../tests/cli/harness/mod.rs"]
mod harness;
mod history;
mod machines;
mod peers;
mod race;
mod renders;
mod scene;
mod screen;
mod watcher;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let parts: [(&str, fn()); 11] = [
        ("hook", renders::hook),
        ("statusline", renders::statusline),
        ("customized", renders::customized),
        ("swiftbar", renders::swiftbar),
        ("unwatched", renders::without_watcher),
        ("screen", screen::run),
        ("events", events::run),
        ("stats", history::stats),
        ("rest", watcher::rest),
        ("machines", machines::run),
        ("memory", watcher::memory),
    ];
    for (name, part) in parts {
        if chosen.is_empty() || chosen.iter().any(|word| word == name) {
            if let Some(baseline) = std::env::var_os("BURGEE_BASELINE") {
                println!("\n=== The baseline");
                let mut again = std::process::Command::new(std::env::current_exe().unwrap());
                again.arg(name).env("BURGEE_TEST_BIN", baseline).env_remove("BURGEE_BASELINE");
                assert!(again.env_remove("BURGEE_PEERS").status().unwrap().success());
                println!("\n=== This build");
            }
            part();
        }
    }
}
