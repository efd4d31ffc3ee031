//! The `covdata` command.

fn main() {}
