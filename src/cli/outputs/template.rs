//! `burgee template`.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::render::{self, last_input, look, some_status_line, template_name};
use crate::agents;
use crate::cli::{CLEAR_SCREEN, print};
use crate::config::outputs::Host;
use crate::config::{Config, suggest};
use crate::render::library::{SHIPPED, Template};
use crate::render::reference::{self, Entry};
use crate::render::theme::{self, Theme};
use crate::render::{Renderer, cells, check, preview};
use crate::system::{Home, atomic};
use crate::view::sample::Sample;

const REDRAW_EVERY: Duration = Duration::from_millis(250);

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the templates, their partials and the themes
    List,
    /// Preview the shipped looks beside what you have now
    Looks {
        /// Use made-up sessions in place of yours
        #[arg(long, ignore_case = true)]
        sample: Option<Sample>,
    },
    /// Use one of the looks
    Apply {
        /// A name from `burgee template looks`
        look: String,
        /// Go back to the shipped template
        #[arg(long)]
        undo: bool,
        /// Replace a template of your own
        #[arg(long)]
        force: bool,
    },
    /// Copy a shipped template or theme to your config folder, where it takes the shipped one's place
    Eject {
        /// A name from `burgee template list`, such as tmux, swiftbar/row or themes/default
        name: String,
        /// Replace your own copy
        #[arg(long)]
        force: bool,
    },
    /// List the variables and helpers, with their meanings and present values
    Vars {
        /// Only those whose name holds this
        word: Option<String>,
        /// Use a made-up fleet in place of your sessions
        #[arg(long, ignore_case = true)]
        sample: Option<Sample>,
        /// Print the reference page
        #[arg(long)]
        markdown: bool,
    },
    /// Look for mistakes in your templates and theme
    Check {
        /// Only this template, or a file from anywhere
        #[arg(value_name = "NAME|FILE")]
        only: Option<String>,
    },
    /// Draw an output in the terminal: the menu as a tree, tmux's styles as colours; the card, in a browser
    Preview {
        #[command(flatten)]
        output: render::Args,
        /// Draw it again whenever it changes
        #[arg(long, short)]
        watch: bool,
    },
}

pub fn run(home: &Home, command: Command) -> Result<ExitCode> {
    match command {
        Command::List => print(list(home))?,
        Command::Looks { sample } => print(super::looks::preview(home, sample)?)?,
        Command::Apply { look, undo, force } => print(super::looks::apply(home, &look, force, undo)?)?,
        Command::Eject { name, force } => print(format_args!("{}\n", eject(home, &name, force)?.display()))?,
        Command::Vars { word, sample, markdown } => print(vars(home, word.as_deref(), sample, markdown))?,
        Command::Check { only } => return check(home, only.as_deref()),
        Command::Preview { output, watch } => draw(home, &output, watch)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn list(home: &Home) -> String {
    let config = Config::load(home).0;
    let renderer = Renderer::new(home, &config);
    let library = renderer.library();
    let mut names: Vec<_> = library.names().collect();
    names.sort_by_key(|name| name.replace('/', " "));
    let template = |name: &str| {
        let source = library.find(name).map(Template::source).and_then(Result::ok).unwrap_or_default();
        let comment = source.strip_prefix("{{!").and_then(|rest| rest.split("}}").next()).unwrap_or_default();
        let indent = if name.contains('/') { "  " } else { "" };
        (format!("{indent}{name}"), library.user(name).is_some(), first_sentence(comment.trim_matches('-')))
    };
    let (own, in_use) = (Theme::users(home), Theme::load(home, &config.theme).0);
    let theme = |name: &String| {
        let about = first_sentence(theme::shipped(name).unwrap_or_default().trim_start_matches('#'));
        let about = if config.theme.names().contains(name) { format!("In use. {about}") } else { about };
        (format!("themes/{name}"), own.contains_key(name), about)
    };
    let rows: Vec<_> = names.into_iter().map(template).chain(in_use.choices.iter().map(theme)).collect();
    let widest = rows.iter().map(|row| cells::width(&row.0)).max().unwrap_or(0);
    let line = |(name, yours, about): &(String, bool, String)| {
        let line = format!(
            "{name}{}  {:7}  {about}",
            cells::padding(name, widest),
            if *yours { "yours" } else { "shipped" }
        );
        cells::cut(line.trim_end(), renderer.screen.columns.unwrap_or(usize::MAX), "…") + "\n"
    };
    rows.iter().map(line).collect()
}

fn first_sentence(comment: &str) -> String {
    let line = comment.lines().next().unwrap_or_default().trim();
    line.split_inclusive(". ").next().unwrap_or_default().trim_end().into()
}

fn eject(home: &Home, typed: &str, force: bool) -> Result<PathBuf> {
    let name = template_name(typed);
    let theme_name = name.trim_start_matches("themes/").trim_end_matches(".toml");
    let template = SHIPPED.iter().find(|shipped| shipped.name == name);
    let found = template.map(|shipped| (home.templates().join(format!("{name}.hbs")), shipped.source));
    let as_theme =
        || Some((home.config.join(format!("themes/{theme_name}.toml")), theme::shipped(theme_name)?));
    let (path, source) = found.or_else(as_theme).with_context(|| {
        let known =
            SHIPPED.iter().map(|shipped| shipped.name).chain(theme::SHIPPED.iter().map(|theme| theme.0));
        suggest::unknown("template", theme_name, known)
    })?;
    ensure!(
        force || path.symlink_metadata().is_err(),
        "you have {} already; edit it, or replace it with --force",
        path.display()
    );
    atomic::replace_durably(&path, source.as_bytes())?;
    Ok(path)
}

fn vars(home: &Home, word: Option<&str>, sample: Option<Sample>, markdown: bool) -> String {
    let (config, view) = look(home, sample);
    let renderer = Renderer::new(home, &config);
    let [blocks, helpers] = reference::helpers(&renderer, &view);
    let real = sample.is_none().then(|| last_input(home)).flatten();
    let mut status_line = some_status_line(&view, real.clone());
    let origin = match (&real, sample) {
        (Some(_), _) => "as it last came",
        (None, Some(_)) => "made up",
        (None, None) => "made up, since the watcher has not seen a real one yet",
    };
    status_line.input = real.unwrap_or(status_line.input);
    let variables = reference::variables(&renderer, &view, &status_line);
    let word = word.unwrap_or_default().to_lowercase();
    let mut page = String::new();
    for (heading, mut entries) in [("Variables", variables), ("Blocks", blocks), ("Helpers", helpers)] {
        entries.retain(|entry| entry.name.contains(&word));
        if markdown {
            _ = write!(page, "\n## {heading}\n\n");
            page.extend(entries.iter().map(list_item));
        } else if !entries.is_empty() {
            _ = writeln!(page, "\n{heading}");
            page.extend(entries.iter().map(|entry| paragraph(entry, renderer.screen.columns.unwrap_or(110))));
        }
    }
    let segments: Vec<_> = renderer
        .segment_names()
        .into_iter()
        .filter(|name| name.contains(&word) || word.starts_with("segment"))
        .collect();
    if !segments.is_empty() {
        let heading = if markdown { "## Segments\n" } else { "Segments" };
        let names = format!("For `[statusline] segments`: {}.", segments.join(", "));
        let lines = cells::wrap(&names, if markdown { 120 } else { renderer.screen.columns.unwrap_or(110) });
        _ = writeln!(page, "\n{heading}\n{}", lines.join("\n"));
    }
    let mut input = reference::leaves(agents::with_status_line().name(), &status_line.input);
    input.retain(|(name, _)| name.to_lowercase().contains(&word));
    if !markdown && !input.is_empty() {
        _ = writeln!(page, "\nThe status line's input, {origin}");
        page.extend(input.iter().map(|(name, value)| format!("  {name} = {value}\n")));
    }
    match page.trim_start() {
        "" => format!("No variable or helper has '{word}' in its name.\n"),
        page => page.into(),
    }
}

fn list_item(Entry { name, about, example, value }: &Entry) -> String {
    // That `{{eq 1 1}}` gives `true` needs no saying.
    let example = example.filter(|_| !matches!(value.as_str(), "true" | "false"));
    let shown = example.map(|example| format!(" `{example}` gives `{}`", cells::cut(value, 48, "…")));
    format!("- `{name}`: {about}{}\n", shown.unwrap_or_default())
}

fn paragraph(Entry { name, about, example, value }: &Entry, columns: usize) -> String {
    let indented = |line: String| format!("      {line}\n");
    let about: String = cells::wrap(about, columns.max(30) - 6).into_iter().map(indented).collect();
    match example {
        Some(example) => format!("  {name}\n{about}{}", indented(format!("{example}  →  {value}"))),
        None if value.is_empty() => format!("  {name}\n{about}"),
        None => format!("{}\n{about}", cells::cut(&format!("  {name} = {value}"), columns, "…")),
    }
}

fn check(home: &Home, only: Option<&str>) -> Result<ExitCode> {
    let mut renderer = Renderer::new(home, &Config::load(home).0);
    let prefix = match only {
        Some(file) if Path::new(file).is_file() => {
            let path = std::path::absolute(file)?;
            let name = path.strip_prefix(home.templates()).ok().or(path.file_name().map(Path::new));
            renderer.substitute(&template_name(&name.unwrap_or(&path).to_string_lossy()), file.as_ref());
            vec![file.to_owned()]
        }
        Some(typed) => {
            let (name, library) = (template_name(typed), renderer.library());
            ensure!(
                library.find(&name).is_some(),
                suggest::unknown("template or file", typed, library.names())
            );
            vec![format!("{name}."), format!("{name}/")]
        }
        None => vec![String::new()],
    };
    let mut faults = check::all(&renderer);
    faults.retain(|fault| {
        prefix.iter().any(|prefix| fault.file.to_lowercase().starts_with(&prefix.to_lowercase()))
    });
    if faults.is_empty() {
        print("No faults.\n")?;
        return Ok(ExitCode::SUCCESS);
    }
    print(faults.iter().map(|fault| format!("{fault}\n")).collect::<String>())?;
    Ok(ExitCode::FAILURE)
}

fn draw(home: &Home, output: &render::Args, watch: bool) -> Result<()> {
    let clear = if watch && std::io::stdout().is_terminal() { CLEAR_SCREEN } else { "" };
    let mut shown = None;
    loop {
        let (renderer, host, rendered) = output.render(home)?;
        if host == Host::Html {
            return super::browser::show(home, || Ok(output.render(home)?.2.text));
        }
        let mut page = preview::draw(host, &rendered.text, renderer.colors_terminal());
        page.extend(check::all(&renderer).iter().map(|fault| format!("{fault}\n")));
        if shown.as_ref() != Some(&page) {
            print(format_args!("{clear}{}", shown.insert(page)))?;
        }
        if !watch {
            return Ok(());
        }
        std::thread::sleep(REDRAW_EVERY);
    }
}
