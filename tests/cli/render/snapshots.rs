//! Every shipped output in every theme on every sample. Update them with `INSTA_UPDATE=always cargo test`.

use crate::harness::{BURGEE, Sandbox};

const SAMPLES: [&str; 4] = ["empty", "typical", "crowded", "awkward"];

fn listed(sandbox: &Sandbox) -> (Vec<String>, Vec<String>) {
    let list = sandbox.run(&["template", "list"]);
    let names = || list.lines().filter_map(|line| line.split_whitespace().next());
    let themes = names().filter_map(|name| name.strip_prefix("themes/"));
    (names().filter(|name| !name.contains('/')).map(Into::into).collect(), themes.map(Into::into).collect())
}

fn draw(sandbox: &Sandbox, name: &str, sample: &str, theme: &str) -> String {
    let mut command = sandbox.burgee(&["render", name, "--sample", sample, "--theme", theme]);
    let output = command.env("CLICOLOR_FORCE", "1").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && !text.contains(".hbs:"), "{name} on {sample} in {theme}: {text}");
    let shortenings = [
        (&*format!("bash=\"{BURGEE}\""), "burgee"),
        ("emojize=false symbolize=false", "literal"),
        (" terminal=false refresh=true", ""),
        ("-5d5c-4f0e-9d6b-0c1f6f1d7a42", ""),
        ("\x1b", "␛"),
        ("\u{200b}", "‸"),
    ];
    // The browser's tests cover the card's style sheet.
    let text = text.split_once("</style>\n").map_or(&*text, |(_, body)| body);
    // An item's made-up font depends on the binary's path.
    let mut parts = text.split(" font=_");
    let text: String = parts.next().into_iter().chain(parts.map(|part| &part[16..])).collect();
    shortenings.iter().fold(text, |text, (long, short)| text.replace(long, short))
}

#[test]
fn every_output_in_every_theme() {
    let sandbox = Sandbox::new();
    let (names, themes) = listed(&sandbox);
    assert!(themes.len() >= 5);
    for theme in themes {
        let mut page = String::new();
        for (name, sample) in names.iter().flat_map(|name| SAMPLES.map(|sample| (name, sample))) {
            let text = draw(&sandbox, name, sample, &theme);
            // Submenus are pinned once, and other themes change only what the start of an output shows.
            let whole = theme == "default" && ["typical", "awkward"].contains(&sample);
            let (lines, length) = if theme == "default" { (usize::MAX, usize::MAX) } else { (5, 400) };
            let kept =
                text.lines().filter(|line| whole || !line.starts_with("--") || *line == "---").take(lines);
            page += &format!("=== {name}, {sample}\n");
            page.extend(kept.map(|line| line.chars().take(length).chain(['\n']).collect::<String>()));
        }
        insta::assert_snapshot!(theme, page);
    }
}

#[test]
fn the_ascii_theme_prints_only_ascii() {
    let sandbox = Sandbox::new();
    for name in listed(&sandbox).0 {
        for sample in &SAMPLES[..3] {
            let text =
                sandbox.run(&["render", &name, "--sample", sample, "--theme", "ascii"]).replace(BURGEE, "");
            let other = text.lines().find(|line| !line.replace('\u{200b}', "").is_ascii());
            assert_eq!(other, None, "{name} on {sample}");
        }
    }
}

#[test]
fn no_color_is_honoured_by_every_host() {
    let sandbox = Sandbox::new();
    for (name, color) in [
        ("status", "\x1b"),
        ("statusline", "\x1b"),
        ("tmux", "#["),
        ("swiftbar", "color="),
        ("waybar", "<span"),
    ] {
        for (no_color, expected) in [("1", false), ("", true)] {
            let mut command =
                sandbox.burgee(&["render", name, "--sample", "crowded", "--theme", "powerline"]);
            let output = command.env("NO_COLOR", no_color).env("CLICOLOR_FORCE", "1").output().unwrap();
            assert_eq!(String::from_utf8(output.stdout).unwrap().contains(color), expected, "{name}");
        }
    }
}
