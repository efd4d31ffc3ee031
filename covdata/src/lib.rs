//! Reads, writes and merges coverage data in Go's format, with extensions for Rust.

mod package;
mod rust;
mod suite;

pub use package::{Function, Mode, Package, Position, Span, Unit};
pub use rust::{
    Branch, BranchKind, Condition, CrateInfo, Decision, FunctionDetail, FunctionKind, Next, Region,
    RegionKind, Skip, SkipKind, SourceFile, SourceHash,
};
pub use suite::Suite;
