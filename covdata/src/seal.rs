//! Finishing the runs of programs that could not do so themselves.

use crate::lock::{inode, is_at};
use crate::source::{Inputs, Kind, Reach, Source};
use crate::{Error, FailureMode, compact};
use cover_runtime::format::live::{LiveFileHeader, Origin};
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// [Compacts](compact) `dir` if it has live files, which Go cannot read and whose runs have no end.
///
/// Unusable files are left, for a read to report.
pub fn seal(dir: &Path) -> Result<(), Error> {
    let inputs = [dir.to_owned()];
    let listing = Inputs::new(&inputs, None, Reach::OwnFiles).list(&mut Vec::new())?;
    if listing.files.iter().any(Source::is_live) {
        compact(dir, FailureMode::Never)?;
    }
    Ok(())
}

impl Source {
    fn is_live(&self) -> bool {
        matches!(self.name.kind, Kind::Live { .. })
    }

    /// If this is a live file that will never change again, a time by which its run had ended.
    ///
    /// A copy of a live file has no writer either, but its run may be going on elsewhere.
    pub(crate) fn abandoned_by(&self) -> Option<u64> {
        let path = self.is_live().then(|| self.path())?;
        // Over NFS, an exclusive lock needs a file that is open for writing.
        let file = File::options().read(true).write(true).open(&path);
        let mut file = file.or_else(|_| File::open(&path)).ok()?;
        file.try_lock().ok()?;
        let mut header = [0; LiveFileHeader::SIZE];
        file.read_exact(&mut header).ok()?;
        let origin = LiveFileHeader::decode(&header).origin;
        // Nothing tells when the writer died. A late end errs towards "used".
        (is_at(&file, &path) && is_original(origin, &file.metadata().ok()?))
            .then(|| nanoseconds(SystemTime::now()))
    }
}

fn is_original(origin: Origin, metadata: &fs::Metadata) -> bool {
    origin.inode != 0
        && origin
            == Origin {
                inode: inode(metadata),
                created: metadata.created().map_or(0, nanoseconds),
            }
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_nanos() as u64)
}
