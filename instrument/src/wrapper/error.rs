//! Why the wrapper could not do its work. Errors in the user's code are not among these.

use std::path::{Path, PathBuf};

/// A failure of the wrapper itself.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or program could not be used.
    #[error("cannot use {}", path.display())]
    Io {
        /// The file or program.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// The compiler refused a task of ours.
    #[error("rustc failed to {task}:\n{message}")]
    Compiler {
        /// What it was asked.
        task: &'static str,
        /// What it said.
        message: String,
    },
    /// Probes broke the build, and `--strict` forbids leaving code out.
    #[error(
        "`{crate_name}` compiles, but not with probes; without --strict that code is left out\n{message}"
    )]
    Strict {
        /// The crate.
        crate_name: String,
        /// The compiler's errors, against the probed text.
        message: String,
    },
    /// A file could not be written.
    #[error(transparent)]
    Data(#[from] covdata::Error),
}

/// Names the file in an I/O error.
pub(super) trait At<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T, E: Into<std::io::Error>> At<T> for Result<T, E> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|error| Error::Io {
            path: path.to_owned(),
            source: error.into(),
        })
    }
}
