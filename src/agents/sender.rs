//! Who sent a hook or a status line, and from where.

use std::path::{Path, PathBuf};

use super::Program;
use crate::session::{Facts, Millis, Process};
use crate::tools::terminal::Variables;

#[derive(Clone, Copy, Default)]
pub struct Caller {
    pub process: Option<Process>,
    /// The process serves other sessions too.
    pub shared: bool,
}

/// The time, process and environment of a hook or status line run, live or recorded.
pub struct Sender<'a> {
    pub at: Millis,
    pub caller: Caller,
    pub variables: Variables<'a>,
    /// The environment has some agent's `marker_variable`.
    pub is_marked: bool,
    pub user_home: &'a Path,
}

impl Sender<'_> {
    pub fn config_dir(&self, program: &Program) -> PathBuf {
        self.spelled_dir(program).map_or_else(|| self.user_home.join(program.config_dir), PathBuf::from)
    }

    fn spelled_dir(&self, program: &Program) -> Option<String> {
        program.config_dir_variable.and_then(self.variables).filter(|dir| Path::new(dir).is_absolute())
    }

    /// The process, the account and, unless the process is shared, the terminal.
    pub fn facts(&self, program: &Program) -> Facts {
        let terminal = (!self.caller.shared).then(|| crate::tools::terminal::facts(self.variables));
        Facts {
            process: self.caller.process,
            shared_process: self.caller.process.map(|_| self.caller.shared),
            config_dir: Some(self.config_dir(program)),
            config_dir_spelled: self.spelled_dir(program),
            ..terminal.unwrap_or_default()
        }
    }
}
