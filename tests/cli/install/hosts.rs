//! tmux, SwiftBar and Übersicht.

use std::fs;

use super::{Setup, assert_has, succeeds};
use crate::harness::wait_for;

const WIDGET: &str = "Library/Application Support/Übersicht/widgets/burgee.jsx";

fn with_swiftbar(printed: &str, folder: &str) -> Setup {
    let setup = Setup::new();
    fs::create_dir_all(setup.path(folder)).unwrap();
    let asked = r#"[ "$*" = "read com.ameba.SwiftBar PluginDirectory" ]"#;
    setup.script("defaults", &format!("{asked} && printf '%s\\n' '{printed}'"));
    setup
}

#[test]
fn the_tmux_line_goes_last_once_and_comes_out_again() {
    for (conf, text) in [(".tmux.conf", "set -g mouse on"), (".config/tmux/tmux.conf", "# it's mine\n")] {
        let setup = Setup::new();
        setup.write(conf, text);
        let files = setup.files();
        setup.install();
        setup.install();
        let lines: Vec<_> = setup.read(conf).lines().map(String::from).collect();
        assert_eq!((lines.len(), lines[0].as_str()), (3, text.trim_end()));
        assert_eq!(lines[2], format!("run-shell 'exec </dev/null; {}'", super::runs("tmux setup")));
        setup.uninstall();
        assert_eq!(setup.files(), files);
    }
}

#[test]
fn tmux_lines_added_since_stay() {
    let setup = Setup::new();
    setup.script("tmux", "");
    setup.install();
    setup.write(".tmux.conf", setup.read(".tmux.conf") + "set -g mouse on\n");
    setup.uninstall();
    assert_eq!(setup.read(".tmux.conf"), "set -g mouse on\n");
}

#[test]
fn the_tpm_plugin_makes_the_line_needless_unless_commented_out() {
    for (conf, needs_line) in
        [("set -g @plugin 'dev/burgee'\n", false), ("# set -g @plugin 'dev/burgee'\n", true)]
    {
        let setup = Setup::new();
        setup.write(".tmux.conf", conf);
        setup.install();
        assert_eq!(setup.read(".tmux.conf").contains("run-shell"), needs_line);
    }
}

#[test]
#[ignore = "needs tmux"]
fn tmux_runs_the_line_from_an_awkward_path() {
    let setup = Setup::new();
    setup.write(".tmux.conf", "");
    let burgee = setup.move_burgee("it's #S \"$HOME\" ##/burgee");
    succeeds(&mut setup.command_at(&burgee, &["install", "--yes"]));
    assert_has(&succeeds(&mut setup.command_at(&burgee, &["install", "--yes"])), ".tmux.conf is up to date");
    let tmux = setup.tmux("conf");
    tmux.run(&["source-file", setup.path(".tmux.conf").to_str().unwrap()]);
    wait_for(
        "the bar has burgee",
        || tmux.run(&["show", "-gv", "status-format[0]"]),
        |bar| bar.contains("@burgee"),
    );
}

#[test]
fn the_swiftbar_plugin_runs_from_an_awkward_path() {
    let setup = with_swiftbar("~/my plugins", "my plugins");
    let burgee = setup.move_burgee("it's (a) $dir/burgee");
    succeeds(&mut setup.command_at(&burgee, &["install", "--yes"]));
    let plugin = setup.path("my plugins/burgee.10s.sh");
    assert_eq!(
        succeeds(&mut setup.program(&plugin)).lines().next(),
        setup.run(&["render", "swiftbar"]).lines().next()
    );
    succeeds(&mut setup.command_at(&burgee, &["uninstall", "--yes"]));
    assert_eq!(fs::read_dir(setup.path("my plugins")).unwrap().count(), 0);
}

#[test]
fn a_renamed_swiftbar_plugin_is_not_doubled() {
    let setup = with_swiftbar(r"~/caf\351 \u65e5", "café 日");
    setup.install();
    fs::rename(setup.path("café 日/burgee.10s.sh"), setup.path("café 日/burgee.5s.sh")).unwrap();
    assert_has(&setup.install(), "burgee.5s.sh is up to date");
    setup.uninstall();
    assert_eq!(fs::read_dir(setup.path("café 日")).unwrap().count(), 0);
}

#[test]
fn a_plugin_of_the_users_with_our_name_comes_back() {
    let setup = with_swiftbar("~/plugins", "plugins");
    setup.write("plugins/burgee.10s.sh", "echo mine\n");
    setup.install();
    setup.uninstall();
    assert_eq!(setup.read("plugins/burgee.10s.sh"), "echo mine\n");
}

#[test]
fn the_widget_is_installed_only_where_ubersicht_is_and_keeps_its_position() {
    let setup = Setup::new();
    assert!(!setup.install().contains("Übersicht"));
    fs::create_dir_all(setup.path(WIDGET).parent().unwrap()).unwrap();
    setup.install();
    let shipped = include_str!("../../../widgets/ubersicht/burgee.jsx");
    assert_eq!(setup.read(WIDGET), shipped);
    assert!(setup.state("widget/card.html").exists(), "without it, the watcher renders no card");

    let placed = shipped.replace("top: 24px; right: 24px;", "bottom: 0; left: 0;");
    assert_ne!(placed, shipped);
    setup.write(WIDGET, format!("{placed}// from an older release\n"));
    setup.install();
    assert_eq!(setup.read(WIDGET), placed);
    setup.uninstall();
    assert!(!setup.path(WIDGET).exists());
}
