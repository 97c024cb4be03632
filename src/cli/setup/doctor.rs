use anstyle::{AnsiColor, Style};
use anyhow::Result;

use super::dialog::paint;
use crate::cli::print;
use crate::install::report::{Finding, Level};
use crate::install::{Machine, doctor};
use crate::tools::shell;

/// Returns whether there was no fault.
pub fn run(machine: &Machine) -> Result<bool> {
    if machine.home.state.exists() {
        shell::remember(&machine.home, true);
    }
    let findings = doctor::examine(machine);
    for group in findings.chunk_by(|a, b| a.subject == b.subject) {
        print(paint(Style::new().bold(), &group[0].subject) + "\n")?;
        group.iter().try_for_each(|finding| print(line(finding)))?;
    }
    let faults = findings.iter().filter(|finding| finding.level == Level::Fault).count();
    print(match faults {
        0 => "\nNo faults.\n".into(),
        1 => "\n1 fault.\n".into(),
        _ => format!("\n{faults} faults.\n"),
    })?;
    Ok(faults == 0)
}

fn line(finding: &Finding) -> String {
    let (color, label) = match finding.level {
        Level::Ok => (AnsiColor::Green, "ok   "),
        Level::Note => (AnsiColor::Yellow, "note "),
        Level::Fault => (AnsiColor::Red, "FAULT"),
    };
    let fix = finding.fix.as_ref().map(|fix| format!("         → {fix}\n")).unwrap_or_default();
    format!("  {}  {}\n{fix}", paint(color.on_default(), label), paint(Style::new(), &finding.message))
}
