//! What to read, and what to do about files that cannot be read.

use crate::TestKind;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

/// Chooses runs and packages. The default takes everything, and fails on any unusable file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Go's `-pkg` patterns, in which `...` matches any text. Empty keeps every package.
    pub packages: Vec<String>,
    /// Keys and the values that a run must have. A key is a label, or else `program`, `commit`
    /// (any prefix of it) or `host`. Values of one key are alternatives.
    pub conditions: Vec<(String, String)>,
    /// Leaves out runs that ended before this time, in Unix nanoseconds.
    pub since: Option<u64>,
    /// Leaves out runs that began after this time, in Unix nanoseconds.
    pub until: Option<u64>,
    /// If not empty, keeps only the runs of tests of these kinds.
    pub test_kinds: Vec<TestKind>,
    /// If not empty, keeps only the runs of tests that belong to these Cargo packages.
    pub test_packages: Vec<String>,
    /// Keeps only the runs that are credited to no test.
    pub without_tests: bool,
    /// What an unusable file leads to.
    pub failure_mode: FailureMode,
    /// Updated during the read, for another thread to show.
    pub progress: Option<Arc<Progress>>,
}

/// How many of the files must be unusable for a read to fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FailureMode {
    /// Any one.
    #[default]
    Any,
    /// All. Each one that is skipped gets a [`crate::Note::Skipped`].
    All,
    /// No number is enough: for a caller that wants the list.
    Never,
}

/// How far a read has come.
#[derive(Debug, Default)]
pub struct Progress {
    /// The counter files that have been read.
    pub done: AtomicU64,
    /// The counter files that have been found.
    pub total: AtomicU64,
}
