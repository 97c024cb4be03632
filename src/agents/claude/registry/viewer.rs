//! A background session has no terminal of its own. Its entry says that one shows it, but not which.

use super::super::NAME;
use crate::session::Facts;
use crate::system::process;
use crate::tools::terminal;

/// The terminal of the likeliest viewer: `claude attach JOB`, else the session that moved into this job, else
/// the only agent view that is open. `parked` holds the job and pid of each session that has moved.
pub fn terminal(job: &str, parked: &[(String, u32)]) -> Facts {
    let is_claude = |pid: &u32| process::info(*pid).is_some_and(|it| it.name.contains(NAME) && !it.zombie);
    let running: Vec<_> =
        process::all().into_iter().filter(is_claude).map(|pid| (pid, process::launch(pid).args)).collect();
    let attaches =
        |args: &[String]| args.windows(2).any(|pair| pair[0] == "attach" && pair[1].starts_with(job));
    let attached = running.iter().find(|(_, args)| attaches(args)).map(|(pid, _)| *pid);
    let moved = parked.iter().find(|(parked, _)| parked == job).map(|(_, pid)| *pid);
    let lists = running.iter().filter(|(_, args)| args.get(1).is_some_and(|command| command == "agents"));
    let mut views = lists.map(|(pid, _)| *pid).chain(parked.iter().map(|(_, pid)| *pid));
    let only_view = views.next().filter(|_| views.next().is_none());
    attached.or(moved).or(only_view).map_or_else(Facts::default, |pid| {
        let launch = process::launch(pid);
        terminal::facts(&|name| launch.variable(name))
    })
}
