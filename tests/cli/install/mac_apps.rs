//! What install asks of SwiftBar and Übersicht themselves.

use std::fs;

use super::Setup;

#[test]
fn the_widget_goes_in_the_folder_that_ubersicht_is_set_to() {
    let setup = Setup::new();
    for folder in ["Library/Application Support/Übersicht", "my widgets"] {
        fs::create_dir_all(setup.path(folder)).unwrap();
    }
    setup.script("osascript", r#"echo "$HOME/my widgets""#);
    setup.install();
    assert!(setup.read("my widgets/burgee.jsx").starts_with("// burgee for "));
    setup.uninstall();
    assert!(!setup.path("my widgets/burgee.jsx").exists());
}

#[test]
fn a_new_plugin_sends_one_notification_so_that_macos_asks_now() {
    let setup = Setup::new();
    fs::create_dir_all(setup.path("Library/plugins")).unwrap();
    setup.script("defaults", r#"echo "$HOME/Library/plugins""#);
    setup.script("pgrep", "");
    setup.script("open", r#"echo "$2" >>"$HOME/opened""#);
    assert!(setup.install().contains("allow its notifications"));
    setup.install();
    assert_eq!(setup.read("opened").matches("swiftbar://notify?plugin=burgee").count(), 1);
}
