//! `burgee template check`: finds mistakes in the user's templates, in branches that no fleet has reached too.

pub(super) mod walk;

use super::fault::{At, Fault};
use super::library::Template;
use super::refusals::Refusals;
use super::renderer::Renderer;
use super::swiftbar::{self, Item};
use crate::config::outputs::Host;
use crate::config::{Config, position, suggest};
use crate::view::sample::Sample;

pub fn all(renderer: &Renderer) -> Vec<Fault> {
    let library = renderer.library();
    let mut walk = renderer.walk();
    let mut faults = renderer.theme_faults.clone();
    // Shipped outputs come first, so that a partial is met where it is included.
    for name in library.names().filter(|name| !name.contains('/')) {
        if library.shipped(name).is_some() || !walk.reached.contains(name) && !is_included(renderer, name) {
            walk.template(name);
        }
    }
    for (name, file) in library.users() {
        faults.extend(file.compiled().err());
        if renderer.host_of(name) == Host::SwiftBar {
            faults.extend(unknown_parameters(file));
        }
        let meant = suggest::closest(name, library.names().filter(|other| *other != name));
        let is_stray = name.contains('/') && !walk.reached.contains(name) && library.shipped(name).is_none();
        if let Some(meant) = meant.filter(|_| is_stray) {
            faults.push(file.fault(At(1, 1), format!("nothing includes this; should it be {meant}.hbs?")));
        }
    }
    faults.extend(mistyped_roles(renderer));
    faults.extend(Refusals::current(&renderer.home).all.into_iter().map(|refusal| refusal.fault));
    faults.extend(walk.faults());
    for sample in Sample::ALL {
        let view = sample.view(&Config::default());
        let rendered = renderer
            .customized()
            .into_iter()
            .map(|name| renderer.render_for(renderer.host_of(name), name, &view, None));
        faults.extend(rendered.flat_map(|rendered| rendered.faults));
    }
    faults.sort();
    faults.dedup();
    faults
}

fn is_included(renderer: &Renderer, name: &str) -> bool {
    let names_it = |tag: &str| tag.trim_start().split(['}', ' ', '~']).next() == Some(name);
    let mut others = renderer.library().users().filter(|(other, _)| *other != name);
    others.any(|(_, file)| file.source().is_ok_and(|source| source.split('>').skip(1).any(names_it)))
}

fn mistyped_roles(renderer: &Renderer) -> Vec<Fault> {
    let theme = &renderer.theme;
    let sources: Vec<_> = renderer.library().users().filter_map(|(_, file)| file.source().ok()).collect();
    let unused =
        theme.additions.iter().filter(|(role, _)| !sources.iter().any(|source| source.contains(role)));
    let fault = |(role, place): &(String, Fault)| {
        let is_color = theme.colors.contains_key(role);
        let section: Vec<_> =
            if is_color { theme.colors.keys().collect() } else { theme.glyphs.keys().collect() };
        let others = section.into_iter().filter(|other| *other != role);
        let message = format!(
            "nothing uses '{role}'; did you mean '{}'?",
            suggest::closest(role, others.map(String::as_str))?
        );
        Some(Fault { message, ..place.clone() })
    };
    unused.filter_map(fault).collect()
}

fn unknown_parameters(file: &Template) -> Vec<Fault> {
    let source = file.source().unwrap_or_default();
    let (mut syntax, mut rest) = (String::new(), source.as_str());
    while let Some((text, tag)) = rest.split_once("{{") {
        let length = tag.find(if tag.starts_with("!--") { "--}}" } else { "}}" }).unwrap_or(tag.len());
        syntax.push_str(text);
        let blank = |c: char| if c == '\n' { c } else { ' ' };
        rest = tag[length..].trim_start_matches('-').trim_start_matches('}');
        syntax.extend("{{".chars().chain(tag[..tag.len() - rest.len()].chars()).map(blank));
    }
    syntax.push_str(rest);
    let known = || swiftbar::PARAMETERS.split_whitespace();
    let keys = syntax
        .lines()
        .flat_map(|line| Item::read(line).parameters)
        .filter_map(|pair| pair.0.split_whitespace().last());
    let is_known =
        |key: &str| known().any(|name| key.trim_end_matches(char::is_numeric).eq_ignore_ascii_case(name));
    let fault = |key: &str| {
        let (line, column) = position(&syntax, key.as_ptr() as usize - syntax.as_ptr() as usize);
        file.fault(At(line, column), suggest::unknown("SwiftBar parameter", key, known()))
    };
    keys.filter(|key| !is_known(key)).map(fault).collect()
}
