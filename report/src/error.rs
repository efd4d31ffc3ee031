//! What can keep a report from being made.

use std::io;
use std::path::{Path, PathBuf};

/// Why a report could not be made. Each message names the cause and, where there is one, the fix.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read.
    #[error("cannot read {}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file or directory could not be written.
    #[error("cannot write {}", path.display())]
    Write {
        /// The file or directory.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The HTML report would replace a file that no report wrote.
    #[error(
        "{} is in the way, and is not part of an earlier report; move it, or choose another \
         --output-dir",
        path.display()
    )]
    Foreign {
        /// The file.
        path: PathBuf,
    },
    /// The manifest or its settings are wrong.
    #[error("{}: {problem}", path.display())]
    Config {
        /// The manifest.
        path: PathBuf,
        /// What is wrong.
        problem: String,
    },
    /// The config's pattern is wrong.
    #[error("`ignore-filename-regex` in Cargo.toml is not valid")]
    Regex(#[from] regex::Error),
    /// Git could not answer.
    #[error("{0}")]
    Git(String),
    /// A diff is damaged, or is not of these sources.
    #[error("cannot use the diff `{name}`: {problem}")]
    Diff {
        /// The file or revision.
        name: String,
        /// What is wrong.
        problem: String,
    },
    /// Go data has no hashes that could tell which functions are unchanged.
    #[error(
        "the data holds several versions of {0}, and Go's counters cannot be matched across \
         versions; report on the runs of one release at a time"
    )]
    GoVersions(String),
    /// Go data describes a file larger than any that is real.
    #[error("the blocks of {0} span more than {MAX_GO_LINES} lines; the data is damaged")]
    GoTooLong(String),
}

/// The most lines that the blocks of one Go file may span together.
pub(crate) const MAX_GO_LINES: u64 = 10_000_000;

impl Error {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Read {
            path: path.into(),
            source,
        }
    }
}
