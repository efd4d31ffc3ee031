//! Reads, writes and merges coverage data in Go's format, with extensions for Rust.
#![allow(dead_code)]

mod atomic;
mod blob;
mod codec;
mod data;
mod error;
mod facts;
mod hits;
pub mod limits;
mod lock;
mod note;
mod options;
mod package;
mod program;
mod run_file;
mod rust;
mod scan;
mod seal;
mod select;
mod source;
mod suite;
mod sum;
mod test;

pub use atomic::write_atomically;
pub use data::{CountedPackage, Data, Runs};
pub use error::{DecodeError, Error};
pub use note::Note;
pub use options::{FailureMode, Progress, ReadOptions};
pub use package::{Function, Mode, Package, Position, Span, Unit};
pub use program::meta_file;
pub use rust::{
    Branch, BranchKind, Condition, CrateInfo, Decision, FunctionDetail, FunctionKind, Next, Region,
    RegionKind, Skip, SkipKind, SourceFile, SourceHash, is_test_path,
};
pub use seal::seal;
pub use suite::Suite;
pub use test::{Test, TestKind, Tests};
