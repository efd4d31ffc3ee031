//! What the `cargo cover` and `covdata` commands share.

pub mod input;
pub mod report;
