//! What the commands of `[[values]]` last printed. It lives only in the memory of the watcher that ran them.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// By the directory that the command ran in, which is empty unless it is run for each session.
pub type Results = BTreeMap<PathBuf, Result<String, String>>;

/// By the value's name.
pub type Values = BTreeMap<String, Results>;
