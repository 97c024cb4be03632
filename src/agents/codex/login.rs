//! Who is logged in to a Codex folder. `auth.json` also holds the tokens, which are skipped unparsed.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::NAME;
use crate::agents::login::{self, LoginFile};
use crate::session::{Board, Millis};

#[derive(Deserialize)]
struct Auth {
    tokens: Option<Subscription>,
    #[serde(rename = "OPENAI_API_KEY")]
    api_key: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Subscription {
    account_id: Option<String>,
}

impl LoginFile for Auth {
    const AGENT: &str = NAME;

    fn who(self) -> Option<String> {
        match self.tokens {
            Some(subscription) => subscription.account_id,
            None => self.api_key.map(|_| "an API key".into()),
        }
    }
}

pub fn notice(board: &mut Board, now: Millis) {
    for dir in board.accounts.get(NAME).into_iter().flat_map(|dirs| dirs.keys()) {
        login::notice::<Auth>(&mut board.limits, dir, &dir.join("auth.json"), now);
    }
}
