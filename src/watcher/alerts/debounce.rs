use crate::session::Millis;

/// Alerts this close together are one burst. Two about one session are always further apart.
const GAP: Millis = 1500;
/// A steady stream of them is still heard this often.
const MAX_LENGTH: Millis = 30_000;

/// Gives a burst of alerts one sound.
#[derive(Default)]
pub struct Debounce {
    /// When the burst began, and its latest alert.
    burst: Option<(Millis, Millis)>,
}

impl Debounce {
    /// Whether an alert that has a sound may play it.
    pub fn allows(&mut self, now: Millis) -> bool {
        let goes_on = |(began, latest): &(Millis, Millis)| {
            (0..GAP).contains(&(now - latest)) && now - began < MAX_LENGTH
        };
        let burst = self.burst.filter(goes_on);
        self.burst = Some((burst.map_or(now, |(began, _)| began), now));
        burst.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_rings_once_and_a_stream_twice_a_minute() {
        let rung = |times: Vec<Millis>| {
            let mut debounce = Debounce::default();
            times.into_iter().filter(|at| debounce.allows(*at)).collect::<Vec<_>>()
        };
        assert_eq!(rung(vec![0, 0, 1000, 2400, 4400]), [0, 4400]);
        assert_eq!(rung((0..70).map(|second| second * 1000).collect()), [0, 30_000, 60_000]);
        assert_eq!(rung(vec![9000, 1000]), [9000, 1000], "the clock was set back");
    }
}
