//! The terminals here that hold an interactive connection to another machine.

use super::launch;
use crate::config::machines::Machine;
use crate::remote::route;
use crate::session::Facts;
use crate::system::{Home, process};
use crate::tools::terminal;

/// A machine's name, and the terminal that leads to it.
pub type Connection = (String, Facts);

pub fn launch_id(machine: &Machine, ticket: &str) -> String {
    format!("visit-{}:{ticket}", machine.name)
}

/// Those that burgee opened, which takes reading one file.
pub fn launched(home: &Home, machines: &[Machine]) -> Vec<Connection> {
    let machine_of = |id: &str| machines.iter().find(|machine| id.starts_with(&launch_id(machine, "")));
    launch::all_running(home).filter_map(|(id, place)| Some((machine_of(&id)?.name.clone(), place))).collect()
}

/// The user's own too, which takes listing every process.
pub fn all(home: &Home, machines: &[Machine]) -> Vec<Connection> {
    let mut found = launched(home, machines);
    for pid in process::all().into_iter().filter(|pid| process::tty(*pid).is_some()) {
        let args = process::launch(pid).args;
        let Some(machine) = machines.iter().find(|machine| route::leads_to(machine, &args)) else { continue };
        let process = Some(process::identify(pid));
        if found.iter().all(|(_, known)| known.process != process) {
            found.push((machine.name.clone(), terminal::of_process(home, pid)));
        }
    }
    found
}
