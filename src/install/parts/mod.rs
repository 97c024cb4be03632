//! The files that burgee adds itself to, in the order that they are offered.

mod agent;
mod plugin;
mod project;
mod status_line;
mod swiftbar;
mod tmux;
mod ubersicht;

use std::rc::Rc;

use super::Part;

pub(super) fn all() -> Vec<Rc<dyn Part>> {
    let agents = agent::Settings::all().map(|part| Rc::new(part) as Rc<dyn Part>);
    let hosts: [Rc<dyn Part>; 3] =
        [Rc::new(tmux::Tmux), Rc::new(swiftbar::SwiftBar), Rc::new(ubersicht::Ubersicht)];
    agents.chain(plugin::all()).chain(hosts).collect()
}
