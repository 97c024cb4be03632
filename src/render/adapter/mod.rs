//! All that lies between burgee and the handlebars crate, which parses and renders the templates.

pub mod call;
pub mod compile;
pub mod json;
pub mod run;
mod scan;
