//! Reads, writes and merges coverage data in Go's format, with extensions for Rust.
//!
//! Data from Go 1.20 to 1.26 and from `cargo cover` is read alike. An *input* is a directory with
//! all below it, a `.tar` or `.tar.zst` bundle, or `-` for a bundle on standard input. Whatever
//! copies and merges of a run the inputs hold, it is counted once.
//!
//! | To | Use |
//! |---|---|
//! | get the counters of each package | [`Data::read`] |
//! | print Go's reports | [`Profile`], [`Dump`] |
//! | combine data | [`merge`], [`compare`] |
//! | keep a directory small | [`compact`], [`seal`] |
//! | see what is there | [`runs`], [`verify`], [`markers`] |
//! | describe a package | [`Package::encode`], [`meta_file`], [`Suite::write`] |
//!
//! ```
//! use covdata::{Data, Programs, ReadOptions};
//!
//! # let golden = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/go/count");
//! # let (monday, tuesday) = (golden.join("a"), golden.join("b"));
//! # let scratch = tempfile::tempdir()?;
//! let week = scratch.path().join("week.tar.zst");
//! let options = ReadOptions::default();
//! for note in covdata::merge(&[monday.clone(), tuesday], &week, &options, Programs::Separate)? {
//!     eprintln!("warning: {note}");
//! }
//! // Monday's two runs are in the bundle already, so they are not counted again.
//! let data = Data::read(&[week, monday], &options)?;
//! assert_eq!(data.runs.count, 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing here prints. A failure is an [`Error`], and whatever else the user should know is a
//! [`Note`]. No input causes a panic, and [`limits`] bounds what one can cost.
#![forbid(unsafe_code)]

mod atomic;
mod blob;
mod carry;
mod codec;
mod compact;
mod compare;
mod data;
mod dump;
mod error;
mod facts;
#[cfg(fuzzing)]
pub mod fuzzing;
mod hits;
mod identity;
mod inspect;
pub mod limits;
mod lock;
mod merge;
mod note;
mod options;
mod output;
mod package;
mod profile;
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
mod versions;

pub use atomic::write_atomically;
pub use carry::carry_tests;
pub use compact::{Compaction, compact};
pub use compare::{Operation, compare};
pub use data::{CountedPackage, Data, Runs};
pub use dump::Dump;
pub use error::{DecodeError, Error};
pub use inspect::{Marker, RunEntry, Verification, is_data, markers, runs, verify};
pub use merge::{Programs, merge};
pub use note::Note;
pub use options::{FailureMode, Progress, ReadOptions};
pub use package::{Function, Mode, Package, Position, Span, Unit};
pub use profile::Profile;
pub use program::meta_file;
pub use rust::{
    Branch, BranchKind, Condition, CrateInfo, Decision, FunctionDetail, FunctionKind, Next, Region,
    RegionKind, Skip, SkipKind, SourceFile, SourceHash, is_test_path,
};
pub use seal::seal;
pub use suite::Suite;
pub use test::{Test, TestKind, Tests};
