//! The two locks of a directory. The system releases both if their holder is killed.

use crate::Error;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Keeps listings and the replacing of files apart.
///
/// It saves readers from starting again, and is not what keeps data safe. So it is done without
/// where directories cannot be locked, or when another process holds it for long.
pub(crate) struct ListingLock {
    _directory: Option<File>,
}

impl ListingLock {
    pub fn shared(dir: &Path) -> Self {
        Self::take(dir, File::try_lock_shared)
    }

    pub fn exclusive(dir: &Path) -> Self {
        Self::take(dir, File::try_lock)
    }

    fn take(dir: &Path, attempt: fn(&File) -> Result<(), TryLockError>) -> Self {
        let deadline = Instant::now() + Duration::from_secs(5);
        let directory = File::open(dir).ok();
        while let Some(Err(TryLockError::WouldBlock)) = directory.as_ref().map(attempt)
            && Instant::now() < deadline
        {
            std::thread::sleep(Duration::from_millis(1));
        }
        Self {
            _directory: directory,
        }
    }
}

/// Makes merges, compactions and seals in one directory take turns. Programs never take it.
pub(crate) struct WriterLock {
    path: PathBuf,
    _file: File,
}

impl WriterLock {
    pub fn take(dir: &Path) -> Result<Self, Error> {
        let path = dir.join("tmp.covdata.lock");
        let attempt = || {
            let file = File::options().append(true).create(true).open(&path)?;
            file.lock()?;
            // The holder that we waited for has removed the file that we opened.
            io::Result::Ok(is_at(&file, &path).then_some(file))
        };
        loop {
            if let Some(file) = attempt().map_err(Error::io("write to", dir))? {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for WriterLock {
    fn drop(&mut self) {
        if cfg!(unix) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Whether `path` still names `file`.
pub(crate) fn is_at(file: &File, path: &Path) -> bool {
    let identities = file
        .metadata()
        .and_then(|open| Ok((inode(&open), inode(&fs::metadata(path)?))));
    identities.is_ok_and(|(open, named)| open == named)
}

/// The inode number, or 0 where there is none.
pub(crate) fn inode(metadata: &fs::Metadata) -> u64 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::ino(metadata);
    #[cfg(not(unix))]
    return {
        let _ = metadata;
        0
    };
}
