//! `burgee allow`, `deny`, `answer` and `reply`. Text that is left out is asked for, since a click carries none.

use std::fmt::Write;

use anyhow::{Result, anyhow};

use super::print;
use crate::actions::answers;
use crate::actions::dialog;
use crate::engine::client;
use crate::session::{Question, Verdict, check_text};
use crate::system::Home;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let a waiting tool call run, or approve a plan
    Allow {
        /// The request's id, from `burgee show`
        request: String,
        /// Also grant what `burgee show` names, for the rest of the session
        #[arg(long)]
        always: bool,
    },
    /// Refuse a waiting tool call, or send a plan back
    Deny {
        /// The request's id, from `burgee show`
        request: String,
        /// Tell the agent why; asked for if the text is left out
        #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
        message: Option<Option<String>>,
    },
    /// Answer a waiting question
    Answer {
        /// The request's id, from `burgee show`
        request: String,
        /// One for each question: an option's number, `1,3` for several, or free text. Asked for if left out
        #[arg(value_name = "CHOICE")]
        choices: Vec<String>,
    },
    /// Send a follow-up prompt to a session at rest
    ///
    /// Some agents take it as a message from a peer, not as your own prompt; `burgee show` says so.
    Reply {
        /// A session's name or id
        session: String,
        /// Asked for if left out
        text: Vec<String>,
    },
}

pub fn run(home: &Home, command: Command) -> Result<()> {
    act(home, command)?.map_or(Ok(()), |outcome| print(outcome + "\n"))
}

/// Says what was done; `None` if the user cancels.
pub fn act(home: &Home, command: Command) -> Result<Option<String>> {
    let give = |verb: &str, request: &str, verdict| {
        anyhow::Ok(format!("{verb}: {}", answers::answer(&client::refresh(home), request, verdict)?))
    };
    match command {
        Command::Allow { request, always } => {
            give("Allowed", &request, if always { Verdict::Always } else { Verdict::Allow }).map(Some)
        }
        Command::Deny { request, message: None } => give("Denied", &request, Verdict::Deny).map(Some),
        Command::Deny { request, message: Some(given) } => {
            answers::find(&client::refresh(home), &request)?;
            with_text(home, given, "Deny it, and tell the agent:", |reason| {
                give("Denied", &request, Verdict::DenyWith(reason.into()))
            })
        }
        Command::Answer { request, mut choices } => {
            if choices.is_empty() {
                let questions = answers::find(&client::refresh(home), &request)?.0.questions;
                for (question, number) in questions.iter().zip(1..) {
                    let checked = |typed: &str| {
                        question.chosen(typed).map(|_| typed.into()).map_err(anyhow::Error::msg)
                    };
                    let Some(choice) =
                        with_text(home, None, &prompt(question, number, questions.len()), checked)?
                    else {
                        return Ok(None);
                    };
                    choices.push(choice);
                }
            }
            give("Answered", &request, Verdict::Answer(choices)).map(Some)
        }
        Command::Reply { session, text } => {
            let snapshot = client::refresh(home);
            let (row, given) = (snapshot.row(&session)?, (!text.is_empty()).then(|| text.join(" ")));
            given.as_ref().map_or_else(|| answers::ensure_can_reply(&snapshot, &row), |_| Ok(()))?;
            let caveat = row.reply_caveat.as_ref().map(|caveat| format!(" ({caveat})")).unwrap_or_default();
            let said = row.reply_end.as_ref().map(|end| format!("{end}\n")).unwrap_or_default();
            with_text(home, given, &format!("Reply to {}{caveat}\n{said}Your reply:", row.label), |text| {
                let snapshot = client::refresh(home);
                answers::reply(&snapshot, &snapshot.row(&row.r#ref)?, text)?;
                Ok(format!("Sent to {}{caveat}", row.label))
            })
        }
    }
}

fn prompt(question: &Question, number: usize, count: usize) -> String {
    let mut prompt = format!("Question {number} of {count}\n{}\n", question.text);
    for (option, number) in question.options.iter().zip(1..) {
        let meaning = option.description.as_ref().map(|meaning| format!(": {meaning}")).unwrap_or_default();
        _ = writeln!(prompt, "  {number}. {}{meaning}", option.label);
    }
    prompt
        + match (question.options.len(), question.multiple) {
            (0, _) => "Your answer:",
            (_, true) => "Numbers such as 1,2, or your own words:",
            (_, false) => "A number, or your own words:",
        }
}

/// Text that could not be sent is never lost: a failure prints it, or asks again with it filled in.
fn with_text(
    home: &Home,
    given: Option<String>,
    question: &str,
    send: impl Fn(&str) -> Result<String>,
) -> Result<Option<String>> {
    let send = |text: &str| {
        check_text(text).map_err(anyhow::Error::msg)?;
        send(text).map_err(|error| anyhow!("{error:#}. You wrote:\n{text}"))
    };
    if let Some(text) = given {
        return send(&text.replace("\r\n", "\n")).map(Some);
    }
    let (mut asking, mut failed) = (question.to_owned(), String::new());
    while let Some(text) =
        dialog::given_or_asked(home, None, &asking, &failed)?.filter(|it| !it.trim().is_empty())
    {
        match send(&text) {
            Err(error) if text != failed => {
                (asking, failed) = (format!("Not sent: {error:#}\n\n{question}"), text)
            }
            outcome => return outcome.map(Some),
        }
    }
    Ok(None)
}
