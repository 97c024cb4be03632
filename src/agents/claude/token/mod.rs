//! Claude Code's access token for one account. It is only ever read: refreshing it from outside would log
//! Claude Code out.

mod keychain;
mod secret;

use std::path::Path;
use std::time::Duration;

pub(super) use secret::CANNOT_READ_USAGE;
use secret::{Found, from_json, from_secret};

use super::PROGRAM;
use crate::agents::accounts::Account;
use crate::agents::endpoint::{Login, Token, Unavailable};
use crate::config::usage::{TokenSource, TokenStore};
use crate::system::{Home, IS_MACOS, file};
use crate::tools::program;

/// Stands in for the config folder as the place of the login. Empty, it means the default place.
pub(super) const STORE_VARIABLE: &str = "CLAUDE_SECURESTORAGE_CONFIG_DIR";
const MAX_FILE_BYTES: u64 = 1 << 20;

pub(super) fn read(login: &Login) -> Result<Token, Unavailable> {
    let &Login { home, config, account, is_only_account, .. } = login;
    let timeout = config.usage.timeout();
    let no_login = |place: String| Unavailable::because(format!("no subscription login in {place}"));
    // The login keychain is in this folder, so a scratch home never leads to the user's own.
    let has_keychain = home.user.join("Library/Keychains").is_dir();
    match &config.usage.token_source {
        // A line that cannot be read leaves its key at the default, and it may have been this one.
        TokenSource::Store(TokenStore::Auto) if config.has_mistakes => {
            Err(Unavailable::because("no token is read while config.toml has a mistake; mend it"))
        }
        TokenSource::Store(TokenStore::Keyring) if IS_MACOS && !has_keychain => {
            Err(Unavailable::because("this home has no keychain; set token_source = \"file\""))
        }
        TokenSource::Store(TokenStore::Keyring) => {
            let item = keychain::Item::of(&holder(login)?);
            item.through_keyring(timeout)?.ok_or_else(|| no_login(format!("the keyring's {item}")))
        }
        TokenSource::Store(store) => {
            let account = &holder(login)?;
            let silent = IS_MACOS && has_keychain && *store == TokenStore::Auto;
            let found = from_claude_code(account, silent.then_some(keychain::SECURITY.as_ref()), timeout)?;
            found.ok_or_else(|| no_login(format!("{}; use /login in Claude Code", account.dir.display())))
        }
        TokenSource::Command(words) => {
            let names_account = words.iter().any(|word| word.contains("{account}") || word.contains("{dir}"));
            if !names_account && !is_only_account && account.dir != home.user.join(".claude") {
                let reason = "token_source would give another account's token; put {account} or {dir} in it";
                return Err(Unavailable::because(reason));
            }
            let found = from_command(home, account, words, timeout)?;
            found.ok_or_else(|| Unavailable::refusal("the token_source command printed no token"))
        }
    }
}

/// The account as Claude Code's store sees it.
fn holder(&Login { home, account, login_dir, .. }: &Login) -> Result<Account, Unavailable> {
    let default = home.user.join(PROGRAM.config_dir);
    // This process's variable is for the account that a `claude` started beside it would use.
    let own_dir = PROGRAM.config_dir_variable.and_then(std::env::var_os).map_or(default.clone(), Into::into);
    let own = || std::env::var(STORE_VARIABLE).ok().filter(|_| own_dir == account.dir);
    let (dir, variable) = match login_dir.map(String::from).or_else(own) {
        None => return Ok(account.clone()),
        Some(spelled) if spelled.is_empty() => (default, None),
        Some(spelled) if Path::new(&spelled).is_absolute() => (spelled.clone().into(), Some(spelled)),
        Some(_) => {
            return Err(Unavailable::because(format!(
                "{STORE_VARIABLE} is not a full path; start it with /"
            )));
        }
    };
    Ok(Account { dir, variable, ..account.clone() })
}

/// Looks where Claude Code does: in the keychain, if there is one, and then in its file.
fn from_claude_code(account: &Account, security: Option<&Path>, timeout: Duration) -> Found {
    if let Some(security) = security
        && let Some(token) = keychain::Item::of(account).through_security(security, timeout)?
    {
        return Ok(Some(token));
    }
    let text = file::read_text(&account.dir.join(".credentials.json"), MAX_FILE_BYTES);
    let text = text.map_err(|error| Unavailable::because(format!("{error:#}")))?;
    text.map_or(Ok(None), |text| from_json(text.as_bytes()))
}

fn from_command(home: &Home, account: &Account, words: &[String], timeout: Duration) -> Found {
    let dir = account.dir.to_string_lossy();
    let fill = |word: &String| word.replace("{account}", &account.label).replace("{dir}", &dir);
    let mut words = words.iter().map(|word| home.expand(fill(word).as_ref()));
    let name = words.next().ok_or_else(|| Unavailable::because("token_source is empty; name a command"))?;
    let printed = program::command(home, &name.to_string_lossy())
        .and_then(|mut command| program::output(command.args(words), timeout));
    from_secret(printed.map_err(|error| Unavailable::refusal(format!("{error:#}")))?.as_bytes())
}

#[cfg(test)]
mod tests;
