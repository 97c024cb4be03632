//! Templates over the view, with one escape rule for each host.

pub mod cells;
pub mod check;
mod context;
mod eval;
pub mod format;
mod helpers;
mod host;
mod layout;
pub mod library;
mod parse;
pub mod preview;
pub mod reference;
mod stage;
mod style;
mod swiftbar;
mod syntax;
#[cfg(test)]
mod tests;
pub mod theme;
mod value;

use std::borrow::Cow;
use std::io::IsTerminal;
use std::path::Path;
use std::sync::OnceLock;

pub use context::StatusLine;
use eval::Run;
pub use library::Fault;
use library::{Library, Template};
use stage::Stage;
use theme::Theme;

use crate::config::Config;
use crate::config::outputs::{Host, Output};
use crate::session::Problem;
use crate::store::Home;
use crate::view::View;

/// Claude Code keeps these cells of the terminal's width for itself.
const STATUS_LINE_MARGIN: usize = 4;
const USUAL_COLUMNS: usize = 120;

pub struct Renderer {
    /// The terminal's width, if there is one.
    pub columns: Option<usize>,
    /// Whether terminal output is coloured. Other hosts always are, short of `NO_COLOR`.
    pub on_screen: bool,
    /// The process ends after this render, and freeing memory would only delay that.
    pub is_last: bool,
    no_color: bool,
    home: Home,
    outputs: Vec<Output>,
    private_feed: bool,
    library: Library,
    theme: Theme,
    theme_faults: Vec<Fault>,
    program: OnceLock<String>,
}

/// An output, and the faults that had to be worked around to make it.
pub struct Rendered {
    pub text: String,
    pub faults: Vec<Fault>,
}

impl Renderer {
    pub fn new(home: &Home, config: &Config) -> Self {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let window = || Some(rustix::termios::tcgetwinsize(std::io::stdout()).ok()?.ws_col.into());
        let stated = variable("COLUMNS").and_then(|columns| columns.trim().parse().ok());
        let (theme, theme_faults) = Theme::load(home, config.theme.as_deref().unwrap_or("default"));
        Self {
            columns: stated.filter(|columns| *columns > 0).or_else(window).filter(|columns| *columns > 0),
            on_screen: std::io::stdout().is_terminal()
                || variable("CLICOLOR_FORCE").is_some_and(|on| on != "0"),
            is_last: false,
            no_color: variable("NO_COLOR").is_some(),
            home: home.clone(),
            outputs: config.outputs.clone(),
            private_feed: config.widget.private,
            library: Library::open(&home.templates()),
            theme,
            theme_faults,
            program: OnceLock::new(),
        }
    }

    /// With none of the user's templates or themes.
    pub fn shipped() -> Self {
        // No file can be under this home.
        Self::new(&Home::under("/dev/null".into()), &Config::default())
    }

    /// Makes any file stand for the template `name`.
    pub fn substitute(&mut self, name: &str, path: &Path) {
        self.library.substitute(name, path);
    }

    pub fn colors_terminal(&self) -> bool {
        self.on_screen && !self.no_color
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    pub fn host_of(&self, name: &str) -> Host {
        let configured =
            self.outputs.iter().find(|output| output.template() == name).and_then(|output| output.host);
        configured.unwrap_or_else(|| Host::of(name))
    }

    /// Never fails: a broken template falls back to the shipped one and shows a problem.
    pub fn render(&self, name: &str, view: &View) -> String {
        self.render_for(self.host_of(name), name, view, None).text
    }

    /// Sets aside one broken file of the user's after another, until what is left works.
    pub fn render_for(
        &self,
        host: Host,
        name: &str,
        view: &View,
        status_line: Option<&StatusLine>,
    ) -> Rendered {
        let stage = self.stage(host, view);
        let (mut faults, mut set_aside) = (self.theme_faults.clone(), Vec::new());
        let mut view =
            if name == "widget" && self.private_feed { context::censored(view) } else { Cow::Borrowed(view) };
        if self.library.find(name).is_none() {
            faults.push(self.missing(name));
        }
        loop {
            for problem in faults.iter().map(Problem::from) {
                if !view.problems.contains(&problem) {
                    view.to_mut().problems.push(problem);
                }
            }
            let usable = |file: &&Template| !file.is_among(&set_aside);
            let shipped = || self.library.shipped(name).or(self.library.shipped(host.stand_in()));
            let Some(file) = self.library.user(name).filter(usable).or_else(shipped) else { break };
            let data = context::Data::of(self, &view, status_line);
            let root = data.root();
            if self.is_last {
                std::mem::forget(root.clone());
            }
            let failure = match Run::render(&stage, &set_aside, file, root) {
                Ok(text) => return Rendered { text, faults },
                Err(failure) => failure,
            };
            faults.push(failure.fault);
            let Some(culprit) = failure.culprit else { break };
            set_aside.push(culprit);
        }
        let message =
            faults.last().map(|fault| stage.escaped(&format!("burgee: {fault}"))).unwrap_or_default();
        Rendered { text: stage.finish(&message).unwrap_or(message), faults }
    }

    /// What is broken in the theme, the outputs and the user's templates, whichever output is being drawn.
    pub fn problems(&self, view: &View) -> Vec<Problem> {
        let unparsed = self.library.users().filter_map(|(_, file)| file.nodes().err());
        let mut faults: Vec<_> = self.theme_faults.iter().cloned().chain(unparsed).collect();
        for name in self.customized() {
            faults.extend(self.render_for(self.host_of(name), name, view, None).faults);
        }
        faults.sort();
        faults.dedup();
        faults.iter().map(Problem::from).filter(|problem| !view.problems.contains(problem)).collect()
    }

    /// `view` with those problems added.
    pub fn with_problems(&self, mut view: View) -> View {
        let problems = self.problems(&view);
        view.problems.extend(problems);
        view
    }

    /// The outputs in which the user has a hand.
    fn customized(&self) -> Vec<&str> {
        let families = self.library.users().filter_map(|(name, _)| name.split('/').next());
        let overridden = families.filter(|name| self.library.shipped(name).is_some());
        let mut names: Vec<_> = overridden.chain(self.outputs.iter().map(Output::template)).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    fn missing(&self, name: &str) -> Fault {
        let message = crate::config::suggest::unknown("template", name, self.library.names());
        Fault {
            file: "config.toml".into(),
            at: syntax::At(crate::config::line_of(&self.home, "outputs"), 1),
            message,
        }
    }

    fn stage(&self, host: Host, view: &View) -> Stage<'_> {
        let columns = match host {
            Host::StatusLine => {
                Some(self.columns.unwrap_or(USUAL_COLUMNS).saturating_sub(STATUS_LINE_MARGIN).max(1))
            }
            Host::Terminal => self.columns,
            _ => None,
        };
        let colored = match host {
            Host::Terminal => self.colors_terminal(),
            Host::Plain | Host::Json => true,
            _ => !self.no_color,
        };
        Stage { renderer: self, host, theme: &self.theme, now: view.generated_at, columns, colored }
    }

    /// The path that a click runs: the one that `burgee install` chose, since it survives upgrades.
    fn program(&self) -> &str {
        self.program.get_or_init(|| {
            let path = crate::tools::program::burgee(&self.home).unwrap_or_default();
            host::without_controls(path.to_str().unwrap_or_default()).into()
        })
    }
}
