//! Whether alerts reach `[alerts.push] url`. Nothing is sent from here.

use std::time::Duration;

use crate::alerts::deliver::{Channel, LastPush};
use crate::install::report::Report;
use crate::render::format;
use crate::session::seconds;
use crate::snapshot::Snapshot;
use crate::store::Document;
use crate::system::clock;
use crate::tools::net::{self, Request};

pub fn examine(Snapshot { home, config, .. }: &Snapshot, report: &mut Report) {
    if !Channel::Push.is_on(&config.alerts) {
        return;
    }
    let last = LastPush::load(home).unwrap_or_default();
    let ago = last.at.map(|at| format::duration(seconds(clock::now() - at), 1));
    let address = Request::CheckUrl(config.alerts.push.url.trim().into());
    match (net::ask(&address, Duration::from_secs(10)), ago, last.failure) {
        (Err(error), ..) => report.needs_install(format!("{error:#}")),
        (Ok(Err(_)), ..) => {
            report.fault("[alerts.push] url cannot be used", "give an https address, or http on this machine")
        }
        (_, Some(ago), Some(failure)) => report.fault(
            format!("the last push failed {ago} ago: {failure}"),
            "check [alerts.push] url, then run `burgee alerts test`",
        ),
        (_, Some(ago), None) => report.ok(format!("the last push went {ago} ago")),
        (_, None, _) => report.advise("nothing has been pushed yet", "`burgee alerts test` sends a sample"),
    }
}
