use std::os::unix::fs::symlink;

use super::problems;
use crate::harness::Sandbox;

const FILE: &str = ".config/burgee/config.toml";

fn shown(sandbox: &Sandbox, key: &str) -> String {
    String::from_utf8(sandbox.burgee(&["config", "show", key]).output().unwrap().stdout)
        .unwrap()
        .trim()
        .into()
}

#[test]
fn a_config_reads_the_same_however_it_was_typed() {
    let sandbox = Sandbox::new();
    let output = "template = \"café\"\nhost = \"tmux\"\n";
    sandbox.config(&format!("theme = \"ascii\"\n[widget]\nprivate = true\n[[outputs]]\n{output}"));
    let clean = sandbox.run(&["config"]);
    for typed in [
        format!(
            "\u{feff}\r\n  theme  =  'ascii'  \r\n\r\n[ widget ]\r\n\tprivate=true # é\r\n[[outputs]]\r\n{output}"
        ),
        "Theme = ascii\n[Widget]\nPRIVATE = True\n[Outputs]\nTemplate = \"café\"\nhost = \" TMUX \"".into(),
        format!("theme\u{a0}= \"ascii\"\nwidget.private = \"yes\"\n[[outputs]]\n{output}"),
    ] {
        sandbox.config(&typed);
        assert_eq!(sandbox.run(&["config"]), clean, "{typed}");
    }
}

#[test]
fn one_mistake_is_named_and_costs_only_its_own_key() {
    let cases = [
        ("privat = true", "3: unknown key 'widget.privat'; did you mean 'widget.private'?"),
        ("theme = \"gruvbox\"", "3: unknown key 'widget.theme'; theme belongs above the first [heading]"),
        ("[widgit]\nprivate = true", "3: unknown key 'widgit'; did you mean 'widget'?"),
        ("private = 3", "3: widget.private: invalid type: integer `3`, expected a boolean"),
        ("private = “true”", "; use straight quotes"),
        ("private = [\n1,", "3: "),
        ("[answers\nprivate = true", "3: "),
        ("[[outputs]]\nfile = \"x\"", "3: outputs: missing field `template`"),
        (
            "[[outputs]]\ntemplate = \"tmux\"\ncommand = \"a b\"",
            "3: outputs: invalid type: string, expected a list in [ ]",
        ),
    ];
    let sandbox = Sandbox::new();
    for (mistake, message) in cases {
        sandbox
            .config(&format!("theme = \"ascii\"\n[widget]\n{mistake}\n[[outputs]]\ntemplate = \"waybar\"\n"));
        let found = problems(&sandbox);
        assert!(
            found.len() == 1 && found[0].starts_with("config.toml:3: ") && found[0].contains(message),
            "{mistake}: {found:?}"
        );
        let kept = ["theme", "widget.private", "outputs"].map(|key| shown(&sandbox, key));
        // Privacy fails closed.
        assert_eq!(kept, ["ascii", "true", "[{ template = \"waybar\" }]"], "{mistake}");
        assert!(sandbox.fail(&["config"]).contains(message));
    }
}

#[test]
fn set_keeps_comments_spelling_line_ends_and_the_link() {
    let sandbox = Sandbox::new();
    let real =
        sandbox.write("dotfiles/burgee.toml", "# mine\r\n[Widget] # here\r\nPrivate = false # for now\r\n");
    sandbox.write(".config/burgee/other", "");
    symlink(real, sandbox.path(FILE)).unwrap();
    sandbox.run(&["config", "set", "widget.private", "ON"]);
    assert_eq!(
        sandbox.read("dotfiles/burgee.toml"),
        "# mine\r\n[Widget] # here\r\nPrivate = true # for now\r\n"
    );
    sandbox.run(&["config", "set", "theme", "gruvbox"]);
    sandbox.run(&["config", "unset", "widget.private"]);
    assert_eq!([shown(&sandbox, "theme"), shown(&sandbox, "widget.private")], ["gruvbox", "false"]);
    assert!(sandbox.path(FILE).is_symlink());
}

#[test]
fn set_and_unset_take_every_file_that_reads_without_a_problem() {
    let sandbox = Sandbox::new();
    sandbox.config("\u{feff}Theme = gruvbox  # warm\r\n[Widget]\r\nprivate\u{a0}= True\r\n");
    assert_eq!(problems(&sandbox), [""; 0]);
    sandbox.run(&["config", "set", "widget.private", "false"]);
    assert_eq!(sandbox.read(FILE), "Theme = \"gruvbox\"  # warm\r\n[Widget]\r\nprivate = false\r\n");
    sandbox.config("theme = gruvbox\n[widget]\nprivate = yes\n");
    sandbox.run(&["config", "unset", "theme"]);
    assert_eq!([shown(&sandbox, "theme"), shown(&sandbox, "widget.private")], ["default", "true"]);
}

#[test]
fn set_leaves_a_heading_comment_on_top() {
    let sandbox = Sandbox::new();
    sandbox.config("# mine");
    sandbox.run(&["config", "set", "widget.private", "true"]);
    assert_eq!(sandbox.read(FILE), "# mine\n[widget]\nprivate = true\n");
}

#[test]
fn set_refuses_what_would_not_work_and_changes_nothing() {
    let sandbox = Sandbox::new();
    for (key, value, message) in [
        ("widget.privte", "true", "did you mean 'widget.private'?"),
        ("widget.private", "perhaps", "expected a boolean"),
        ("theme", "gruvbx", "did you mean 'gruvbox'?"),
        ("outputs.file", "x", "burgee config edit"),
    ] {
        assert!(sandbox.fail(&["config", "set", key, value]).contains(message), "{key}");
    }
    assert!(!sandbox.path(FILE).exists());
    sandbox.config("[widget\n");
    assert!(sandbox.fail(&["config", "set", "theme", "ascii"]).contains("config.toml:1:"));
    assert_eq!(sandbox.read(FILE), "[widget\n");
}

#[test]
fn edit_opens_the_editor_and_checks_the_result() {
    let sandbox = Sandbox::new();
    sandbox.script("editor", "echo \"$1\" >> \"$2\"");
    let edit = |line: &str| {
        sandbox.burgee(&["config", "edit"]).env("EDITOR", format!("editor '{line}'")).output().unwrap()
    };
    assert!(edit("theme = \"ascii\"").status.success());
    assert!(sandbox.read(FILE).starts_with("#:schema ./config.schema.json\n"));
    assert_eq!(sandbox.read(".config/burgee/config.schema.json"), sandbox.run(&["config", "schema"]));
    assert!(String::from_utf8(edit("them = 1").stderr).unwrap().contains("did you mean 'theme'?"));
}
