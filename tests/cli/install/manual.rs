use super::{assert_has, succeeds};
use crate::harness::Sandbox;

#[test]
fn bash_completes_commands_and_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("burgee.bash", sandbox.run(&["completions", "bash"]));
    let complete = |words: &str, last: usize| {
        let call = r#"_burgee burgee "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}""#;
        let script = format!(
            ". ./burgee.bash; COMP_WORDS=({words}); COMP_CWORD={last}; {call}; echo ${{COMPREPLY[*]}}"
        );
        succeeds(sandbox.program("bash").args(["-c", &script]))
    };
    assert_eq!(complete("burgee unins", 1), "uninstall\n");
    assert_eq!(complete("burgee install --dr", 2), "--dry-run\n");
}

#[test]
#[ignore = "needs zsh and man"]
fn zsh_and_man_read_what_is_made_for_them() {
    let sandbox = Sandbox::new();
    sandbox.write("_burgee", sandbox.run(&["completions", "zsh"]));
    succeeds(sandbox.program("zsh").args(["-n", "_burgee"]));
    sandbox.run(&["man", "man/man1"]);
    assert_eq!(sandbox.read("man/man1/burgee.1"), sandbox.run(&["man"]));
    let page = succeeds(sandbox.program("man").arg("-M").arg(sandbox.path("man")).arg("burgee-install"));
    assert_has(&page, "Show the changes and make none");
}

#[test]
fn help_lists_few_commands_under_headings_and_each_has_help_of_its_own() {
    let sandbox = crate::harness::Sandbox::new();
    let help = sandbox.run(&["--help"]);
    let listed = help
        .split("Options:")
        .next()
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split([' ', ',']).next());
    let listed: Vec<_> = listed.filter(|name| !name.is_empty()).collect();
    assert!((18..=27).contains(&listed.len()) && help.contains("Every day:"), "{help}");
    assert!(!listed.contains(&"hook") && !listed.contains(&"snooze"));
    listed.iter().for_each(|name| _ = sandbox.run(&[name, "--help"]));
}

#[test]
fn koryph_is_listed_only_where_it_is_used() {
    let sandbox = Sandbox::new();
    let mentions = || [&["--help"][..], &["config"]].map(|args| sandbox.run(args).matches("koryph").count());
    assert_eq!(mentions(), [0, 0]);
    sandbox.config("[usage]\nkoryph = false");
    assert_eq!(mentions(), [0, 1]);
    sandbox.write(".koryph/registry.d/.keep", "");
    assert_eq!(mentions(), [1, 2]);
}
