//! The runtime linked into instrumented programs, and the one definition of their files' layout.
//!
//! It has no dependencies, never allocates through the program's allocator and needs only `core`.
//! `cargo cover` compiles it with the user's compiler and adds it to their crates, so a program
//! depends on it only to call [`snapshot`], [`clear`], [`write_to`] or [`write_run_to`]. In a plain
//! build those return [`Error::NotInstrumented`].
//!
//! The injected copy is built with `--cfg cover_injected`, with `--cfg cover_count` in count mode,
//! and with `--cfg cover_unstable` if the compiler accepts the unstable items that it enables.
#![no_std]
#![cfg_attr(
    cover_unstable,
    allow(internal_features),
    feature(allow_internal_unstable, const_eval_select, core_intrinsics)
)]

/// Chooses items by whether the target has files and memory mappings that we know how to use.
macro_rules! if_hosted {
    ({ $($hosted:item)* } else { $($bare:item)* }) => {
        if_hosted!(@ any(
            windows,
            target_os = "macos",
            all(target_os = "linux", any(
                target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64",
                target_arch = "x86", target_arch = "arm",
            )),
        ), { $($hosted)* } { $($bare)* });
    };
    (@ $test:meta, { $($hosted:item)* } { $($bare:item)* }) => {
        $(#[cfg($test)] $hosted)*
        $(#[cfg(not($test))] $bare)*
    };
}

if_hosted!({
    mod hosted;
    mod sys;
    use hosted as platform;
} else {
    mod bare;
    use bare as platform;
});

mod archive;
mod constructors;
mod control;
mod digest;
pub mod format;
#[allow(
    clippy::crate_in_macro_def,
    reason = "the counters are the calling crate's"
)]
mod forms;
mod probe;
mod registry;
#[cfg(not(cover_injected))]
mod sources;
mod text;

pub use control::{Error, clear, snapshot, write_run_to, write_to};
#[cfg(not(cover_injected))]
#[doc(hidden)]
pub use sources::SOURCES;

/// What generated code refers to.
#[doc(hidden)]
pub mod private {
    pub use crate::constructors::register_all;
    pub use crate::platform::{count_without_block, finish, start};
    pub use crate::probe::*;
    pub use crate::registry::{Build, Crate};
    pub use ::core;
    pub use core::{arch::asm, concat};
}
