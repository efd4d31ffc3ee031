//! Reads, writes and merges coverage data in Go's format, with extensions for Rust.
#![allow(dead_code)]

mod atomic;
mod codec;
mod data;
mod error;
pub mod limits;
mod note;
mod options;
mod package;
mod program;
mod rust;
mod suite;
mod test;

pub use atomic::write_atomically;
pub use data::{CountedPackage, Data, Runs, seal};
pub use error::{DecodeError, Error};
pub use note::Note;
pub use options::{FailureMode, Progress, ReadOptions};
pub use package::{Function, Mode, Package, Position, Span, Unit};
pub use program::meta_file;
pub use rust::{
    Branch, BranchKind, Condition, CrateInfo, Decision, FunctionDetail, FunctionKind, Next, Region,
    RegionKind, Skip, SkipKind, SourceFile, SourceHash, is_test_path,
};
pub use suite::Suite;
pub use test::{Test, TestKind, Tests};
