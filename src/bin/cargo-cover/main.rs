//! The `cargo cover` command.

fn main() {}
