//! What the commands of `[[values]]` last printed. It lives only in the memory of the watcher that ran them.

use std::collections::BTreeMap;

/// By the `ref` of the session that the command ran for, which is empty if it runs once for all.
pub type Results = BTreeMap<String, Result<String, String>>;

/// By the value's name.
pub type Values = BTreeMap<String, Results>;
