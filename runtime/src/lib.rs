//! The runtime linked into instrumented programs, and the one definition of their files' layout.
//!
//! It has no dependencies, never allocates through the program's allocator and needs only `core`.
#![no_std]

pub mod format;
