//! Shell commands that run burgee where it is installed and do no harm where it is not, since settings get
//! copied to other machines. `[` is built in and `exec` replaces the shell, so the guard costs no process.

/// An agent reports a hook that does not take its input.
const TAKE_INPUT: &str = "exec cat >/dev/null";
const OWN_LINE: &str = "own_line";

/// `programs` are shell words, and the first that exists is run. Codex uses the user's shell, so this is
/// valid in fish too.
pub fn command(programs: &[String], arguments: &str) -> String {
    let Some((last, others)) = programs.split_last() else { return TAKE_INPUT.into() };
    format!("{}[ -x {last} ] || {TAKE_INPUT}; exec {last} {arguments}", attempts(others, arguments))
}

/// With no burgee, the user's `own` command runs as it did before. The braces let other tools pipe into it.
pub fn status_line(programs: &[String], own: Option<&str>) -> String {
    match own {
        None => format!("{{ {}; }}", command(programs, "statusline")),
        Some(own) => {
            let attempts = attempts(programs, &format!("statusline --wrap \"${OWN_LINE}\""));
            format!("{{ {OWN_LINE}={}; {attempts}eval \"${OWN_LINE}\"; }}", quoted(own))
        }
    }
}

fn attempts(programs: &[String], arguments: &str) -> String {
    programs.iter().map(|program| format!("[ -x {program} ] && exec {program} {arguments}; ")).collect()
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// The programs and arguments of a command written above. Anything added to it makes it the user's.
pub fn parse(words: &[String]) -> Option<(Vec<String>, Vec<String>)> {
    let programs: Vec<_> =
        words.windows(2).filter(|pair| pair[0] == "-x").map(|pair| pair[1].clone()).collect();
    let spelled: Vec<_> = programs.iter().map(|program| quoted(program)).collect();
    let (written, arguments) = if words.first()? == "{" {
        let own =
            words.get(1)?.strip_prefix(OWN_LINE).and_then(|rest| rest.strip_prefix('=')?.strip_suffix(';'));
        let arguments = own.map_or(vec!["statusline"], |own| vec!["statusline", "--wrap", own]);
        (status_line(&spelled, own), arguments.into_iter().map(String::from).collect())
    } else {
        let arguments = words.rsplit(|word| Some(word) == programs.last()).next()?.to_vec();
        (command(&spelled, &arguments.join(" ")), arguments)
    };
    (!programs.is_empty() && shlex::split(&written)? == words).then_some((programs, arguments))
}
