//! Going to a session, and keeping the list tidy.
