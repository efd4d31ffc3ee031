//! Makes Rust crates count what runs.
//!
//! [`rewrite`] is a pure function from a file's text to its probed text and units. [`wrapper`]
//! stands in for rustc, applies that to each file of a crate, and compiles the result.

pub mod rewrite;
pub mod wrapper;
