//! Spaces out the reminders that are pushed, since a public ntfy server takes 250 messages a day.

use std::collections::BTreeMap;

const DAY: i64 = 86_400;
/// Leaves most of that for news.
const MAX_REMINDERS_A_DAY: usize = 100;

/// Times are in seconds.
#[derive(Default)]
pub struct Pace {
    /// By `ref`, the start of its wait and the last push about it.
    waits: BTreeMap<String, (i64, i64)>,
    reminders: Vec<i64>,
}

impl Pace {
    /// The first word of a wait always goes. A reminder goes once the wait is twice as old as at the last push.
    pub fn allows(&mut self, r#ref: &str, since: i64, is_reminder: bool, now: i64) -> bool {
        self.reminders.retain(|at| (0..DAY).contains(&(now - at)));
        if let Some((_, pushed)) = self.waits.get(r#ref).filter(|(start, _)| is_reminder && *start == since) {
            if now - since < 2 * (pushed - since) || self.reminders.len() >= MAX_REMINDERS_A_DAY {
                return false;
            }
            self.reminders.push(now);
        }
        self.waits.insert(r#ref.into(), (since, now));
        true
    }

    pub fn retain(&mut self, is_listed: impl Fn(&str) -> bool) {
        self.waits.retain(|r#ref, _| is_listed(r#ref));
    }
}

#[cfg(test)]
mod tests {
    use super::{DAY, Pace};

    #[test]
    fn forgotten_prompts_stay_within_the_daily_quota() {
        let pushes = |prompts: usize| {
            let mut pace = Pace::default();
            let alerts = (0..DAY).step_by(300).flat_map(|now| (0..prompts).map(move |id| (id, now)));
            let pushed = alerts.filter(|(id, now)| pace.allows(&id.to_string(), 0, *now > 0, *now));
            pushed.map(|(_, now)| now / 60).collect::<Vec<_>>()
        };
        assert_eq!(pushes(1), [0, 5, 10, 20, 40, 80, 160, 320, 640, 1280]);
        assert_eq!(pushes(40).len(), 40 + 100);
    }
}
