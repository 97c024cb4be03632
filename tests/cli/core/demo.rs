use std::fs;

use crate::harness::Sandbox;

#[test]
fn it_shows_five_outputs_changing_and_leaves_nothing_behind() {
    let sandbox = Sandbox::unwatched();
    let mut demo = sandbox.burgee(&["demo"]);
    demo.env("TMPDIR", sandbox.home())
        .env("BURGEE_HOME", sandbox.path("chosen"))
        .env("BURGEE_AUTOSTART", "1");
    let output = demo.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let printed = String::from_utf8(output.stdout).unwrap();
    for name in [
        "SwiftBar menu",
        "Claude Code status line",
        "tmux status bar",
        "The list in `burgee pick`",
        "Desktop widget",
    ] {
        let frames: Vec<_> = printed.split("\n\n").filter(|part| part.starts_with(name)).collect();
        assert!(frames.len() == 5 && frames[0] != frames[1], "{name}: {printed}");
    }
    assert!(
        printed.contains("$ cargo test --workspace")
            && printed.contains("2 need you")
            && printed.contains("Shall I open a pull request?"),
        "{printed}"
    );
    assert_eq!(fs::read_dir(sandbox.home()).unwrap().count(), 0);
}
