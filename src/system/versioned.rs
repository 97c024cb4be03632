//! The envelope of every stored JSON file.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Versioned<T> {
    pub version: u32,
    pub data: T,
}
