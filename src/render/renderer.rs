//! Draws an output, and falls back to the shipped templates where the user's are broken.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::adapter::run::{self, Failure};
use super::check::walk::Walk;
use super::context::{self, Data, Scene, StatusLine};
use super::fault::{At, Fault};
use super::library::{Library, Template};
use super::refusals::{Refusal, Refusals};
use super::segments;
use super::stage::Stage;
use super::theme::Theme;
use crate::config::Config;
use crate::config::outputs::{Host, Output};
use crate::config::theme::Background;
use crate::session::Problem;
use crate::system::log::{self, Incident};
use crate::system::screen::Screen;
use crate::system::{Document, Home};
use crate::view::View;

/// Claude Code keeps these cells of the terminal's width for itself.
const STATUS_LINE_MARGIN: usize = 4;
pub const USUAL_COLUMNS: usize = 120;
/// Outputs whose hosts would take an empty result, and show nothing.
const NEVER_BLANK: [&str; 4] = ["statusline", "status", "tmux", "usage"];

pub struct Renderer {
    pub screen: Screen,
    /// `None` unless it draws the real outputs.
    refusals: Option<RefCell<Refusals>>,
    pub(super) home: Home,
    outputs: Vec<Output>,
    private_feed: bool,
    background: Background,
    library: Library,
    pub(super) theme: Theme,
    available_segments: Vec<segments::Segment>,
    segments: Option<Vec<segments::Segment>>,
    pub(super) theme_faults: Vec<Fault>,
    /// For whole views, and for those that a private widget sees.
    data: [RefCell<Option<Data>>; 2],
}

/// An output, and the faults that had to be worked around to make it.
pub struct Rendered {
    pub text: String,
    pub faults: Vec<Fault>,
    /// There was no shipped template to fall back on, so the text only names the fault.
    pub failed: bool,
}

impl Renderer {
    /// For this process's own screen.
    pub fn new(home: &Home, config: &Config) -> Self {
        Self::for_screen(home, config, Screen::of_process())
    }

    pub fn for_screen(home: &Home, config: &Config, screen: Screen) -> Self {
        let (theme, mut theme_faults) = Theme::load(home, &config.theme);
        let library = Library::open(&home.templates());
        let available_segments = segments::available(config, &library);
        let segments = segments::chosen(home, config, &available_segments, &mut theme_faults);
        Self {
            screen,
            refusals: None,
            home: home.clone(),
            outputs: config.outputs.clone(),
            private_feed: config.widget.private,
            background: config.background,
            library,
            available_segments,
            segments,
            theme,
            theme_faults,
            data: Default::default(),
        }
    }

    /// For the real outputs, as against previews: a template that fails stays set aside, for other processes too.
    pub fn remembering(self) -> Self {
        let has_own = self.library.users().next().is_some();
        Self { refusals: has_own.then(|| Refusals::current(&self.home).into()), ..self }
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
        self.screen.has_color()
    }

    pub fn theme(&self) -> &Theme {
        &self.theme
    }

    pub fn library(&self) -> &Library {
        &self.library
    }

    pub fn segment_names(&self) -> Vec<&str> {
        self.available_segments.iter().map(|segment| segment.name.as_str()).collect()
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

    pub fn render_for(
        &self,
        host: Host,
        name: &str,
        view: &View,
        status_line: Option<&StatusLine>,
    ) -> Rendered {
        self.draw(host, name, Scene { status_line, ..Scene::of(view, self.screen) })
    }

    pub fn draw(&self, host: Host, name: &str, scene: Scene) -> Rendered {
        let is_widget = name == "widget" || matches!(host, Host::Html | Host::Conky);
        let censored = (is_widget && self.private_feed).then(|| context::censored(scene.view));
        let scene = Scene { view: censored.as_ref().unwrap_or(scene.view), ..scene };
        let mut stage = self.stage(host, scene.now, scene.screen);
        stage.program = scene.program.map(|path| OnceLock::from(String::from(path))).unwrap_or_default();
        let mut data = self.data[usize::from(censored.is_some())].borrow_mut();
        data.get_or_insert_with(|| self.data())
            .with(scene, |data| self.fall_back(&stage, name, scene.view, data))
    }

    pub(super) fn data(&self) -> Data {
        Data::new(&self.theme, self.segments.as_deref(), self.private_feed)
    }

    pub(super) fn walk(&self) -> Walk<'_> {
        Walk::new(&self.library, &self.theme, self.segments.as_deref().unwrap_or_default())
    }

    /// Sets aside one broken file of the user's after another, until what is left works.
    fn fall_back(&self, stage: &Stage, name: &str, view: &View, data: &mut Data) -> Rendered {
        let host = stage.host;
        let mut refused = self.refused();
        refused.retain(|refusal| refusal.output == name && refusal.host == host);
        let (mut set_aside, faults): (Vec<_>, Vec<_>) =
            refused.into_iter().map(|refusal| (refusal.culprit, refusal.fault)).unzip();
        let mut faults = [self.theme_faults.clone(), faults].concat();
        if self.library.find(name).is_none() {
            faults.push(self.missing(name));
        }
        loop {
            let usable = |file: &&Template| !file.is_among(&set_aside);
            let Some(file) = self.library.user(name).filter(usable).or(self.library.shipped(name)) else {
                break;
            };
            data.set_problems(view, &faults);
            let Failure { fault, culprit, unparsed } =
                match self.attempt(stage, name, file, &set_aside, &data.context) {
                    Ok(text) => return Rendered { text, faults, failed: false },
                    Err(failure) => failure,
                };
            faults.push(fault.clone());
            let Some(culprit) = culprit else { break };
            set_aside.push(culprit.clone());
            if !unparsed {
                self.remember(Refusal { output: name.into(), host, culprit, fault });
            }
        }
        let cause = faults.get(self.theme_faults.len()).map(|fault| format!("burgee: {fault}"));
        let message = stage.escaped(&cause.unwrap_or_default());
        let message = match host {
            Host::Json | Host::Waybar => format!(r#"{{"text": "{message}", "class": "error"}}"#),
            _ => message + "\n",
        };
        Rendered { text: stage.finish(&message).unwrap_or(message), faults, failed: true }
    }

    fn attempt(
        &self,
        stage: &Stage,
        name: &str,
        file: &Template,
        set_aside: &[PathBuf],
        context: &handlebars::Context,
    ) -> Result<String, Failure> {
        let refuse =
            |file: &Template, fault| Failure { fault, culprit: file.path().map(Into::into), unparsed: false };
        let ran = panic::catch_unwind(AssertUnwindSafe(|| {
            run::render(stage, &self.library, set_aside, file, context)
        }));
        let text = ran.unwrap_or_else(|_| {
            log::count(&self.home, Incident::Panic, format_args!("drawing {name}"));
            // Under a shipped template, the cause is one of the user's partials.
            let mut partials =
                self.library.users().filter(|(own, file)| own.starts_with(name) && !file.is_among(set_aside));
            let suspect = file.path().map(|_| file).or_else(|| Some(partials.next()?.1)).unwrap_or(file);
            Err(refuse(
                suspect,
                suspect.fault(At(1, 1), "burgee failed on this template; please report it".into()),
            ))
        })?;
        let must_show = file.path().is_some() && NEVER_BLANK.contains(&name);
        match (must_show && text.trim().is_empty()).then(|| self.walk().why_blank(name, file)).flatten() {
            Some(fault) => Err(refuse(file, fault)),
            None => Ok(text),
        }
    }

    fn refused(&self) -> Vec<Refusal> {
        self.refusals.as_ref().map(|refusals| refusals.borrow().all.clone()).unwrap_or_default()
    }

    fn remember(&self, refusal: Refusal) {
        if let Some(refusals) = &self.refusals {
            refusals.borrow_mut().all.push(refusal);
            // If this is lost, the template only fails once more.
            _ = refusals.borrow().save(&self.home);
        }
    }

    /// One for each template that has been set aside so far.
    pub fn refusal_problems(&self) -> Vec<Problem> {
        self.refused().iter().map(|refusal| Problem::from(&refusal.fault)).collect()
    }

    /// What is broken in the theme, the outputs and the user's templates, whichever output is being drawn.
    pub fn problems(&self, view: &View) -> Vec<Problem> {
        let unparsed = self.library.users().filter_map(|(_, file)| file.compiled().err());
        let mut faults: Vec<_> = self.theme_faults.iter().cloned().chain(unparsed).collect();
        for name in self.customized() {
            faults.extend(self.render_for(self.host_of(name), name, view, None).faults);
        }
        // In the order found, so that a cause comes before what it breaks.
        let mut met = std::collections::BTreeSet::new();
        faults.retain(|fault| met.insert(fault.clone()));
        faults.iter().map(Problem::from).filter(|problem| !view.problems.contains(problem)).collect()
    }

    /// `view` with those problems added.
    pub fn with_problems(&self, mut view: View) -> View {
        let problems = self.problems(&view);
        view.problems.extend(problems);
        view
    }

    /// The outputs in which the user has a hand.
    pub(super) fn customized(&self) -> Vec<&str> {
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
            at: At(crate::config::line_of(&self.home, "outputs"), 1),
            message,
        }
    }

    pub(super) fn stage(&self, host: Host, now: i64, screen: Screen) -> Stage<'_> {
        let columns = match host {
            Host::StatusLine => {
                Some(screen.columns.unwrap_or(USUAL_COLUMNS).saturating_sub(STATUS_LINE_MARGIN).max(1))
            }
            Host::Terminal => screen.columns,
            _ => None,
        };
        let colored = match host {
            Host::Terminal => screen.has_color(),
            Host::Plain | Host::Json => true,
            _ => !screen.no_color,
        };
        let is_light =
            self.background == Background::Light || self.background == Background::Auto && screen.is_light;
        let appearance = screen.menu_is_light.filter(|_| host == Host::SwiftBar);
        Stage {
            appearance,
            is_light,
            home: &self.home,
            program: OnceLock::new(),
            host,
            theme: &self.theme,
            now,
            columns,
            colored,
        }
    }
}
