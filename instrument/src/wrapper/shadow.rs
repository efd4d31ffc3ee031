//! A mirror of the file system in which probed files are written and everything else is linked.
//!
//! It starts at the root because paths such as `../../README.md` leave the workspace. Only the
//! directories on the way to the crate's files are real.

use super::error::{At, Error};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

enum Entry {
    Directory,
    Text(String),
    Link(PathBuf),
}

pub(super) struct Shadow {
    pub root: PathBuf,
    /// For each real directory that is mirrored, the entries that do not link to their originals.
    directories: BTreeMap<PathBuf, BTreeMap<OsString, Entry>>,
}

impl Shadow {
    pub fn new(root: PathBuf) -> Self {
        Self { root, directories: BTreeMap::new() }
    }

    /// The counterpart of an absolute path.
    pub fn path_of(&self, real: &Path) -> PathBuf {
        let parts = real.components().filter_map(|part| match part {
            Component::RootDir => None,
            Component::Prefix(drive) => Some(drive.as_os_str().to_string_lossy().replace([':', '\\', '?'], "").into()),
            other => Some(other.as_os_str().to_owned()),
        });
        self.root.join(parts.collect::<PathBuf>())
    }

    /// Makes the way to `directory`, as it is spelled, stay inside the mirror. Returns where it
    /// really is.
    pub fn enter(&mut self, directory: &Path) -> Result<PathBuf, Error> {
        let mut real = PathBuf::new();
        for part in directory.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = real.pop(),
                Component::Normal(name) => {
                    let next = real.join(name);
                    let (entry, resolved) = if self.directories.contains_key(&next) || !next.is_symlink() {
                        (Entry::Directory, next)
                    } else {
                        let target = self.enter(&dunce::canonicalize(&next).at(&next)?)?;
                        (Entry::Link(self.path_of(&target)), target)
                    };
                    self.directories.entry(std::mem::replace(&mut real, resolved)).or_default().insert(name.to_owned(), entry);
                    self.directories.entry(real.clone()).or_default();
                }
                root => real.push(root),
            }
        }
        self.directories.entry(real.clone()).or_default();
        Ok(real)
    }

    /// Gives the file at `path` another text.
    pub fn replace(&mut self, path: &Path, text: String) -> Result<(), Error> {
        let directory = self.enter(&path.with_file_name(""))?;
        let name = path.file_name().unwrap_or_default().to_owned();
        self.directories.entry(directory).or_default().insert(name, Entry::Text(text));
        Ok(())
    }

    /// Brings what is on disk up to date.
    pub fn write(&self) -> Result<(), Error> {
        // Parents sort first, so a link that is now a directory is gone before anything is put in it.
        for (real, entries) in &self.directories {
            let mirror = self.path_of(real);
            fs::create_dir_all(&mirror).and_then(|()| update(real, &mirror, entries)).at(&mirror)?;
        }
        Ok(())
    }
}

fn update(real: &Path, mirror: &Path, entries: &BTreeMap<OsString, Entry>) -> io::Result<()> {
    // A directory on the way may be closed to listing.
    let originals = fs::read_dir(real).into_iter().flatten().flatten();
    let mut links: BTreeMap<_, _> = originals.map(|entry| (entry.file_name(), entry.path())).collect();
    for (name, entry) in entries {
        match entry {
            Entry::Link(target) => links.insert(name.clone(), target.clone()),
            _ => links.remove(name),
        };
    }
    for present in fs::read_dir(mirror)? {
        let present = present?;
        let (name, path, kind) = (present.file_name(), present.path(), present.file_type()?);
        if kind.is_symlink() && links.get(&name) == Some(&fs::read_link(&path)?) {
            links.remove(&name);
        } else if !kind.is_dir() {
            // Texts too, so that nothing is ever written through a link to the user's file.
            system::remove(&path)?;
        } else if !matches!(entries.get(&name), Some(Entry::Directory)) {
            fs::remove_dir_all(&path)?;
        }
    }
    for (name, target) in links {
        system::link(&target, &mirror.join(name))?;
    }
    for (name, entry) in entries {
        if let Entry::Text(text) = entry {
            io::Write::write_all(&mut fs::File::create_new(mirror.join(name))?, text.as_bytes())?;
        }
    }
    Ok(())
}

#[cfg(unix)]
mod system {
    pub use std::fs::remove_file as remove;
    pub use std::os::unix::fs::symlink as link;
}

/// Symbolic links need a privilege here; junctions and hard links do not.
#[cfg(windows)]
mod system {
    use std::path::Path;
    use std::{fs, io};

    /// The largest file that is copied when it is on another volume, to leave page files alone.
    const MAX_COPY: u64 = 64 << 20;

    pub fn link(target: &Path, link: &Path) -> io::Result<()> {
        // Entries that the system keeps from us are no part of anyone's crate.
        let Ok(metadata) = fs::metadata(target) else { return Ok(()) };
        if metadata.is_dir() {
            return junction::create(target, link);
        }
        if fs::hard_link(target, link).is_err() && metadata.len() <= MAX_COPY {
            _ = fs::copy(target, link);
        }
        Ok(())
    }

    pub fn remove(path: &Path) -> io::Result<()> {
        fs::remove_file(path).or_else(|_| fs::remove_dir(path))
    }
}
