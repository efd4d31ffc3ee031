//! `cargo cover` end to end, with real Cargo.

mod hazards;
mod marks;
mod project;
