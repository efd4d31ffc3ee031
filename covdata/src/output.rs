//! Writing a result to a directory or a bundle, whole or not at all.
//!
//! The new files for a directory are written to a subdirectory that readers skip. One rename makes
//! that an ordinary subdirectory, and from then on the result counts: it contains the runs of the
//! files that it replaces, so readers drop those. The rest is tidying, which the next writer
//! finishes if this one is killed.

use crate::lock::{ListingLock, WriterLock};
use crate::program::Program;
use crate::source::{STAGING_PREFIX, is_bundle};
use crate::sum::Sum;
use crate::{Error, Note, Suite, atomic};
use cover_runtime::format::meta;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The subdirectory that holds a finished result until its files have been moved up.
const COMMITTED: &str = "covdata-committed";

/// Whether the output `path` means a bundle rather than a directory.
pub(crate) fn is_bundle_output(path: &Path) -> bool {
    path.as_os_str() == "-" || is_bundle(path) && !path.is_dir()
}

/// The files of a result, by name.
pub(crate) struct Files(BTreeMap<String, Content>);

enum Content {
    /// Encoded only when it is written, since programs share their blobs in memory.
    Meta(Arc<Program>),
    Bytes(Vec<u8>),
}

impl Content {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Meta(program) => program.write(out),
            Self::Bytes(bytes) => out.write_all(bytes),
        }
    }

    fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).map(|()| bytes)
    }
}

impl Files {
    pub fn encode(
        programs: &[Arc<Program>],
        sums: &[Sum],
        suites: &[Suite],
        notes: &mut Vec<Note>,
    ) -> Result<Self, Error> {
        let encode = |sum: &Sum| {
            let total = sum.total();
            let too_large = sum
                .program
                .locate(&total)
                .filter(|hit| hit.2 > u32::MAX.into());
            let mut saturated = Vec::new();
            for (build, unit, _) in too_large {
                let blob = &sum.program.builds[build].blob;
                saturated.push(blob.package()?.functions[blob.function_at(unit as u32).0].title());
            }
            Ok((sum.encode(&total), saturated))
        };
        let (counters, saturated): (Vec<_>, Vec<_>) =
            sums.par_iter().map(encode).collect::<Result<_, Error>>()?;
        notes.extend(Note::listing(
            Note::Saturated,
            saturated.into_iter().flatten(),
        ));
        let suites = suites
            .iter()
            .map(|suite| (suite.file_name(), suite.encode()));
        let plain = counters
            .into_iter()
            .chain(suites)
            .map(|(name, bytes)| (name, Content::Bytes(bytes)));
        let metas = programs
            .iter()
            .map(|program| (program.file_name(), Content::Meta(Arc::clone(program))));
        Ok(Self(plain.chain(metas).collect()))
    }

    /// Writes a `.tar`, a `.tar.zst`, or for `-` a tar stream on standard output.
    pub fn write_bundle(&self, path: &Path) -> Result<(), Error> {
        if path.as_os_str() == "-" {
            let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
            return self
                .archive(&mut out)
                .and_then(|()| out.flush())
                .map_err(Error::io("write", Path::new("<stdout>")));
        }
        atomic::write_durably(path, |out| {
            if path.extension().is_some_and(|extension| extension == "tar") {
                return self.archive(out);
            }
            let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            encoder.include_checksum(true)?;
            self.archive(&mut encoder)?;
            encoder.finish().map(drop)
        })
    }

    fn archive(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut archive = tar::Builder::new(out);
        for (name, content) in &self.0 {
            let bytes = content.to_bytes()?;
            let mut header = tar::Header::new_ustar();
            header.set_size(bytes.len() as u64);
            header.set_mode(0o644);
            header.set_uid(0);
            header.set_gid(0);
            archive.append_data(&mut header, name, &bytes[..])?;
        }
        archive.finish()
    }
}

/// A directory that no other merge, compaction or seal is changing.
pub(crate) struct Home {
    pub path: PathBuf,
    _lock: WriterLock,
}

impl Home {
    /// Waits for other writers, and tidies up after one that was killed.
    pub fn lock(path: &Path) -> Result<Self, Error> {
        let home = Self {
            _lock: WriterLock::take(path)?,
            path: path.to_owned(),
        };
        let _ = fs::remove_dir_all(home.staging());
        if path.join(COMMITTED).is_dir() {
            let _listings = ListingLock::exclusive(path);
            home.move_up().map_err(Error::io("write to", path))?;
        }
        Ok(home)
    }

    fn staging(&self) -> PathBuf {
        self.path.join(format!("{STAGING_PREFIX}.staging"))
    }

    /// Adds `files` in one step, and then removes the files that they make redundant.
    pub fn commit(&self, files: &Files, replaced: &[PathBuf]) -> Result<(), Error> {
        let (staging, failed) = (self.staging(), Error::io("write to", &self.path));
        let staged = self.stage(files, !replaced.is_empty()).and_then(|()| {
            let listings = ListingLock::exclusive(&self.path);
            fs::rename(&staging, self.path.join(COMMITTED))?;
            Ok(listings)
        });
        let _listings = staged
            .inspect_err(|_| drop(fs::remove_dir_all(&staging)))
            .map_err(&failed)?;
        self.move_up().map_err(&failed)?;
        let is_current = |path: &&PathBuf| {
            path.file_name()
                .and_then(|name| name.to_str())
                .is_some_and(|name| files.0.contains_key(name))
        };
        let redundant: BTreeSet<_> = replaced.iter().filter(|path| !is_current(path)).collect();
        if !redundant.is_empty() {
            atomic::sync_directory(&self.path);
        }
        redundant
            .into_iter()
            .try_for_each(|path| atomic::remove(path))
    }

    /// Writes the files that the directory lacks. They need to reach the disk first only if their
    /// sources will be removed.
    fn stage(&self, files: &Files, durably: bool) -> io::Result<()> {
        let staging = self.staging();
        fs::create_dir(&staging)?;
        files.0.par_iter().try_for_each(|(name, content)| {
            if let Ok(present) = fs::read(self.path.join(name))
                && present == content.to_bytes()?
            {
                return Ok(());
            }
            let mut out = BufWriter::with_capacity(1 << 17, File::create_new(staging.join(name))?);
            content.write(&mut out)?;
            let file = out.into_inner()?;
            if durably { file.sync_data() } else { Ok(()) }
        })
    }

    fn move_up(&self) -> io::Result<()> {
        let committed = self.path.join(COMMITTED);
        let names = fs::read_dir(&committed)?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        // Go would drop counters that arrived before their meta file.
        names.sort_by_key(|name| !name.as_encoded_bytes().starts_with(meta::PREFIX.as_bytes()));
        for name in names {
            fs::rename(committed.join(&name), self.path.join(&name))?;
        }
        fs::remove_dir(committed)
    }
}

/// Runs `write` on the directory `path`, which is created if need be, but not left behind empty by
/// a failure.
pub(crate) fn in_directory<T>(
    path: &Path,
    write: impl FnOnce(&Home) -> Result<T, Error>,
) -> Result<T, Error> {
    let is_new = !path.exists();
    fs::create_dir_all(path).map_err(Error::io("create", path))?;
    let written = Home::lock(path).and_then(|home| write(&home));
    if is_new && written.is_err() {
        let _ = fs::remove_dir(path);
    }
    written
}
