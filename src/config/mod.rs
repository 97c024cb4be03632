//! `config.toml`. Every key is optional, and a mistake is a problem on show rather than a failure.

pub mod alerts;
pub mod cue;
mod edit;
mod history;
pub mod last_good;
mod lenient;
mod load;
pub mod machines;
pub mod outputs;
mod privacy;
pub mod schema;
pub mod sessions;
mod settings;
pub mod sources;
pub mod suggest;
pub mod theme;
pub mod usage;
pub mod values;

pub use edit::{accept, get, remove_machine, restore, set, set_machine, unset};
pub use lenient::position;
pub use load::{is_set, line_of};
pub use privacy::Retention;
pub use settings::Config;
