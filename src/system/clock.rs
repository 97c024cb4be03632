use crate::session::Millis;

pub fn now() -> Millis {
    jiff::Timestamp::now().as_millisecond()
}

pub fn micros() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

/// Reads an RFC 3339 time.
pub fn parse(text: &str) -> Option<Millis> {
    text.parse().ok().map(jiff::Timestamp::as_millisecond)
}
