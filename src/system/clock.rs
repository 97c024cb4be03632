use super::simulation;
use crate::session::Millis;

pub fn now() -> Millis {
    simulation::ask(|it| it.now).unwrap_or_else(|| jiff::Timestamp::now().as_millisecond())
}

pub fn micros() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

/// Reads an RFC 3339 time.
pub fn parse(text: &str) -> Option<Millis> {
    text.parse().ok().map(jiff::Timestamp::as_millisecond)
}

/// When the machine last started.
pub fn booted_at() -> Millis {
    now() - uptime() / 1000 * 1000
}

pub fn uptime() -> Millis {
    // Both go on while it sleeps.
    #[cfg(target_os = "linux")]
    let clock = rustix::time::ClockId::Boottime;
    #[cfg(not(target_os = "linux"))]
    let clock = rustix::time::ClockId::Monotonic;
    let time = rustix::time::clock_gettime(clock);
    time.tv_sec * 1000 + time.tv_nsec / 1_000_000
}
