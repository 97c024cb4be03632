//! The plugin script, in the folder that SwiftBar has been told to use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::install::Machine;
use crate::install::binary::Invocation;
use crate::install::part::Part;
use crate::install::report::Report;
use crate::system::file;
use crate::tools::program;

const SCRIPT: &str = include_str!("../../../swiftbar/burgee.10s.sh");

pub struct SwiftBar;

impl Part for SwiftBar {
    fn name(&self) -> &'static str {
        "swiftbar"
    }

    fn title(&self) -> &'static str {
        "SwiftBar"
    }

    /// The interval is part of the name, so the user may have renamed it.
    fn files(&self, machine: &Machine) -> Vec<PathBuf> {
        let Some(folder) = plugin_folder(machine) else { return Vec::new() };
        let is_ours =
            |path: &PathBuf| file::name(path).starts_with("burgee.") && file::name(path).ends_with(".sh");
        vec![file::list(&folder).into_iter().find(is_ours).unwrap_or_else(|| folder.join("burgee.10s.sh"))]
    }

    fn add(&self, machine: &Machine, _: &Path, _: &str) -> Result<String> {
        Ok(SCRIPT.replace("burgee=@BURGEE@", &format!("burgee={}", machine.binary.word)))
    }

    fn remove(&self, text: &str, _: &str) -> Result<String> {
        Ok(if program_of(text).is_some() { String::new() } else { text.into() })
    }

    fn examine(&self, machine: &Machine, _: &Path, text: &str, report: &mut Report) -> Result<bool> {
        let Some(command) = program_of(text) else { return Ok(false) };
        match command.missing_program(&machine.home) {
            Some(program) => report.needs_install(format!("the plugin runs {program}, which is gone")),
            None => report.ok("the plugin"),
        }
        Ok(true)
    }

    fn own_file(&self) -> Option<u32> {
        Some(0o755)
    }
}

fn program_of(script: &str) -> Option<Invocation> {
    script.lines().find_map(|line| Invocation::parse(line.strip_prefix("burgee=")?))
}

/// Unset until SwiftBar has been opened once.
fn plugin_folder(machine: &Machine) -> Option<PathBuf> {
    let mut defaults = Command::new(program::on_path("defaults")?);
    defaults.args(["read", "com.ameba.SwiftBar", "PluginDirectory"]);
    let printed = program::output(&mut defaults, Duration::from_secs(10)).ok()?;
    let printed = printed.trim_end_matches('\n');
    let spellings = [Some(printed.to_owned()), unescape(printed)];
    spellings
        .iter()
        .flatten()
        .map(|path| machine.home.expand(path.as_ref()))
        .find(|path| path.is_absolute() && path.is_dir())
}

/// `defaults` prints what is not ASCII as `\351` or `\u65e5`, in UTF-16.
fn unescape(printed: &str) -> Option<String> {
    let mut pieces = printed.split('\\');
    let mut units: Vec<_> = pieces.next()?.encode_utf16().collect();
    for piece in pieces {
        let (radix, (digits, rest)) = match piece.strip_prefix(['u', 'U']) {
            Some(hex) => (16, hex.split_at_checked(4)?),
            None => (8, piece.split_at_checked(3)?),
        };
        units.push(u16::from_str_radix(digits, radix).ok()?);
        units.extend(rest.encode_utf16());
    }
    String::from_utf16(&units).ok()
}
