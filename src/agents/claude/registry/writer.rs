//! Which process wrote an entry. The folder may be shared with containers and other machines, and pids are reused.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::Entry;
use crate::agents::fields;
use crate::session::{Millis, Process};
use crate::system::{domain, process};

/// A process that started this long after its entry says is another one with the same pid.
const START_SLACK: Millis = 2000;
/// Time zones differ by multiples of this many seconds.
const ZONE_STEP: i64 = 900;

/// `pidDomain` is `darwin`, or `linux:MACHINE:NAMESPACE` with whatever could not be read left empty.
pub fn is_here(entry: &Entry) -> bool {
    let stated = entry.fields["pidDomain"].as_str().unwrap_or_default().splitn(3, ':');
    let own: [fn() -> String; 3] = [|| domain::SYSTEM.into(), domain::machine, domain::namespace];
    stated.zip(own).all(|(stated, own)| stated.is_empty() || [stated, ""].contains(&own().as_str()))
}

/// `None` if it has gone.
pub fn of(entry: &Entry) -> Option<Process> {
    let same_start = |started: u64| match process::START_STAMP_IS_TICKS {
        true => fields::id(&entry.fields["procStart"])
            .and_then(|ticks| ticks.parse::<u64>().ok())
            .is_none_or(|ticks| started == ticks),
        false => fits_dates(entry, (started / 1000) as Millis),
    };
    Some(process::identify(entry.pid))
        .filter(|process| process::is_alive(*process) && process.started.is_none_or(same_start))
}

/// Every Mac has the same `pidDomain`, so only `procStart`, a date with no zone, tells another's entry.
fn fits_dates(entry: &Entry, started: Millis) -> bool {
    let stated = entry.fields["procStart"].as_str().and_then(|date| {
        let date = date.split_whitespace().collect::<Vec<_>>().join(" ");
        Offset::UTC.to_timestamp(DateTime::strptime("%a %b %d %H:%M:%S %Y", date).ok()?).ok()
    });
    let apart = stated.map(|stated| (stated.as_second() - started / 1000).abs());
    entry.time("startedAt").is_none_or(|at| started <= at + START_SLACK)
        && apart.is_none_or(|apart| apart < 86_400 && (apart + 1) % ZONE_STEP <= 2)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn on_a_mac_an_older_process_with_the_same_pid_is_not_the_writer() {
        let at = 1_788_635_387_871;
        let fits = |date: &str, started| {
            let fields = json!({"pid": 7, "sessionId": "a", "startedAt": at, "procStart": date});
            fits_dates(&Entry::parse(fields).unwrap(), started)
        };
        for date in ["Sat Sep  5 19:09:47 2026", "Sun Sep  6 00:39:47 2026"] {
            assert!(fits(date, at - 500) && fits(date, at - 1000), "{date}");
            assert!(!fits(date, at - 60_000) && !fits(date, at + 900_000), "{date}");
        }
        assert!(fits("in some other form", at - 60_000));
    }
}
