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
        Self {
            root,
            directories: BTreeMap::new(),
        }
    }

    /// The counterpart of an absolute path.
    pub fn path_of(&self, real: &Path) -> PathBuf {
        let parts = real.components().filter_map(|part| match part {
            Component::RootDir => None,
            Component::Prefix(drive) => Some(
                drive
                    .as_os_str()
                    .to_string_lossy()
                    .replace([':', '\\', '?'], "")
                    .into(),
            ),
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
                    let (entry, resolved) =
                        if self.directories.contains_key(&next) || !next.is_symlink() {
                            (Entry::Directory, next)
                        } else {
                            let target = self.enter(&dunce::canonicalize(&next).at(&next)?)?;
                            (Entry::Link(self.path_of(&target)), target)
                        };
                    self.directories
                        .entry(std::mem::replace(&mut real, resolved))
                        .or_default()
                        .insert(name.to_owned(), entry);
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
        self.directories
            .entry(directory)
            .or_default()
            .insert(name, Entry::Text(text));
        Ok(())
    }

    /// Creates the mirror on disk, in place of any earlier one.
    pub fn write(&self) -> Result<(), Error> {
        self.remove()?;
        for (real, entries) in &self.directories {
            let mirror = self.path_of(real);
            fs::create_dir_all(&mirror)
                .and_then(|()| fill(real, &mirror, entries))
                .at(&mirror)?;
        }
        Ok(())
    }

    /// Left behind, the links would lead whatever copies `target` all over the file system.
    pub fn remove(&self) -> Result<(), Error> {
        match fs::remove_dir_all(&self.root) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.at(&self.root),
        }
    }
}

fn fill(real: &Path, mirror: &Path, entries: &BTreeMap<OsString, Entry>) -> io::Result<()> {
    for (name, entry) in entries {
        match entry {
            Entry::Directory => {}
            // Never through a link, which a file system that ignores case could make of this name.
            Entry::Text(text) => io::Write::write_all(
                &mut fs::File::create_new(mirror.join(name))?,
                text.as_bytes(),
            )?,
            Entry::Link(target) => link(target, &mirror.join(name))?,
        }
    }
    // A directory on the way may be closed to listing.
    let originals = fs::read_dir(real).into_iter().flatten().flatten();
    let mut others = originals.filter(|original| !entries.contains_key(&original.file_name()));
    others.try_for_each(|original| link(&original.path(), &mirror.join(original.file_name())))
}

#[cfg(unix)]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Symbolic links need a privilege here; junctions and hard links do not.
#[cfg(windows)]
fn link(target: &Path, link: &Path) -> io::Result<()> {
    /// The largest file that is copied when it is on another volume, to leave page files alone.
    const MAX_COPY: u64 = 64 << 20;
    // Entries that the system keeps from us are no part of anyone's crate.
    let Ok(metadata) = fs::metadata(target) else {
        return Ok(());
    };
    if metadata.is_dir() {
        return junction::create(target, link);
    }
    if fs::hard_link(target, link).is_err() && metadata.len() <= MAX_COPY {
        _ = fs::copy(target, link);
    }
    Ok(())
}
