//! The files that burgee adds itself to, in the order that they are offered.

mod agent;
mod desktop;
mod plugin;
mod project;
mod status_line;
mod swiftbar;
mod tmux;
mod ubersicht;
mod widget_file;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::machine::Machine;
use super::part::{Part, Target};
use crate::system::file;

/// Every file that burgee belongs in or was put in, each once however many links lead to it.
pub fn targets(machine: &Machine) -> Vec<Target> {
    let mut seen = BTreeSet::new();
    let of_part = |part: Rc<dyn Part>| {
        let recorded: Vec<_> = machine.receipt.files_of(part.name()).filter(|path| path.exists()).collect();
        part.files(machine).into_iter().chain(recorded).map(move |path| Target { part: part.clone(), path })
    };
    all().into_iter().flat_map(of_part).filter(|target| seen.insert(file::resolve(&target.path))).collect()
}

/// The programs whose version cannot take burgee: each one's title, and why.
pub fn misfits(machine: &Machine) -> impl Iterator<Item = (&'static str, String)> {
    all().into_iter().filter_map(|part| Some((part.title(), part.misfit(machine)?)))
}

fn all() -> Vec<Rc<dyn Part>> {
    let agents = agent::Settings::all().map(|part| Rc::new(part) as Rc<dyn Part>);
    let hosts: [Rc<dyn Part>; 6] = [
        Rc::new(tmux::Tmux),
        Rc::new(swiftbar::SwiftBar),
        Rc::new(ubersicht::Ubersicht),
        Rc::new(desktop::Conky),
        Rc::new(desktop::Login::Conky),
        Rc::new(desktop::Login::Tray),
    ];
    agents.chain(plugin::all()).chain(hosts).collect()
}
