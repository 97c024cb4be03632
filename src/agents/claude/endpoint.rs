//! Anthropic's usage endpoint. Nothing that it says is shown or stored as text: it could quote the token.

use std::time::Duration;

use serde_json::Value;

use super::limits;
use super::token::{self, CANNOT_READ_USAGE};
use crate::agents::endpoint::{Endpoint, FetchFailure, Figures, Login, Token, Unavailable};
use crate::session::limits::Money;
use crate::session::{Millis, text};
use crate::system::clock;
use crate::tools::net::{self, Failure, Http, Request, Response};

const URL: &str = "https://api.anthropic.com/api/oauth/usage";
/// What `burgee-net` may take besides the request itself.
const STARTS_WITHIN: Duration = Duration::from_secs(10);

pub struct Anthropic;

fn url() -> String {
    let chosen = std::env::var_os("BURGEE_USAGE_URL").filter(|url| !url.is_empty());
    chosen.map_or(URL.into(), |url| url.to_string_lossy().into_owned())
}

impl Endpoint for Anthropic {
    fn check(&self) -> Result<(), Unavailable> {
        match net::ask(&Request::CheckUrl(url()), STARTS_WITHIN) {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(_)) => Err(Unavailable::because(
                "BURGEE_USAGE_URL must be https, or http on loopback; correct it or unset it",
            )),
            Err(error) => Err(Unavailable::because(format!("{error:#}"))),
        }
    }

    fn token(&self, login: &Login) -> Result<Token, Unavailable> {
        token::read(login)
    }

    fn fetch(&self, token: &Token, timeout: Duration) -> Result<Figures, FetchFailure> {
        let headers = [
            ("authorization", format!("Bearer {}", token.secret())),
            ("anthropic-beta", "oauth-2025-04-20".into()),
            ("accept", "application/json".into()),
        ];
        let headers = headers.map(|(name, value)| (name.into(), value)).into();
        let request = Http { url: url(), headers, body: None, timeout_seconds: timeout.as_secs() };
        let body = match net::ask(&Request::Http(request), timeout + STARTS_WITHIN) {
            Ok(Ok(response)) => accept(response)?,
            Ok(Err(Failure::Other(cause))) => return Err(passing(cause, 0)),
            Ok(Err(_)) => return Err(passing("has an unsafe address", 0)),
            Err(error) => return Err(passing(format_args!("cannot be asked ({error:#})"), 0)),
        };
        Ok(Figures { windows: limits::of_endpoint(&body), extra: extra(&body, clock::now()) })
    }
}

fn passing(what: impl std::fmt::Display, retry_after: u32) -> FetchFailure {
    FetchFailure::Passing { reason: format!("the usage endpoint {what}; trying again later"), retry_after }
}

/// The JSON object of a successful answer.
fn accept(Response { status, status_text, retry_after, body }: Response) -> Result<Value, FetchFailure> {
    Err(match status {
        200 => match serde_json::from_str::<Value>(&body) {
            Ok(body) if body.is_object() && body["error"].is_null() => return Ok(body),
            _ => passing("sent something other than usage in JSON", 0),
        },
        401 => FetchFailure::Rejected(
            "the usage endpoint turned the token down (401); waiting for Claude Code to renew it, or use /login",
        ),
        403 if body.contains("user:profile") => FetchFailure::Rejected(CANNOT_READ_USAGE),
        403 => {
            FetchFailure::Rejected("the usage endpoint forbids this login (403); use /login in Claude Code")
        }
        429 => passing("is limiting requests (429), which is not your plan's limit", retry_after),
        _ => passing(format_args!("answered {status_text}"), retry_after),
    })
}

/// Paid usage beyond the plan. Amounts come in minor units: bare, or with their own exponent.
fn extra(body: &Value, read_at: Millis) -> Option<Money> {
    let amount = |value: &Value| {
        let minor = value.as_f64().or(value["amount_minor"].as_f64()).filter(|minor| *minor >= 0.0)?;
        Some(minor / 10f64.powi(value["exponent"].as_u64().unwrap_or(2).min(9) as i32))
    };
    let shapes = [
        ("extra_usage", "is_enabled", "used_credits", "monthly_limit"),
        ("spend", "enabled", "used", "limit"),
    ];
    shapes.into_iter().find_map(|(key, enabled, spent, limit)| {
        let extra = Some(&body[key]).filter(|extra| extra[enabled] != false)?;
        let currency = extra["currency"].as_str().or(extra[spent]["currency"].as_str());
        Some(Money {
            spent: amount(&extra[spent])?,
            limit: amount(&extra[limit]),
            currency: currency
                .and_then(|code| text::sanitize(code, 8))
                .map_or("USD".into(), |it| it.to_uppercase()),
            estimated: false,
            read_at,
        })
    })
}
