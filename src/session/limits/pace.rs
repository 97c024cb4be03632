//! Whether a window lasts until its reset at the recent rate. Times are Unix seconds.

use serde::{Deserialize, Serialize};

use super::Figure;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
const MIN_SPAN: i64 = 10 * 60;
/// Figures come in whole percents, so a rise of one may be next to nothing.
const MIN_RISE: f64 = 2.0;
const MAX_POINTS: i64 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Lasts,
    RunsOut(i64),
}

/// Recent times and percentages, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct History(Vec<(i64, f64)>);

impl History {
    pub fn extend(&mut self, figure: &Figure, at: i64) {
        let recent = recent(figure);
        self.0.retain(|(then, _)| at - then <= recent);
        if self.0.last().is_none_or(|(then, _)| at - then >= recent / MAX_POINTS) {
            self.0.push((at, figure.percent));
        }
    }

    /// Worked out as of the last reading, so that the result does not change between readings.
    pub fn pace(&self, figure: &Figure, read_at: i64, now: i64) -> Option<Pace> {
        let (resets_at, (began, was)) = (figure.resets_at?, *self.0.first()?);
        let (span, rise, left) = (read_at - began, figure.percent - was, 100.0 - figure.percent);
        if left <= 0.0 || span < MIN_SPAN || now - read_at > recent(figure) / 4 {
            return None;
        }
        let to_go = left / rise * span as f64;
        // A few hours' rate does not predict a whole week, so a distant forecast is not trusted.
        if is_long(figure) && span < DAY && to_go > span as f64 {
            return None;
        }
        if to_go >= (resets_at - read_at) as f64 {
            return Some(Pace::Lasts);
        }
        let end = read_at + to_go as i64;
        (rise >= MIN_RISE && end > now).then_some(Pace::RunsOut(end))
    }
}

fn is_long(figure: &Figure) -> bool {
    figure.minutes.is_none_or(|minutes| i64::from(minutes) * 60 > DAY)
}

/// How far back the rate is measured.
fn recent(figure: &Figure) -> i64 {
    if is_long(figure) { 2 * DAY } else { HOUR }
}
