mod handlebars;
mod links;

use super::{problems, template, typical};
use crate::harness::{Running, Sandbox, wait_until};

#[track_caller]
fn faults(sandbox: &Sandbox) -> String {
    let output = sandbox.burgee(&["template", "check"]).output().unwrap();
    assert!(!output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn everything_shipped_can_be_ejected_passes_the_check_and_draws_the_same() {
    let sandbox = Sandbox::new();
    let draw = || {
        ["swiftbar", "statusline", "tmux", "widget", "status"]
            .map(|name| sandbox.run(&["render", name, "--sample", "crowded"]))
    };
    let before = draw();
    for name in sandbox.run(&["template", "list"]).lines().filter_map(|line| line.split_whitespace().next()) {
        let path = sandbox.run(&["template", "eject", name]);
        // As an editor on Windows would save it.
        let source = std::fs::read_to_string(path.trim()).unwrap();
        std::fs::write(path.trim(), format!("\u{feff}{}", source.replace('\n', "\r\n"))).unwrap();
    }
    assert!(!sandbox.run(&["template", "list"]).contains("  shipped  "));
    assert_eq!(sandbox.run(&["template", "check"]), "No faults.\n");
    assert_eq!(draw(), before);
}

#[test]
fn eject_keeps_your_copy_and_suggests_a_name() {
    let sandbox = Sandbox::new();
    template(&sandbox, "tmux", "mine");
    assert!(sandbox.fail(&["template", "eject", "TMUX.hbs"]).contains("--force"));
    assert_eq!(typical(&sandbox, "tmux"), "mine\n");
    assert!(sandbox.fail(&["template", "eject", "swiftbar/rwo"]).contains("did you mean 'swiftbar/row'?"));
    assert!(sandbox.fail(&["render", "tmxu"]).contains("did you mean 'tmux'?"));
}

#[test]
fn one_partial_is_overridden_and_a_broken_one_falls_back_alone() {
    let sandbox = Sandbox::new();
    template(&sandbox, "swiftbar/title", "Café {{counts.total}}  ");
    template(&sandbox, "swiftbar/name", "fine\n{{#if title}}oops\n");
    let menu = typical(&sandbox, "swiftbar");
    assert!(menu.starts_with("Café 6\n---\n") && menu.contains("api@fix-login"), "{menu}");
    let fault = "swiftbar/name.hbs:2:1: this {{#if}} has no {{/if}} to close it";
    assert!(menu.contains(fault), "{menu}");
    assert_eq!(problems(&sandbox), [fault]);
    assert!(typical(&sandbox, "tmux").contains("swiftbar/name.hbs:2:1"));
}

#[test]
fn a_broken_template_never_blanks_its_output() {
    let deep = |open: &str, close: &str| format!("{}x{}", open.repeat(2000), close.repeat(2000));
    let loops = format!("{}{}", "{{#each @root.theme.glyphs}}".repeat(9), "{{/each}}".repeat(9));
    let cases = [
        ("a\n {{#each sessions}}", "2:2: this {{#each}} has no {{/each}}"),
        ("{{title", "1:1: this {{ has no }}"),
        ("{{/if}}", "1:1: {{/if}} closes nothing"),
        ("{{cut \"a 3}}", "this tag cannot be read"),
        ("\n{{mony 3}}", "2:1: unknown helper 'mony'; did you mean 'money'?"),
        ("{{^problems}}x", "1:1: this {{^problems}} has no {{/problems}}"),
        ("a{{else}}", "1:2: this {{else}} is in no block"),
        (&format!("{{{{#if a}}}}{}{{{{/if}}}}", "{{else if a}}".repeat(2000)), "nested more than"),
        ("{{cut title}}", "cut takes TEXT CELLS"),
        ("{{> tmux/usag}}", "did you mean 'tmux/usage'?"),
        ("{{> tmux}}", "1:1: partials include each other without end"),
        ("{{#*inline \"a\"}}{{> a}}{{> a}}{{/inline}}{{> a}}", "without end"),
        (&deep("{{#if schema}}", "{{/if}}"), "nested more than 32 deep"),
        (&format!("{{{{not {}}}}}", deep("(not ", ")")), "nested more than 32 deep"),
        (&loops, "too many steps"),
        (&"x".repeat(70_000), "over the limit of 64 KiB"),
    ];
    let sandbox = Sandbox::new();
    for (source, fault) in cases {
        template(&sandbox, "tmux", source);
        let bar = typical(&sandbox, "tmux");
        assert!(bar.contains("● 2") && bar.contains("tmux.hbs:"), "{bar}");
        assert!(faults(&sandbox).contains(fault), "{}", faults(&sandbox));
    }
}

#[test]
fn partials_that_include_each_other_are_set_aside() {
    let sandbox = Sandbox::new();
    template(&sandbox, "statusline", "mine{{> ping}}");
    template(&sandbox, "ping", "{{> pong}}");
    template(&sandbox, "pong", "{{> ping}}");
    let line = super::uncolored(&sandbox.claude("own", "shop").statusline(serde_json::json!({})));
    assert!(line.contains("shop") && line.contains("ng.hbs:1:1: partials include each other"), "{line}");
}

#[test]
fn check_names_the_place_and_what_was_meant() {
    let cases = [
        ("{{counts.needs_yuo}}", "1:10: unknown variable 'needs_yuo'; did you mean 'needs_you'?"),
        (
            "é\n{{#each sessions}}{{#if bead}}{{tilte}}{{/if}}{{/each}}",
            "2:33: unknown variable 'tilte'; did you mean 'title'?",
        ),
        (
            "{{#each sessions}}{{counts.total}}{{/each}}",
            "1:21: 'counts' is not a field here; write @root.counts",
        ),
        ("{{branch}}", "1:3: 'branch' belongs to a session, as inside {{#each sessions}}"),
        ("{{#sumbenu}}x{{/sumbenu}}", "1:4: unknown block 'sumbenu'; did you mean 'submenu'?"),
        ("{{#sessions}}{{tilte}}{{/sessions}}", "1:16: unknown variable 'tilte'; did you mean 'title'?"),
        ("{{counts.length}}", "1:10: only a list or a text has a .length"),
        (
            "{{len (where sessions \"state\" \"wroking\")}}",
            "1:32: unknown value 'wroking'; did you mean 'working'?",
        ),
        (
            "{{#each (group sessions \"agent\")}}{{items.[0].hots}}{{/each}}",
            "1:47: unknown variable 'hots'; did you mean 'host'?",
        ),
        ("{{#paint \"eror\"}}x{{/paint}}", "1:11: unknown colour 'eror'; did you mean 'error'?"),
        ("{{#if false}}{{uper \"a\"}}{{/if}}", "1:14: unknown helper 'uper'; did you mean 'upper'?"),
        (
            "Item {{schema}} | size=11 colour={{color \"done\"}}",
            "1:27: unknown SwiftBar parameter 'colour'; did you mean 'color'?",
        ),
    ];
    let sandbox = Sandbox::new();
    for (source, fault) in cases {
        template(&sandbox, "swiftbar/extra", source);
        assert_eq!(faults(&sandbox), format!("swiftbar/extra.hbs:{fault}\n"));
    }
    template(&sandbox, "swiftbar/extra", "");
    template(&sandbox, "swiftbar/rows", "");
    assert_eq!(
        faults(&sandbox),
        "swiftbar/rows.hbs:1:1: nothing includes this; should it be swiftbar/row.hbs?\n"
    );
}

#[test]
fn a_segment_of_your_own_is_checked_once_it_is_chosen() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/burgee/config.toml", "[statusline]\nsegments = ['title']\n");
    template(&sandbox, "statusline/title", "{{session.tilte}}");
    assert_eq!(
        faults(&sandbox),
        "statusline/title.hbs:1:11: unknown variable 'tilte'; did you mean 'title'?\n"
    );
}

#[test]
fn any_file_can_be_rendered_and_checked_for_a_host() {
    let sandbox = Sandbox::new();
    sandbox.write("try.hbs", "{{upper \"#a\"}} {{{upper \"#b\"}}} {{totl}}");
    assert_eq!(sandbox.run(&["render", "tmux", "--template", "try.hbs"]), "##A #B\n");
    assert_eq!(sandbox.run(&["render", "own", "--template", "try.hbs"]), "#A #B \n");
    assert!(
        sandbox.fail(&["render", "tmux", "--template", "gone.hbs"]).contains("there is no file gone.hbs")
    );
    let output = sandbox.burgee(&["template", "check", "try.hbs"]).output().unwrap();
    assert!(
        output.stdout.starts_with(b"try.hbs:1:35: unknown variable 'totl'") && !output.status.success(),
        "{output:?}"
    );
}

#[test]
fn a_file_that_cannot_be_used_says_why_on_standard_error() {
    let sandbox = Sandbox::new();
    sandbox.write("try.hbs", "{{counts.total}} open");
    let output = sandbox.burgee(&["render", "widget", "--template", "try.hbs"]).output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"{\"schema\":1"), "{output:?}");
    assert!(output.stderr.starts_with(b"burgee: try.hbs:1:1: the output is not JSON"), "{output:?}");
    assert!(sandbox.fail(&["render", "tmux", "--template", "."]).contains("not a regular file"));
}

#[test]
fn lists_and_texts_have_a_length() {
    let sandbox = Sandbox::new();
    let source = "{{sessions.length}} {{#if problems.length}}!{{/if}}{{sessions.[0].project.length}}";
    template(&sandbox, "tmux", source);
    assert_eq!(typical(&sandbox, "tmux"), "7 3\n");
    assert_eq!(sandbox.run(&["template", "check"]), "No faults.\n");
}

#[test]
fn bare_carriage_returns_and_pasted_no_break_spaces_are_read_as_meant() {
    let sandbox = Sandbox::new();
    template(&sandbox, "tmux", "{{#if schema}}\r{{glyph \"done\"}}\r{{/if}}\rend\r");
    sandbox.write(".config/burgee/themes/default.toml", "[glyphs]\ndone\u{a0}= \"D\"\n");
    assert_eq!(typical(&sandbox, "tmux"), "D end\n");
}

#[test]
fn burgee_alone_takes_the_flags_of_status() {
    assert!(Sandbox::new().run(&["--json"]).starts_with("{\"schema\":1,"));
}

#[test]
fn a_theme_of_your_own_changes_every_output_and_its_mistakes_are_named() {
    let sandbox = Sandbox::new();
    sandbox.config("theme = \" Mine \"\n");
    let theme = "\u{feff}[Colours]\r\nPermission = \"#F80\"\r\nerror = \"rosy\"\r\n[glyphs]\r\n permission = \"é\" \r\n";
    sandbox.write(".config/burgee/themes/mine.toml", theme);
    for (name, color) in [
        ("tmux", "bg=#ff8800"),
        ("swiftbar", "#ff8800,#ff8800"),
        ("widget", "#ff8800"),
        ("statusline", "2;255;136;0"),
    ] {
        let output = typical(&sandbox, name);
        assert!(output.contains(color) && output.contains('é'), "{output}");
    }
    assert!(problems(&sandbox)[0].starts_with("themes/mine.toml:3:1: error is not a colour"));
    sandbox.write(".config/burgee/themes/mine.toml", "[colors]\npink = 1\nbrand = 2\nwroking = 3\n");
    assert_eq!(faults(&sandbox), "themes/mine.toml:4:1: nothing uses 'wroking'; did you mean 'working'?\n");
    sandbox.config("\ntheme = \"asci\"\n");
    assert_eq!(problems(&sandbox), ["config.toml:2:1: unknown theme 'asci'; did you mean 'ascii'?"]);
}

#[test]
fn helpers_give_nothing_for_what_is_unknown() {
    let sandbox = Sandbox::new();
    let helpers = [
        "age x", "until x", "clock x", "bar x", "money x", "number x", "round x", "level x", "cut x 9",
        "add x 1", "div 1 0",
    ];
    template(&sandbox, "own", helpers.map(|call| format!("{{{{{call}}}}}")).concat() + "{{gt x -1}}");
    assert_eq!(typical(&sandbox, "own"), "false\n");
}

#[test]
fn a_narrow_table_drops_its_spare_columns_before_the_rest_are_unreadable() {
    let sandbox = Sandbox::new();
    let output =
        sandbox.burgee(&["render", "status", "--sample", "typical"]).env("COLUMNS", "80").output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(
        table.starts_with("◆ permission  2m   api@fix-login  Fix the login") && !table.contains("tmux"),
        "{table}"
    );
    assert!(table.lines().all(|line| line.chars().count() <= 80), "{table}");
}

#[test]
fn vars_gives_meanings_and_live_values() {
    let sandbox = Sandbox::new();
    let agent = sandbox.claude("s1", "api");
    agent.prompt("Fix the login test");
    let shown = sandbox.run(&["template", "vars", "title"]);
    assert!(shown.contains("sessions[].title = \"Fix the login test\"\n      Your name for it"), "{shown}");
}

#[test]
fn preview_draws_a_tree_and_colours_and_follows_a_save() {
    let sandbox = Sandbox::new();
    template(&sandbox, "swiftbar", "Top\n---\nA | href=x:y\n{{#submenu}}\nB\n---\nC\n{{/submenu}}\nD");
    let tree = sandbox.run(&["template", "preview", "swiftbar"]).replace("────────────────────────", "──");
    assert_eq!(tree, "Top\n├─ A  → x:y\n│  ├─ B\n│  ├───\n│  └─ C\n└─ D\n");

    template(&sandbox, "tmux", "#[fg=red,bold]a###[default]b");
    let mut command = sandbox.burgee(&["template", "preview", "tmux", "--watch"]);
    let _preview = Running::start(
        command.env("CLICOLOR_FORCE", "1").stdout(std::fs::File::create(sandbox.path("screen")).unwrap()),
    );
    wait_until("it is drawn", || {
        sandbox.read("screen") == "\x1b[1m\x1b[31ma\x1b[0m\x1b[1m\x1b[31m#\x1b[0mb\n"
    });
    template(&sandbox, "tmux", "saved");
    wait_until("it is drawn again", || sandbox.read("screen").ends_with("saved\n"));
}

#[test]
fn segments_inside_other_blocks_draw_whatever_their_text() {
    let sandbox = Sandbox::new();
    template(&sandbox, "part", "{{#segment}}b{{/segment}}●");
    for inner in [
        r#"{{#paint "working"}}{{#segment}}b{{/segment}}●{{/paint}}"#,
        "{{#join}}{{#segment}}b{{/segment}}●{{/join}}",
        "{{> part}}",
    ] {
        template(&sandbox, "own", format!(r#"{{{{#line "+"}}}}a{inner}{{{{/line}}}}"#));
        assert_eq!(sandbox.run(&["render", "own"]), "a+b+●\n", "{inner}");
    }
}

#[test]
fn a_template_that_can_only_be_blank_gives_way_and_one_with_nothing_to_say_does_not() {
    let line = |prepare: &dyn Fn(&Sandbox)| {
        let sandbox = Sandbox::new();
        prepare(&sandbox);
        let agent = sandbox.claude("a", "shop");
        super::uncolored(&agent.prompt("go").statusline(serde_json::json!({})))
    };
    let dangling = line(&|sandbox| {
        template(sandbox, "other", "");
        std::os::unix::fs::symlink("/nowhere", sandbox.config_dir().join("templates/statusline.hbs"))
            .unwrap();
    });
    let written = |source: &str| line(&|sandbox| template(sandbox, "statusline", source));
    for (line, cause) in
        [(dangling, "is a link"), (written("\n"), "is empty"), (written("{{sesion.project}}"), "'session'")]
    {
        assert!(line.contains("shop") && line.contains("statusline.hbs") && line.contains(cause), "{line}");
    }
    assert_eq!(written("{{#if counts.needs_you}}look{{/if}}"), "");
}

#[test]
fn a_refused_template_stays_set_aside_until_it_is_saved_again() {
    let sandbox = Sandbox::new();
    let source = r#"{{#if counts.total}}{{> missing}}{{else}}mine{{/if}}"#;
    template(&sandbox, "tmux", source);
    sandbox.run(&["report", "job", "working"]);
    assert!(sandbox.run(&["render", "tmux"]).contains("tmux.hbs"));
    sandbox.run(&["report", "job", "ended"]);
    assert!(sandbox.run(&["render", "tmux"]).contains("tmux.hbs"), "it was run again");
    template(&sandbox, "tmux", format!("{source}\n"));
    assert_eq!(sandbox.run(&["render", "tmux"]), "mine\n");
}

#[test]
fn vars_shows_the_last_real_input_whole_and_sanitized() {
    let sandbox = Sandbox::unwatched();
    let vars = || sandbox.run(&["template", "vars", "claude"]);
    assert!(vars().contains("input, made up, since"), "{}", vars());
    let (_watcher, agent) = (sandbox.watch(), sandbox.claude("s1", "api"));
    let long = "word ".repeat(60) + "end";
    let input = serde_json::json!({
        "cost": {"total_duration_ms": 4321},
        "new": {"list": [long], "a key\x1b[2J": "use ghp_abcdefghijklmnopqrstuvwxyz"},
    });
    let after_a_line = || {
        agent.statusline(input.clone());
        vars()
    };
    let shown =
        crate::harness::wait_for("the real input", after_a_line, |shown| shown.contains("as it last came"));
    for line in [
        "  claude.cost.total_duration_ms = 4321\n",
        &format!("  claude.new.list.[0] = \"{long}\"\n"),
        "  claude.new.[a key] = \"use [redacted]\"\n",
    ] {
        assert!(shown.contains(line), "{line} is not in {shown}");
    }
    assert!(!shown.contains("ghp_") && !shown.contains('\x1b'), "{shown}");
    assert!(!sandbox.run(&["template", "vars", "claude", "--sample", "typical"]).contains("4321"));
}
