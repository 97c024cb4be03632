//! What the user can say to a session from outside its terminal.

use std::collections::BTreeSet;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

/// Well within what an agent's hook reports back whole, which is how a reply is confirmed.
const MAX_TEXT_BYTES: usize = 16 << 10;

/// A dialog that can be answered from outside the terminal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// What to pass to `burgee allow`, `deny` or `answer`. Random, and good for one answer.
    pub id: String,
    /// Whether `burgee allow` will accept it: only when `input` is the whole of what would run.
    pub can_allow: bool,
    /// The tool's whole input, in lines of at most 160 cells; empty when it cannot be shown in full.
    pub input: Vec<String>,
    /// Why it cannot be allowed, when `can_allow` is false.
    pub objection: Option<String>,
    /// All that `burgee allow --always` would grant for the rest of the session; null if that is not offered.
    pub always: Option<String>,
    /// What `burgee answer` answers; empty unless it is a question.
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Question {
    /// What is asked.
    pub text: String,
    /// Whether it takes several options.
    pub multiple: bool,
    /// Its options, numbered from 1.
    pub options: Vec<Choice>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Choice {
    /// The option's name.
    pub label: String,
    /// What it means.
    pub description: Option<String>,
}

/// How an agent takes the answer to one dialog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub route: Route,
    /// A file that an approval applies to, with the digest of the text that was shown for it.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<(PathBuf, u64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    /// A hook waits, and what it prints decides.
    #[default]
    Hook,
    /// A hook waits, a plugin passes on what it prints, and the agent reports that the dialog has closed.
    Plugin,
    /// Nothing waits: the answer goes to the session's [`Inbox`].
    Server,
}

/// The socket at which a process takes messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inbox {
    pub socket: PathBuf,
    pub pid: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allow,
    Always,
    Deny,
    DenyWith(String),
    /// What was typed for each question.
    Answer(Vec<String>),
}

impl Verdict {
    pub fn approves(&self) -> bool {
        matches!(self, Self::Allow | Self::Always)
    }

    /// A model gets a refusal as a tool's error, so it is told whose words these are.
    pub fn refusal(&self) -> String {
        match self {
            Self::DenyWith(reason) => format!("The user denied this tool call, and said: {reason}"),
            _ => "The user denied this tool call.".into(),
        }
    }
}

impl Request {
    /// Fails with the reason unless this is an answer that it takes.
    pub fn check(&self, verdict: &Verdict) -> Result<(), String> {
        let (id, count) = (&self.id, self.questions.len());
        match verdict {
            Verdict::Answer(_) if count == 0 => Err(format!(
                "that is no question; `burgee allow {id:.8}` or `burgee deny {id:.8}` answers it"
            )),
            Verdict::Answer(typed) if typed.len() != count => Err(format!(
                "give one argument for each question: {count}, not {}; quote free text",
                typed.len()
            )),
            Verdict::Answer(typed) => self
                .questions
                .iter()
                .zip(typed)
                .try_for_each(|(question, typed)| question.chosen(typed).map(drop)),
            _ if count > 0 => Err(format!("that is a question; `burgee answer {id:.8}` answers it")),
            Verdict::Allow | Verdict::Always if !self.can_allow => Err(format!(
                "cannot allow it from here: {}. Answer in its terminal",
                self.objection.as_deref().unwrap_or_default()
            )),
            Verdict::Always if self.always.is_none() => {
                Err("its agent offers no rule for this that can be shown exactly; leave out --always".into())
            }
            Verdict::DenyWith(reason) => check_text(reason),
            Verdict::Allow | Verdict::Always | Verdict::Deny => Ok(()),
        }
    }
}

impl Question {
    /// The indexes of the options that `typed` names by number or label; none if it is free text.
    pub fn chosen(&self, typed: &str) -> Result<BTreeSet<usize>, String> {
        check_text(typed)?;
        let (typed, count) = (typed.trim(), self.options.len());
        let numbers: Option<BTreeSet<usize>> =
            typed.split(',').map(|part| part.trim().parse().ok()).collect();
        match numbers.filter(|_| count > 0) {
            None => Ok(self.options.iter().position(|option| option.label == typed).into_iter().collect()),
            Some(numbers) if numbers.iter().any(|number| !(1..=count).contains(number)) => Err(format!(
                "'{}' has options 1 to {count}; to send a number as text, end it with a full stop",
                self.text
            )),
            Some(numbers) if numbers.len() > 1 && !self.multiple => {
                Err(format!("'{}' takes one option", self.text))
            }
            Some(numbers) => Ok(numbers.into_iter().map(|number| number - 1).collect()),
        }
    }
}

/// For words that go to an agent.
pub fn check_text(text: &str) -> Result<(), String> {
    match text.chars().find(|c| c.is_control() && !matches!(c, '\n' | '\t')) {
        _ if text.trim().is_empty() => Err("the text is empty".into()),
        _ if text.len() > MAX_TEXT_BYTES => {
            Err(format!("the text is over {} KiB; shorten it", MAX_TEXT_BYTES >> 10))
        }
        Some(c) => Err(format!("the text holds the control character U+{:04X}; remove it", u32::from(c))),
        None => Ok(()),
    }
}
