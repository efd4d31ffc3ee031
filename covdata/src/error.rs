//! What can go wrong, worded for the person who has to fix it.

use std::io;
use std::path::{Path, PathBuf};

/// Why coverage data could not be read or written. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused an operation.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        /// What was tried, such as `read`.
        action: &'static str,
        /// The file or directory.
        path: PathBuf,
        /// The system's answer.
        cause: io::Error,
    },
    /// A file is damaged, too new or past a limit.
    #[error("{}: {cause}", file.display())]
    Unusable {
        /// The file. An entry of a bundle is named as if the bundle were a directory.
        file: PathBuf,
        /// What is wrong with it.
        cause: DecodeError,
    },
    /// Counters came without the meta file that says what they count.
    #[error("{}: orphaned: no input holds a usable {meta}", file.display())]
    Orphan {
        /// The counter file.
        file: PathBuf,
        /// The name of the missing meta file.
        meta: String,
    },
    /// Two files hold counts of some of the same runs, which cannot be taken apart again.
    #[error(
        "{} shares some but not all of its runs with {}, so adding them would count those twice",
        file.display(), other.display()
    )]
    Overlap {
        /// A merged file.
        file: PathBuf,
        /// A file that holds some of the same runs.
        other: PathBuf,
    },
    /// A selection met a merged file that holds the chosen host or Go program, and others.
    #[error("{} sums the runs of several hosts or programs, which can no longer be told apart", .0.display())]
    Folded(PathBuf),
    /// Some programs count blocks and others count functions.
    #[error("the inputs mix per-block and per-function counters, which cannot be combined")]
    MixedGranularity,
    /// Skipping the unusable files left nothing. This is the first of them.
    #[error("no input is usable: {0}")]
    NothingUsable(Box<Error>),
    /// The result would be mixed up with an input, or replace one that it does not contain.
    #[error("{} is among the inputs, which writing it would change", .0.display())]
    OutputIsInput(PathBuf),
    /// Files kept vanishing during every attempt to read them.
    #[error("{} changed during every attempt to read it", .0.display())]
    Unsettled(PathBuf),
}

impl Error {
    /// Wraps the failure of `action` on `path`, for use with `map_err`.
    pub(crate) fn io<'a>(action: &'static str, path: &'a Path) -> impl Fn(io::Error) -> Self + 'a {
        move |cause| Self::Io {
            action,
            path: path.to_owned(),
            cause,
        }
    }

    /// Names the file that could not be decoded, for use with `map_err`.
    pub(crate) fn in_file(file: &Path) -> impl Fn(DecodeError) -> Self + '_ {
        move |cause| Self::Unusable {
            file: file.to_owned(),
            cause,
        }
    }

    /// Whether a file or directory was not there.
    pub(crate) fn is_not_found(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::NotFound)
    }

    /// The next step for the user of a command, where the message does not imply it.
    pub fn help(&self) -> Option<&'static str> {
        Some(match self {
            Self::Unusable {
                cause: DecodeError::TooNew { .. },
                ..
            } => "upgrade cargo-cover to read this file",
            Self::Unusable { .. } => {
                "copy the file again or delete it, or skip such files with `--failure-mode all`"
            }
            Self::Orphan { .. } => {
                "add the directory that holds the meta file, or skip such files with `--failure-mode all`"
            }
            Self::Overlap { .. } => "leave one of the two out, or merge the original runs again",
            Self::Folded(_) => {
                "select by a label instead: RUSTCOVERLABELS=host=NAME keeps hosts apart in merges"
            }
            Self::MixedGranularity => "read the two kinds of data separately",
            Self::OutputIsInput(_) => "give `-o` a new place outside the inputs",
            Self::Unsettled(_) => "try again, or pause whatever deletes files there",
            Self::Io { .. } | Self::NothingUsable(_) => return None,
        })
    }
}

/// Why some bytes are not what they should be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end too early.
    #[error("truncated or damaged: it ends within its {0}")]
    Truncated(&'static str),
    /// A value cannot be right.
    #[error("damaged: {0}")]
    Invalid(&'static str),
    /// The content does not match its checksum or hash.
    #[error("damaged: the content does not match its {0}")]
    Mismatch(&'static str),
    /// An input that is not a directory is not a whole archive either.
    #[error("truncated or damaged, or neither a directory nor a .tar or .tar.zst bundle")]
    NotABundle,
    /// A later version of the format.
    #[error("damaged or written by a newer tool: its {what} has version {version}")]
    TooNew {
        /// The part that is versioned.
        what: &'static str,
        /// The version that it claims.
        version: u64,
    },
    /// Past one of the [`crate::limits`].
    #[error("past the limit of {limit} {what}")]
    TooLarge {
        /// What the limit counts.
        what: &'static str,
        /// The most that is allowed.
        limit: u64,
    },
}

/// Fails with [`DecodeError::Invalid`] unless `holds`.
pub(crate) fn require(holds: bool, otherwise: &'static str) -> Result<(), DecodeError> {
    if holds {
        Ok(())
    } else {
        Err(DecodeError::Invalid(otherwise))
    }
}

/// Fails with [`DecodeError::Mismatch`] unless `matches`. A fuzzer would never get past this.
pub(crate) fn require_match(matches: bool, what: &'static str) -> Result<(), DecodeError> {
    (matches || cfg!(fuzzing))
        .then_some(())
        .ok_or(DecodeError::Mismatch(what))
}

/// Fails unless `version` is one that we can read.
pub(crate) fn require_version(
    what: &'static str,
    version: impl Into<u64>,
    newest: impl Into<u64>,
) -> Result<(), DecodeError> {
    match version.into() {
        0 => Err(DecodeError::Invalid("its version is 0")),
        version if version > newest.into() => Err(DecodeError::TooNew { what, version }),
        _ => Ok(()),
    }
}
