//! `cargo cover` end to end, with real Cargo.
#![cfg(unix)]

mod builds;
mod commands;
mod deployed;
mod fleet;
mod generated;
mod hazards;
mod marks;
mod project;
mod real_go;
mod safety_net;
mod targets;
