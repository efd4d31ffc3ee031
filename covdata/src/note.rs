//! What a user should be told about a result.

use crate::Error;
use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

/// A warning. Its `Display` is one line, without a prefix.
#[derive(Debug)]
#[non_exhaustive]
pub enum Note {
    /// The inputs hold no coverage data.
    NoData,
    /// An unusable file was left out.
    Skipped(Error),
    /// These files start like coverage files, but their names have been changed.
    Misnamed(Vec<PathBuf>),
    /// Flags were combined with counts, so the result has only flags.
    MixedModes,
    /// This `-pkg` pattern matches no package.
    UnmatchedPattern(String),
    /// There are runs, but the selection leaves none.
    NoRunSelected,
    /// This many runs reach outside the chosen period, and count whole.
    BeyondPeriod(u64),
    /// Counts in these functions are larger than Go's format can hold.
    Saturated(Vec<String>),
    /// The data is of several versions of these files.
    VersionClash(Vec<String>),
    /// Go's `-pcombine` has put several versions of these files into one package.
    Blended(Vec<String>),
    /// These functions have counts from an older version, which do not apply to the newest.
    LeftOut(Vec<String>),
    /// An operand of a set operation has no run of these programs.
    NoCounterpart(PathBuf, Vec<String>),
    /// An operand of a set operation has only other versions of these functions.
    NotComparable(PathBuf, Vec<String>),
}

impl Note {
    /// A note about `items`, each once and sorted, if there are any.
    pub(crate) fn listing(
        note: impl FnOnce(Vec<String>) -> Self,
        items: impl IntoIterator<Item = String>,
    ) -> Option<Self> {
        let items = BTreeSet::from_iter(items);
        (!items.is_empty()).then(|| note(items.into_iter().collect()))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoData => write!(f, "no applicable files found in input directories"),
            Self::Skipped(error) => write!(f, "skipped {error}"),
            Self::Misnamed(files) => {
                let names: Vec<_> = files
                    .iter()
                    .map(|file| file.display().to_string())
                    .collect();
                write!(
                    f,
                    "ignored links or files that are not named like coverage files: {}",
                    Few(&names)
                )
            }
            Self::MixedModes => write!(
                f,
                "the inputs mix set mode with counts, so the result is in set mode: hit or missed"
            ),
            Self::UnmatchedPattern(pattern) => write!(f, "-pkg={pattern} matches no package"),
            Self::NoRunSelected => write!(f, "the selection matches no run"),
            Self::BeyondPeriod(runs) => write!(
                f,
                "{runs} of the selected runs may reach outside the period; counters are cumulative, \
                 so they count whole, which errs towards \"used\""
            ),
            Self::Saturated(functions) => {
                write!(
                    f,
                    "counts overflow 32 bits and stay at {} in {}",
                    u32::MAX,
                    Few(functions)
                )
            }
            Self::VersionClash(files) => {
                write!(
                    f,
                    "the data is of different versions of {}; showing the version that ran last",
                    Few(files)
                )
            }
            Self::Blended(files) => write!(
                f,
                "different versions were combined for good, so the figures are too low for {}",
                Few(files)
            ),
            Self::LeftOut(functions) => write!(
                f,
                "left out the counts of other versions of {}",
                functions.join(", ")
            ),
            Self::NoCounterpart(input, programs) => {
                write!(f, "{} has no run of {}", input.display(), Few(programs))
            }
            Self::NotComparable(input, functions) => write!(
                f,
                "{} has a different version of these functions, so they count as not run there: {}",
                input.display(),
                Few(functions)
            ),
        }
    }
}

/// The start of a list that may be long.
struct Few<'a>(&'a [String]);

impl fmt::Display for Few<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (shown, others) = self.0.split_at(self.0.len().min(5));
        f.write_str(&shown.join(", "))?;
        match others.len() {
            0 => Ok(()),
            others => write!(f, " and {others} more"),
        }
    }
}
