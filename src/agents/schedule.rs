//! /loop, as cron jobs and wake-ups.

use serde_json::Value;

use crate::agents::fields;
use crate::session::{Millis, Schedule, text};
use crate::system::clock;

const MAX_CRONS: usize = 64;

/// The loop that runs next, of those that a Stop hook lists. A one-off reminder is not a loop.
pub fn of_crons(crons: &[Value]) -> Option<Schedule> {
    let (mut loops, reminders): (Vec<_>, Vec<_>) =
        crons.iter().take(MAX_CRONS).partition(|cron| is_loop(cron));
    loops.sort_by_key(|cron| next_at(cron));
    let (next, others) = loops.split_first()?;
    let prompts = |crons: &[&Value]| {
        crons.iter().filter_map(|cron| fields::sanitized(&cron["prompt"], text::NAME)).collect()
    };
    Some(Schedule {
        next_at: next_at(next),
        other_loops: prompts(others),
        reminders: prompts(&reminders),
        ..of_job(next, "schedule")
    })
}

fn is_loop(cron: &Value) -> bool {
    cron["recurring"] == true || cron["loop"] == true || cron["schedule"] == "@wakeup"
}

fn next_at(cron: &Value) -> Option<Millis> {
    fields::millis(&cron["next_fire_at"]).or_else(|| clock::parse(cron["next_run"].as_str()?))
}

pub fn of_job(job: &Value, expression_field: &str) -> Schedule {
    let recurring = job["recurring"] != false;
    Schedule {
        every: job[expression_field].as_str().filter(|_| recurring).and_then(cadence),
        recurring,
        prompt: fields::sanitized(&job["prompt"], text::NAME),
        ..Schedule::default()
    }
}

/// Seconds between the runs of a cron expression, when they are evenly spaced.
fn cadence(expression: &str) -> Option<i64> {
    let fields: Vec<_> = expression.split_whitespace().collect();
    let [minute, hour, day, "*", "*"] = fields[..] else { return None };
    let mut units = [(minute, 60), (hour, 3600), (day, 86_400)].into_iter();
    let (field, unit) = units.find(|(field, _)| field.parse::<u8>().is_err())?;
    let step: u8 = if field == "*" { 1 } else { field.split_once('/')?.1.parse().ok()? };
    (step > 0 && units.all(|(field, _)| field == "*")).then_some(i64::from(step) * unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_cadence_only_of_even_schedules() {
        let even = [("* * * * *", 60), ("*/5 * * * *", 300), ("7 */2 * * *", 7200), ("0 9 * * *", 86_400)];
        for (expression, seconds) in even {
            assert_eq!(cadence(expression), Some(seconds), "{expression}");
        }
        for expression in ["0 9 * * 1-5", "*/5 9 * * *", "1,2 * * * *", "*/0 * * * *", "0 9 1 * *", ""] {
            assert_eq!(cadence(expression), None, "{expression}");
        }
    }
}
