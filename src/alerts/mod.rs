//! Telling the user, once, when a session needs them or finishes.
