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
