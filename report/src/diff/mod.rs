//! Unified diffs: which lines of which files changed.

mod header;
mod parse;

use crate::Error;
use std::fs;
use std::ops::Range;
use std::path::Path;

/// The changes between two trees. [`crate::git::changes_since`] gets one from git.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    /// What the user called it: a revision or a file.
    pub name: String,
    /// The commit on the old side, if git made the diff.
    pub merge_base: Option<String>,
    /// The changed files.
    pub files: Vec<ChangedFile>,
}

/// A file that was added, deleted, renamed or edited.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangedFile {
    /// Its path on the old side, unless it was added.
    pub old_path: Option<String>,
    /// Its path on the new side, unless it was deleted.
    pub new_path: Option<String>,
    /// In order, without context. A change of line ends or byte order mark is no change.
    pub hunks: Vec<Hunk>,
}

/// Adjacent lines that replace others. Lines count from 1, and an empty range stands before the
/// line at which it starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    /// The lines that were removed.
    pub old: Range<u32>,
    /// The lines that were added.
    pub new: Range<u32>,
    /// The text of each line of [`Hunk::new`].
    pub added: Vec<String>,
}

impl Diff {
    /// Reads the output of `git diff` or `diff -u` from a file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = fs::read(path).map_err(Error::reading(path))?;
        Self::parse(&bytes, &path.display().to_string())
    }

    /// Parses the output of `git diff` or `diff -u`.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self, Error> {
        let name = name.to_owned();
        match parse::files(&String::from_utf8_lossy(bytes)) {
            Ok(files) => Ok(Self {
                name,
                merge_base: None,
                files,
            }),
            Err(problem) => Err(Error::Diff { name, problem }),
        }
    }
}
