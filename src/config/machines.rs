use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::session::SessionId;

pub const MAX_MACHINES: usize = 32;
const MAX_NAME: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Machine {
    /// What its sessions are named with, as in `box:shop`.
    pub name: String,
    /// Any ssh options, then the destination: `-p 2222 dev@box`. By default, its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ssh: Option<String>,
    /// In place of ssh, a command that runs a program there, such as `["docker", "exec", "-i", "dev"]`. burgee appends its own arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
}

impl Machine {
    /// ssh's options, and its destination.
    pub fn ssh_words(&self) -> Option<(Vec<String>, String)> {
        let mut words = shlex::split(self.ssh.as_deref().unwrap_or(&self.name))?;
        if words.len() > 1 && words[0] == "ssh" {
            words.remove(0);
        }
        let destination = words.pop().filter(|word| !word.is_empty() && !word.starts_with('-'))?;
        words.first().is_none_or(|word| word.starts_with('-')).then_some((words, destination))
    }

    pub fn mistake(&self) -> Option<String> {
        Some(match () {
            () if SessionId::parse(&self.name).is_none() || self.name.len() > MAX_NAME => format!(
                "needs another name: up to {MAX_NAME} letters, digits, '.', '_' or '-', starting with a letter or digit"
            ),
            () if self.ssh.is_some() && !self.command.is_empty() => {
                "has both `ssh` and `command`; keep one".into()
            }
            () if self.ssh_words().is_none() => {
                "has no destination at the end of `ssh`; put any options first".into()
            }
            () => return None,
        })
    }

    pub fn is_named(&self, typed: &str) -> bool {
        self.name.eq_ignore_ascii_case(typed.trim())
    }
}

/// Drops the entries that cannot be used, and says why.
pub(super) fn check(machines: &mut Vec<Machine>) -> Vec<String> {
    let (mut mistakes, mut names) = (Vec::new(), BTreeSet::new());
    machines.retain(|machine| {
        let mistake = match machine.mistake() {
            Some(mistake) => mistake,
            None if !names.insert(machine.name.to_lowercase()) => "is given twice; keep one".into(),
            None if names.len() > MAX_MACHINES => format!("is past the limit of {MAX_MACHINES}; remove one"),
            None => return true,
        };
        mistakes.push(format!("config.toml: the machine '{}' {mistake}", machine.name));
        false
    });
    mistakes
}
