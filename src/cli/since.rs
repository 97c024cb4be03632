//! The value of `--since`.

use anyhow::{Result, ensure};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use crate::session::{Millis, text};
use crate::store::journal::{date_of, start_of};
use crate::system::clock;

const DAY: Millis = 86_400_000;

#[derive(Clone, Copy)]
pub enum Since {
    Ago(Millis),
    At(Millis),
}

impl Since {
    pub fn parse(typed: &str) -> Result<Self, String> {
        let words = typed.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let length = || {
            let days_of_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
            words.parse::<jiff::Span>().ok()?.total((jiff::Unit::Millisecond, days_of_24_hours)).ok()
        };
        let moment = moment(&words, clock::now()).map(Self::At);
        moment.or_else(|| Some(Self::Ago(length()?.abs() as Millis))).ok_or_else(|| {
            let typed = text::flatten(typed);
            format!("'{typed}' is no time; write 90m, 7d, today, 18:00, 2027-01-15 or \"yesterday 18:00\"")
        })
    }

    pub fn instant(self, now: Millis) -> Millis {
        match self {
            Self::Ago(length) => (now - length).max(0),
            Self::At(at) => at,
        }
    }

    /// For totals, which are kept by the day. `7d` is today and the six days before.
    pub fn first_day(self, now: Millis) -> Result<Date> {
        let (at, date) = (self.instant(now), date_of(self.instant(now)));
        match self {
            Self::Ago(length) if length >= DAY && length % DAY == 0 => {
                let earlier_days = jiff::Span::new().try_days(length / DAY - 1);
                return Ok(earlier_days.map_or(date, |days| date_of(now).saturating_sub(days)));
            }
            Self::Ago(_) => {}
            Self::At(_) => ensure!(at == start_of(date), "stats adds up whole days; write --since {date}"),
        }
        Ok(date)
    }
}

fn moment(words: &str, now: Millis) -> Option<Millis> {
    let today = date_of(now);
    let local =
        |at: DateTime| Some(at.to_zoned_datetime(TimeZone::system()).ok()?.timestamp().as_millisecond());
    // One with an offset, as programs print it.
    if let Some(at) = clock::parse(words) {
        return Some(at);
    }
    // A time alone is its latest occurrence.
    if let Some(time) = time_of_day(words) {
        return local(today.to_datetime(time))
            .filter(|at| *at <= now)
            .or_else(|| local(today.yesterday().ok()?.to_datetime(time)));
    }
    let separator = if words.starts_with(|c: char| c.is_ascii_digit()) { &[' ', 't'][..] } else { &[' '] };
    let (day, time) = words.split_once(separator).unwrap_or((words, "0:00"));
    let date = match day {
        "today" => today,
        "yesterday" => today.yesterday().ok()?,
        _ => day.parse().ok()?,
    };
    local(date.to_datetime(time_of_day(time)?))
}

/// `18:00`, `9:30:15`, `6pm` or `6:30 pm`.
fn time_of_day(words: &str) -> Option<Time> {
    let joined = words.replace(' ', "");
    ["%H:%M", "%H:%M:%S%.f", "%I%p", "%I:%M%p"].iter().find_map(|format| Time::strptime(format, &joined).ok())
}
