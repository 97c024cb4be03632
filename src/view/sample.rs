//! Made-up fleets, for previews and snapshots.
