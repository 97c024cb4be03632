//! `burgee config`.

use std::io::{IsTerminal, Write};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};

use crate::agents;
use crate::cli::{help, print, privacy};
use crate::config::theme::Themes;
use crate::config::{self, Config, schema};
use crate::render::theme::Theme;
use crate::system::{Home, atomic};

const SCHEMA_FILE: &str = "config.schema.json";

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the settings in force, or one of them (the default)
    #[command(visible_alias = "get")]
    Show { key: Option<String> },
    /// Change one setting, keeping the file's comments
    Set {
        /// Such as theme or widget.private
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Return one setting to its default
    Unset { key: String },
    /// Open config.toml in your editor, then check it
    Edit,
    /// Print where config.toml is
    Path,
    /// Print config.toml's JSON Schema
    Schema,
}

pub fn run(home: &Home, args: Args) -> Result<ExitCode> {
    match args.action.unwrap_or(Action::Show { key: None }) {
        Action::Show { key } => {
            print(shown(home, &Config::load(home).0, key.as_deref())?)?;
            return Ok(report(home));
        }
        Action::Set { key, value } => {
            if schema::same_name("theme", &key) {
                Theme::ensure_exist(home, &Themes::One(value.clone()))?;
            }
            config::set(home, &key, value)?;
            privacy::apply(home)?;
        }
        Action::Unset { key } => config::unset(home, &key)?,
        Action::Edit => {
            config::restore(home)?;
            edit(home)?;
            config::accept(home)?;
            return Ok(report(home));
        }
        Action::Path => print(format_args!("{}\n", home.config_file().display()))?,
        Action::Schema => print(schema_text())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn schema_text() -> String {
    format!("{:#}\n", schema::of::<Config>())
}

fn shown(home: &Home, config: &Config, key: Option<&str>) -> Result<String> {
    Ok(match key.map(|key| config::get(config, key)).transpose()? {
        None if help::uses_dispatcher(home) => toml::to_string(config)?,
        None => without_dispatcher(config)?,
        Some(None) => String::new(),
        Some(Some(toml::Value::Table(table))) => table.to_string(),
        Some(Some(toml::Value::String(text))) => text + "\n",
        Some(Some(value)) => format!("{value}\n"),
    })
}

/// Its settings stay if the user has changed them.
fn without_dispatcher(config: &Config) -> Result<String> {
    let (name, mut listing) = (agents::dispatcher().0.name(), toml::to_string(config)?);
    for unchanged in [format!("\n[{name}]\n\n"), format!("\n{name} = true\n")] {
        listing = listing.replacen(&unchanged, "\n", 1);
    }
    Ok(listing)
}

fn report(home: &Home) -> ExitCode {
    let problems = Config::load(home).1;
    problems.iter().for_each(|problem| _ = writeln!(std::io::stderr(), "burgee: {}", problem.message));
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn edit(home: &Home) -> Result<()> {
    let path = home.config_file();
    // Editors with a TOML language server complete and check keys from this.
    _ = atomic::replace(&home.config.join(SCHEMA_FILE), schema_text().as_bytes());
    if path.symlink_metadata().is_err() {
        let heading =
            format!("#:schema ./{SCHEMA_FILE}\n# Every key is optional. `burgee config` shows them all.\n\n");
        atomic::replace(&path, heading.as_bytes())?;
    }
    let chosen = ["VISUAL", "EDITOR"].iter().filter_map(|name| shlex::split(&std::env::var(name).ok()?));
    let usual: &[&str] = match std::io::stdin().is_terminal() {
        // A click in the menu has no terminal.
        false if cfg!(target_os = "macos") => &["/usr/bin/open", "-t"],
        false if crate::tools::tray::ran_us() => &["xdg-open"],
        _ => &["vi"],
    };
    let editor = chosen.into_iter().find(|words| !words.is_empty() && usual != ["xdg-open"]);
    let editor = editor.unwrap_or_else(|| usual.iter().map(ToString::to_string).collect());
    let status = Command::new(&editor[0]).args(&editor[1..]).arg(&path).status();
    let status = status.with_context(|| format!("cannot start {}; set EDITOR to your editor", editor[0]))?;
    ensure!(status.success(), "{} failed ({status})", editor[0]);
    Ok(())
}
