//! Putting burgee into the agents and hosts, checking it, and taking it out again.
