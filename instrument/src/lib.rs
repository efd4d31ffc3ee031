//! Rewrites Rust source so that it counts what runs.
