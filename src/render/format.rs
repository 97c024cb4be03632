//! Numbers and times in words, the same in templates and in commands.

use jiff::Timestamp;
use jiff::tz::TimeZone;

const DAY: i64 = 86_400;

/// The largest `units` of a length of time: `2h` or `2h 10m`. A negative length is `0s`.
pub fn duration(seconds: i64, units: usize) -> String {
    let seconds = seconds.max(0);
    let parts =
        [(seconds / DAY, 'd'), (seconds / 3600 % 24, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let shown = parts.iter().skip_while(|part| part.0 == 0).take(units.max(1)).filter(|part| part.0 > 0);
    let words: Vec<_> = shown.map(|(count, unit)| format!("{count}{unit}")).collect();
    if words.is_empty() { "0s".into() } else { words.join(" ") }
}

/// Local time: `16:30`; `Mon 16:30` from 20 hours away; `3 Feb 16:30` from six days.
pub fn clock(time: i64, now: i64) -> Option<String> {
    let pattern = match time.saturating_sub(now).saturating_abs() {
        ..72_000 => "%H:%M",
        away if away < 6 * DAY => "%a %H:%M",
        _ => "%-d %b %H:%M",
    };
    local_time(time, pattern)
}

pub fn local_time(time: i64, pattern: &str) -> Option<String> {
    jiff::fmt::strtime::format(
        pattern,
        &Timestamp::from_second(time).ok()?.to_zoned_datetime(TimeZone::system()),
    )
    .ok()
}

/// How many of `cells` a percentage fills. Only 0 is empty and only 100 is full.
pub fn filled(percent: f64, cells: usize) -> usize {
    let nearest = (percent.clamp(0.0, 100.0) * cells as f64 / 100.0).round() as usize;
    nearest.max(usize::from(percent > 0.0)).min(cells.saturating_sub(usize::from(percent < 100.0)))
}

/// `950`, `84.2k`, `1.6M`.
pub fn compact(number: f64) -> String {
    let scales = [(1e9, "B"), (1e6, "M"), (1e3, "k")];
    match scales.into_iter().find(|(size, _)| number.abs() >= size * 0.9995) {
        Some((size, suffix)) if number.abs() / size < 99.95 => {
            format!("{}{suffix}", (number / size * 10.0).round() / 10.0)
        }
        Some((size, suffix)) => format!("{}{suffix}", (number / size).round()),
        None => number.round().to_string(),
    }
}

pub fn money(dollars: f64) -> String {
    if dollars < 99.995 { format!("${dollars:.2}") } else { format!("${dollars:.0}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_give_their_largest_units() {
        let cases = [(-5, 1, "0s"), (59, 2, "59s"), (3599, 1, "59m"), (7830, 2, "2h 10m"), (86_460, 2, "1d")];
        cases.into_iter().for_each(|(seconds, units, words)| assert_eq!(duration(seconds, units), words));
    }

    #[test]
    fn a_bar_is_only_empty_or_full_at_the_ends() {
        assert_eq!(
            [-1.0, 0.0, 1.0, 50.0, 99.0, 100.0, 250.0].map(|percent| filled(percent, 8)),
            [0, 0, 1, 4, 7, 8, 8]
        );
    }

    #[test]
    fn numbers_round_into_the_next_scale() {
        let numbers = [950.0, 999.6, 84_208.0, 219_400.0, 999_950.0, 1.6e6];
        assert_eq!(numbers.map(compact), ["950", "1k", "84.2k", "219k", "1M", "1.6M"]);
    }
}
