//! One coverage model, and the reports and gates that read it.

mod config;
mod error;
pub mod gate;
mod globs;
pub mod html;
pub mod mcdc;
pub mod model;
pub mod per_test;
mod provenance;
pub mod unused;

pub use config::Config;
pub use error::Error;
pub use globs::Globs;
pub mod words;
