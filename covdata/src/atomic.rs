//! Replacing a file in one step.

use crate::Error;
use cover_runtime::format::TEMPORARY_PREFIX;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Gives `path` the content that `write` produces, or on failure leaves it as it was.
///
/// Missing directories are created and a symbolic link is followed. A device or pipe, such as
/// `/dev/stdout`, is written directly.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    replace(path, false, write)
}

/// The same, for data whose only other copy is about to be removed: it survives a power cut.
pub(crate) fn write_durably(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    replace(path, true, write)
}

/// Makes the names in `dir` survive a power cut, where the system can.
pub(crate) fn sync_directory(dir: &Path) {
    let _ = File::open(dir).and_then(|dir| dir.sync_all());
}

/// Removes a file that another process may have removed first.
pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path).map_err(Error::io("remove", path)) {
        Err(error) if error.is_not_found() => Ok(()),
        result => result,
    }
}

fn replace(
    path: &Path,
    durably: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let fill = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.flush()
    };
    let replace = || {
        let existing = fs::metadata(path).ok();
        let target = match &existing {
            Some(metadata) if !metadata.is_file() => return fill(&File::create(path)?),
            Some(_) => fs::canonicalize(path)?,
            None => std::path::absolute(path)?,
        };
        let dir = target.parent().unwrap_or(&target);
        fs::create_dir_all(dir)?;
        // The default would be readable by its owner alone, whatever the umask.
        let file = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(dir, |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        fill(file.as_file())?;
        if durably {
            file.as_file().sync_data()?;
        }
        file.persist(&target)?;
        if durably {
            sync_directory(dir);
        }
        Ok(())
    };
    replace().map_err(Error::io("write", path))
}
