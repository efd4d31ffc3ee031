//! `cargo cover` end to end, with real Cargo.
#![cfg(unix)]

mod affected;
mod builds;
mod commands;
mod deployed;
mod fleet;
mod generated;
mod hazards;
mod marks;
mod per_test;
mod project;
mod real_go;
mod safety_net;
mod targets;
