//! Plan limits: the endpoint, the token and the pace.
