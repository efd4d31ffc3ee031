//! What a program can do with its own counters, as with Go's `runtime/coverage`.

use crate::{archive, platform};

/// Why the counters could not be written or cleared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The program was not built by `cargo cover`.
    NotInstrumented,
    /// `RUSTCOVERDIR` is not set, or the target has no files.
    NoDirectory,
    /// The directory could not be written.
    Unwritable,
    /// The target has no source of random run ids.
    NoRunId,
}

impl core::fmt::Display for Error {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str(match self {
            Self::NotInstrumented => {
                "the program has no counters; build it with `cargo cover build`"
            }
            Self::NoDirectory => {
                "there is no coverage directory; set RUSTCOVERDIR, or use `write_to`"
            }
            Self::Unwritable => {
                "cannot write to RUSTCOVERDIR; check its permissions and free space"
            }
            Self::NoRunId => "this target cannot make a run id; use `write_run_to`",
        })
    }
}

impl core::error::Error for Error {}

/// Writes the counters so far to `RUSTCOVERDIR` as a counter file that Go can read too.
///
/// Snapshots are cumulative. `covdata` counts a run once however many of them it is given.
pub fn snapshot() -> Result<(), Error> {
    platform::snapshot()
}

/// Sets the counters to zero and starts a new run. The old run stays in `RUSTCOVERDIR`.
pub fn clear() -> Result<(), Error> {
    platform::clear()
}

/// Hands the meta file and the counters so far to `sink`, in pieces, as a tar archive that
/// `covdata` takes as an input. `sink` must not call the functions of this crate.
pub fn write_to(mut sink: impl FnMut(&[u8])) -> Result<(), Error> {
    platform::write_programs(&mut sink, None)?;
    archive::write_end(&mut sink);
    Ok(())
}

/// As [`write_to`], for targets that cannot make a run id themselves, such as WebAssembly.
///
/// Give every archive of a run the same `run_id`, and choose a new random one at each start and
/// after each [`clear`]: archives with one id count once, and those with different ids add up.
pub fn write_run_to(run_id: u128, mut sink: impl FnMut(&[u8])) -> Result<(), Error> {
    platform::write_programs(&mut sink, Some(run_id.to_be_bytes()))?;
    archive::write_end(&mut sink);
    Ok(())
}
