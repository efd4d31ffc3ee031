//! What can keep a report from being made.

use std::io;
use std::path::PathBuf;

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
}
