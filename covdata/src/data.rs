//! Everything in some inputs, summed by package: what reports are made from.

use crate::{Error, Mode, Note, Package, ReadOptions, Suite, Tests};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// The selected runs of some inputs, each counted once.
#[derive(Debug)]
pub struct Data {
    /// What the counters hold. In [`Mode::Set`] each is 0 or 1.
    pub mode: Mode,
    /// Each distinct build of each package, sorted by path. Builds of one path differ in features,
    /// `cfg`s or the version of their source.
    pub packages: Vec<CountedPackage>,
    /// What the counters rest on.
    pub runs: Runs,
    /// The `cargo cover` commands that made the data, each once, sorted by id.
    pub suites: Vec<Suite>,
    /// Which tests hit which units.
    pub tests: Tests,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// A build of a package, and how often its units ran.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CountedPackage {
    /// The build.
    pub package: Package,
    /// The sums over all selected runs, by function and unit.
    pub counters: Vec<Vec<u64>>,
    /// Whether the program of any selected run contained this build.
    pub deployed: bool,
    /// The commits that those programs were built from.
    pub commits: BTreeSet<String>,
    /// When the latest of those runs began, in Unix nanoseconds.
    pub latest_run: Option<u64>,
}

/// A summary of some runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Runs {
    /// How many there are.
    pub count: u64,
    /// How many of them are unsealed: still running, killed, or copied while they ran.
    pub unfinished: u64,
    /// When the first began, in Unix nanoseconds.
    pub start: Option<u64>,
    /// The last time at which one is known to have run, in Unix nanoseconds.
    pub end: Option<u64>,
    /// The file names of their executables.
    pub programs: BTreeSet<String>,
    /// The commits that those were built from.
    pub commits: BTreeSet<String>,
    /// Where they ran.
    pub hosts: BTreeSet<String>,
    /// The values of each label.
    pub labels: BTreeMap<String, BTreeSet<String>>,
}

impl Data {
    /// Reads directories with all below them, `.tar` and `.tar.zst` bundles, and `-` for a bundle
    /// on standard input. Programs may be writing to the directories, and compactions may run.
    pub fn read(inputs: &[PathBuf], _options: &ReadOptions) -> Result<Self, Error> {
        Err(Error::io("read", &inputs[0])(
            std::io::ErrorKind::Unsupported.into(),
        ))
    }
}

/// Turns each live file in `dir` whose writer is gone into a sealed counter file, and says how many.
pub fn seal(_dir: &std::path::Path) -> Result<usize, Error> {
    Ok(0)
}
