//! Posts an alert to an ntfy topic or a webhook.

use std::fmt::Write;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::markup;
use super::route::Route;
use crate::config::alerts::{Push, PushFormat};
use crate::session::{Millis, text};
use crate::system::{Document, clock};
use crate::tools::net::{self, Failure, Http, Request};
use crate::view::alert::AlertKind;
use crate::watcher::alerts::Notice;

const TIMEOUT_SECONDS: u64 = 10;
/// ntfy turns a message of more than 4,096 bytes into an attachment.
const MAX_BODY_CHARS: usize = 1000;
/// A flag of Discord's.
const SUPPRESS_EMBEDS: u32 = 4;

/// How the latest push went, for `doctor`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastPush {
    pub at: Option<Millis>,
    pub failure: Option<String>,
}

impl Document for LastPush {
    const FILE: &str = "push.json";
    const VERSION: u32 = 1;
}

/// Its words never quote the address, which is the topic's password.
#[derive(Debug)]
pub struct Refusal {
    cause: String,
    /// The seconds that the server asks for, or 0; `None` if trying again cannot help.
    pub retry_after: Option<u32>,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Refusal {}

/// One attempt. The error is a [`Refusal`].
pub fn send(notice: &Notice, route: &Route) -> Result<String> {
    let push = &route.config.push;
    let posted = post(request(notice, push), is_ntfy(push) || is_gotify(push));
    let failure = posted.as_ref().err().map(Refusal::to_string);
    _ = LastPush { at: Some(clock::now()), failure }.save(&route.home);
    posted?;
    Ok(if is_ntfy(push) { "ntfy" } else { "webhook" }.into())
}

fn post(http: Http, answers_in_json: bool) -> Result<(), Refusal> {
    let (cause, retry_after) = match net::ask(&Request::Http(http), Duration::from_secs(TIMEOUT_SECONDS + 5))
    {
        Ok(Ok(response)) if (200..300).contains(&response.status) => {
            match refusal_in(&response.body, answers_in_json) {
                Some(cause) => (format!("the server answered {}, but {cause}", response.status_text), None),
                None => return Ok(()),
            }
        }
        Ok(Ok(response)) => (
            format!("the server answered {}", response.status_text),
            matches!(response.status, 408 | 429 | 500..).then_some(response.retry_after),
        ),
        Ok(Err(Failure::Other(cause))) => (format!("the server {cause}"), Some(0)),
        Ok(Err(_)) => ("[alerts.push] url must be an https address, or http on this machine".into(), None),
        Err(error) => (format!("{error:#}"), Some(0)),
    };
    Err(Refusal { cause, retry_after })
}

/// Some services refuse with status 200. Their words are left out, since they could quote the address.
fn refusal_in(body: &str, answers_in_json: bool) -> Option<String> {
    let Ok(answer) = serde_json::from_str::<Value>(body) else {
        return (answers_in_json && body.trim_start().starts_with('<'))
            .then(|| "with a web page; check the address".into());
    };
    let number = |name| answer[name].as_i64().or_else(|| answer[name].as_str()?.parse().ok());
    let codes = ["code", "errcode", "error_code", "errorCode", "StatusCode"].into_iter().filter_map(number);
    if let Some(code) = codes.into_iter().find(|code| *code != 0 && !(200..300).contains(code)) {
        return Some(format!("refused the message with code {code}"));
    }
    let is_set = |value: &Value| {
        ![json!(null), json!(false), json!(0), json!(""), json!([]), json!({})].contains(value)
    };
    let is_refused = ["ok", "success"].iter().any(|name| answer[name] == false)
        || ["error", "errors"].iter().any(|name| is_set(&answer[name]))
        || answer["status"] == "error";
    is_refused.then(|| "refused the message".into())
}

fn is_gotify(push: &Push) -> bool {
    push.url.split_once("/message?").is_some_and(|(_, query)| query.contains("token="))
}

/// An ntfy topic is always the whole of its address's path.
fn is_ntfy(push: &Push) -> bool {
    let address = push.url.trim().split(['?', '#']).next().unwrap_or_default();
    match push.format {
        PushFormat::Auto => !is_gotify(push) && address.trim_end_matches('/').matches('/').count() == 3,
        format => format == PushFormat::Ntfy,
    }
}

/// Not from the alert template, which can hold anything.
fn label_and_state(Notice { alert, session, .. }: &Notice) -> String {
    let state = match alert.kind {
        AlertKind::Permission => "needs permission",
        AlertKind::Question => "has a question",
        AlertKind::Error if session.as_ref().is_some_and(|row| row.died) => "died",
        AlertKind::Error => "has an error",
        AlertKind::Done => "is done",
        AlertKind::Limit => "is near or at a plan limit",
        AlertKind::Available => "is available again",
    };
    let label = session.as_ref().map(|row| &row.label).or(alert.limit.as_ref().map(|limit| &limit.agent));
    format!("{} {state}", label.filter(|label| !label.is_empty()).map_or("burgee", String::as_str))
}

fn request(notice: &Notice, push: &Push) -> Http {
    let (title, body) = match push.private {
        true => (label_and_state(notice), String::new()),
        false => (notice.title.clone(), text::cut(notice.body.clone(), MAX_BODY_CHARS)),
    };
    let kind = notice.alert.kind;
    let is_urgent = matches!(kind, AlertKind::Permission | AlertKind::Question | AlertKind::Error);
    let (headers, body) = if is_ntfy(push) {
        let (title, message) = if body.is_empty() { ("burgee".into(), title) } else { (title, body) };
        let headers = vec![
            ("Content-Type", "text/plain; charset=utf-8".into()),
            ("Title", header_text(&title)),
            ("Priority", if is_urgent { "high" } else { "default" }.into()),
        ];
        (headers, message)
    } else {
        let whole = format!("{title}\n{body}").trim_end().to_owned();
        // Slack reads `text` and Discord `content`. Neither may find markup or a mention in it, or fetch a link.
        let mut document = json!({
            "kind": kind, "reminder": notice.alert.reminder, "at": notice.at,
            "label": notice.session.as_ref().map(|row| &row.label),
            "state": notice.session.as_ref().map(|row| row.state),
            "title": title, "message": if body.is_empty() { &title } else { &body },
            "text": markup::slack(&whole), "mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
            "content": markup::discord(&whole), "allowed_mentions": {"parse": []}, "flags": SUPPRESS_EMBEDS,
        });
        if is_gotify(push) {
            // Its app is silent below 4, and comes to the front from 8.
            document["priority"] = json!(if is_urgent { 8 } else { 5 });
        }
        (vec![("Content-Type", "application/json".into())], document.to_string())
    };
    Http {
        url: push.url.trim().into(),
        headers: headers.into_iter().map(|(name, value)| (name.into(), value)).collect(),
        body: Some(body),
        timeout_seconds: TIMEOUT_SECONDS,
    }
}

/// RFC 2047, which ntfy decodes, for whatever a header cannot carry as it is.
fn header_text(text: &str) -> String {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !text.contains("=?") {
        return text.into();
    }
    let mut encoded = String::new();
    text.bytes().for_each(|byte| _ = write!(encoded, "={byte:02X}"));
    format!("=?UTF-8?Q?{encoded}?=")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_of_one_word_is_a_topic() {
        let is_topic =
            |path: &str| is_ntfy(&Push { url: format!("https://push.invalid{path}"), ..Push::default() });
        assert!(["/mine", "/mine/", "/mine?auth=a/b"].into_iter().all(is_topic));
        assert!(!["", "/", "/api/webhooks/1/x"].into_iter().any(is_topic));
    }

    #[test]
    fn a_refusal_is_found_in_any_services_answer() {
        let refusals =
            [r#"{"errcode": "310000"}"#, r#"{"ok": false}"#, r#"{"errors": ["no"]}"#, "<!DOCTYPE html>"];
        assert!(refusals.iter().all(|body| refusal_in(body, true).is_some()));
        let acceptances =
            ["", "ok", "1", "[]", r#"{"code": 0, "error": null}"#, r#"{"code": 200}"#, r#"{"id": 7}"#];
        assert!(acceptances.iter().all(|body| refusal_in(body, true).is_none()));
    }

    #[test]
    fn a_title_is_encoded_only_if_it_must_be() {
        assert_eq!(
            ["shop is done", "é", "=?"].map(header_text),
            ["shop is done", "=?UTF-8?Q?=C3=A9?=", "=?UTF-8?Q?=3D=3F?="]
        );
    }
}
