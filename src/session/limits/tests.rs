use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const START: i64 = 1_800_000_000;
const MINUTE: i64 = 60;
const HOUR: i64 = 3600;

/// One window of one account. Times count from `START`.
#[derive(Clone, PartialEq, Debug)]
struct Plan {
    limits: Limits,
    minutes: u32,
    reset: Option<i64>,
}

impl Plan {
    fn new(minutes: u32, reset: i64) -> Self {
        Self { limits: Limits::default(), minutes, reset: Some(reset) }
    }

    fn say(&mut self, session: &str, origin: Origin, at: i64, percent: f64) -> &mut Self {
        let figure = Figure::of(self.minutes, percent, self.reset.map(|reset| START + reset));
        let (key, reading) = (Key::parse("claude", session).unwrap(), Reading::new(figure, origin).unwrap());
        self.limits.record(&key, Path::new("/c"), (START + at) * 1000, &reading);
        self
    }

    fn read(&mut self, at: i64, percent: f64) -> &mut Self {
        self.say("log", Origin::Dated, at, percent)
    }

    fn current(&self, now: i64) -> Option<&CurrentFigure> {
        self.limits.account("claude", Path::new("/c"))?.windows_at(START + now).next()
    }

    fn percent(&self, now: i64) -> Option<f64> {
        self.current(now).map(|current| current.figure.percent)
    }

    fn pace(&self, now: i64) -> Option<Pace> {
        self.current(now).unwrap().pace(START + now)
    }
}

#[test]
fn windows_are_named_by_length() {
    let names = [1, 30, 60, 90, 299, 300, 1440, 10_079, 43_200].map(length_name);
    assert_eq!(names, ["1m", "30m", "1h", "90m", "5h", "5h", "1d", "7d", "30d"]);
}

#[test]
fn rounding_neither_uses_a_window_up_nor_drops_it() {
    let percent = |raw| Figure::of(300, raw, None).map(|figure| figure.percent);
    let raw = [17.299_999, 99.97, 100.000_001, 100.2, -0.1, f64::NAN];
    assert_eq!(raw.map(percent), [Some(17.3), Some(99.9), Some(100.0), None, None, None]);
}

#[test]
fn a_redraw_changes_nothing_not_even_the_age() {
    let mut plan = Plan::new(FIVE_HOURS, 4 * HOUR);
    let before = plan.say("a", Origin::Repeated { served: 5 }, 0, 20.0).clone();
    assert_eq!(*plan.say("a", Origin::Repeated { served: 5 }, HOUR, 20.0), before);
    plan.say("a", Origin::Repeated { served: 9 }, HOUR, 20.0);
    assert_eq!(plan.current(HOUR).unwrap().read_at, START + HOUR);
}

#[test]
fn an_older_reading_that_arrives_late_is_ignored() {
    assert_eq!(Plan::new(FIVE_HOURS, HOUR).read(100, 5.0).read(50, 80.0).percent(100), Some(5.0));
}

#[test]
fn a_later_window_replaces_at_once_and_an_earlier_one_when_confirmed() {
    let mut plan = Plan::new(FIVE_HOURS, HOUR);
    plan.read(0, 80.0).reset = Some(5 * HOUR);
    assert_eq!(plan.read(1, 3.0).percent(1), Some(3.0));
    plan.reset = Some(2 * HOUR);
    assert_eq!(plan.read(2, 50.0).percent(2), Some(3.0));
    assert_eq!(plan.read(3, 51.0).percent(3), Some(51.0));
    assert_eq!(plan.percent(2 * HOUR), None);
}

#[test]
fn a_figure_with_no_reset_time_holds_for_its_windows_length() {
    let mut plan = Plan { reset: None, ..Plan::new(FIVE_HOURS, 0) };
    plan.read(0, 40.0);
    assert_eq!((plan.percent(5 * HOUR - 1), plan.percent(5 * HOUR)), (Some(40.0), None));
}

#[test]
fn readings_count_again_after_the_clock_is_set_back() {
    let mut plan = Plan::new(FIVE_HOURS, 4 * HOUR);
    plan.read(HOUR, 10.0).limits.rewind((START + 5) * 1000, START * 1000);
    assert_eq!(plan.read(1, 12.0).percent(1), Some(12.0));
}

#[test]
fn pace_says_when_it_runs_out_or_that_it_lasts() {
    let pace = |reset| Plan::new(FIVE_HOURS, reset).read(0, 40.0).read(30 * MINUTE, 60.0).pace(31 * MINUTE);
    assert_eq!(pace(4 * HOUR), Some(Pace::RunsOut(START + 90 * MINUTE)));
    assert_eq!(pace(89 * MINUTE), Some(Pace::Lasts));
    let flat = Plan::new(FIVE_HOURS, HOUR).read(0, 99.0).read(20 * MINUTE, 99.0).pace(20 * MINUTE);
    assert_eq!(flat, Some(Pace::Lasts));
}

#[test]
fn pace_forgets_an_old_burst() {
    let mut plan = Plan::new(FIVE_HOURS, 5 * HOUR);
    plan.read(0, 0.0).read(20 * MINUTE, 70.0).read(60 * MINUTE, 71.0).read(100 * MINUTE, 72.0);
    assert_eq!(plan.pace(100 * MINUTE), Some(Pace::Lasts));
}

#[test]
fn pace_says_nothing_with_too_little_data() {
    let plan = || Plan::new(FIVE_HOURS, 4 * HOUR);
    assert_eq!(plan().read(0, 90.0).pace(0), None, "one reading");
    assert_eq!(plan().read(0, 10.0).read(9 * MINUTE, 60.0).pace(9 * MINUTE), None, "a few minutes");
    assert_eq!(plan().read(0, 90.0).read(10 * MINUTE, 91.0).pace(10 * MINUTE), None, "one rounding step");
    assert_eq!(plan().read(0, 10.0).read(HOUR, 60.0).pace(HOUR + 16 * MINUTE), None, "work has stopped");
    assert_eq!(plan().read(0, 10.0).read(HOUR, 99.0).pace(HOUR + 5 * MINUTE), None, "the end has passed");
    assert_eq!(plan().read(0, 10.0).read(HOUR, 100.0).pace(HOUR), None, "used up");
}

#[test]
fn a_week_is_not_judged_by_an_afternoon_unless_the_end_is_near() {
    let week = || Plan::new(SEVEN_DAYS, 144 * HOUR);
    assert_eq!(week().read(0, 10.0).read(4 * HOUR, 20.0).pace(4 * HOUR), None);
    let pace = week().read(0, 85.0).read(4 * HOUR, 95.0).pace(4 * HOUR);
    assert_eq!(pace, Some(Pace::RunsOut(START + 6 * HOUR)));
    let pace = week().read(0, 10.0).read(24 * HOUR, 40.0).pace(24 * HOUR);
    assert_eq!(pace, Some(Pace::RunsOut(START + 72 * HOUR)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Sessions take turns to get a reply or to redraw, and some had their last reply before we listened.
    #[test]
    fn the_newest_reply_always_stands(steps in prop::collection::vec((0..100usize, 0..3u8), 1..300)) {
        let mut plan = Plan::new(FIVE_HOURS, 5 * HOUR);
        let mut sessions: Vec<_> = (0..100).map(|index| (0, f64::from(index % 10))).collect();
        let mut truth = 10.0;
        plan.read(0, truth);
        for (step, (index, action)) in (1..).zip(steps) {
            if action == 0 {
                truth = f64::min(truth + 0.5, 100.0);
                sessions[index] = (sessions[index].0 + 1, truth);
            }
            let (served, percent) = sessions[index];
            plan.say(&format!("s{index}"), Origin::Repeated { served }, step * 50, percent);
            prop_assert_eq!(plan.percent(step * 50), Some(truth));
        }
        prop_assert!(serde_json::to_string(&plan.limits).unwrap().len() < 5000);
    }
}
