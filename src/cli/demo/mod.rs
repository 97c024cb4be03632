//! `burgee demo`: a made-up fleet through the real hooks, watcher and templates, in a scratch home.

mod actors;
mod stage;
mod story;

use std::io::IsTerminal;
use std::time::Duration;

use anstyle::Style;
use anyhow::Result;
use stage::Stage;
use tokio::signal::unix::{SignalKind, signal};

use super::print;
use crate::cli::CLEAR_SCREEN;

const READING_TIME: Duration = Duration::from_secs(3);

pub fn run() -> Result<()> {
    let on_screen = std::io::stdout().is_terminal();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _context = runtime.enter();
    // Caught, so that Ctrl-C still removes the scratch home.
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut is_interrupted_within =
        |limit| runtime.block_on(async { tokio::time::timeout(limit, interrupt.recv()).await.is_ok() });
    let colored = on_screen && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let heading = if colored { Style::new().bold() } else { Style::new() };
    let stage = Stage::new(colored)?;
    for (number, scene) in story::SCENES.iter().enumerate() {
        let mut frame =
            format!("{heading}{}/{}  {}{heading:#}\n", number + 1, story::SCENES.len(), scene.caption);
        let outputs = (scene.play)(&stage).and_then(|()| stage.outputs());
        if is_interrupted_within(Duration::from_millis(1)) {
            return Ok(());
        }
        for (name, output) in outputs? {
            frame += &format!("\n{heading}{name}{heading:#}\n");
            frame.extend(output.trim_end().lines().map(|line| format!("  {line}\n")));
        }
        print(format_args!("{}{frame}\n", if on_screen { CLEAR_SCREEN } else { "" }))?;
        if on_screen && number + 1 < story::SCENES.len() && is_interrupted_within(READING_TIME) {
            return Ok(());
        }
    }
    print("Those sessions were made up. `burgee` lists yours, and `burgee install` connects the outputs.\n")
}
