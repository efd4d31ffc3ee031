//! One coverage model, and the reports and gates that read it.

mod config;
mod error;
pub mod gate;
mod globs;
pub mod model;

pub use config::Config;
pub use error::Error;
pub use globs::Globs;
