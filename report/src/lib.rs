//! One coverage model, and the reports and gates that read it.

mod baseline;
mod build;
mod config;
pub mod diff;
mod error;
pub mod export;
pub mod gaps;
pub mod gate;
pub mod git;
mod globs;
pub mod html;
pub mod mcdc;
pub mod model;
mod patch;
pub mod per_test;
mod provenance;
mod scope;
mod sources;
pub mod terminal;
pub mod unused;
pub mod words;

pub use config::Config;
pub use error::Error;
pub use globs::Globs;
pub use patch::PatchContext;
pub use scope::Scope;
pub use sources::Sources;
