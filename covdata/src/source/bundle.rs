//! Reading `.tar` and `.tar.zst` bundles.
//!
//! Entries are copied into one nameless temporary file. Their paths never reach the file system.

use super::STAGING_PREFIX;
use super::{Name, Place, Source};
use crate::{DecodeError, Error, limits};
use cover_runtime::format::TEMPORARY_PREFIX;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use tempfile::SpooledTempFile;

/// The two blocks of zeros that end an archive.
const END_MARKER: u64 = 1024;

/// Whether `path` is named like a finished bundle.
pub(crate) fn is_bundle(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (name.ends_with(".tar") || name.ends_with(".tar.zst")) && !name.starts_with(TEMPORARY_PREFIX)
}

/// The entries of bundles, back to back. It stays in memory while it is small.
pub(super) struct Spool(Mutex<SpooledTempFile>);

impl Default for Spool {
    fn default() -> Self {
        Self(Mutex::new(SpooledTempFile::new(8 << 20)))
    }
}

impl Spool {
    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let mut file = self.0.lock().unwrap();
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }

    /// Copies all of `entry`, and says where it is and how long.
    fn append(
        &self,
        entry: &mut impl Read,
        chunk: &mut [u8],
        bundle: &Path,
    ) -> Result<(u64, u64), Error> {
        let failed = |cause| Error::io("unpack a bundle in", &std::env::temp_dir())(cause);
        let mut file = self.0.lock().unwrap();
        let (start, mut length) = (file.seek(SeekFrom::End(0)).map_err(failed)?, 0);
        loop {
            let filled = super::fill(entry, chunk).map_err(unreadable(bundle))?;
            if filled == 0 {
                return Ok((start, length));
            }
            file.write_all(&chunk[..filled]).map_err(failed)?;
            length += filled as u64;
        }
    }
}

/// Tells `watch` of each read, which can refuse it.
struct Watched<R, F>(R, F);

impl<R: Read, F: FnMut(u64) -> Result<(), DecodeError>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        (self.1)(length as u64).map_err(io::Error::other)?;
        Ok(length)
    }
}

/// How many bytes have passed each stage of unpacking.
#[derive(Default)]
struct Meter {
    packed: Cell<u64>,
    archive: Cell<u64>,
    /// More than `archive` if entries are sparse.
    content: Cell<u64>,
    /// Where the current entry ends in the archive. `tar` keeps what precedes the next in memory.
    entry_end: Cell<u64>,
}

impl Meter {
    fn advance(&self, stage: &Cell<u64>, length: u64) -> Result<(), DecodeError> {
        stage.set(stage.get() + length);
        let expanded = self.archive.get().max(self.content.get());
        let beyond_allowance = expanded.saturating_sub(limits::BUNDLE_ALLOWANCE);
        limits::BUNDLE_BYTES.check(expanded)?;
        limits::BUNDLE_EXPANSION.check(beyond_allowance / self.packed.get().max(1))?;
        limits::BUNDLE_HEADER_BYTES.check(self.archive.get().saturating_sub(self.entry_end.get()))
    }
}

/// The archive in `input`, which may be compressed.
fn decompressed<'a>(mut input: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut magic = [0; 4];
    input.read_exact(&mut magic)?;
    let input = BufReader::with_capacity(1 << 14, io::Cursor::new(magic).chain(input));
    Ok(match u32::from_le_bytes(magic) {
        zstd::zstd_safe::MAGICNUMBER => Box::new(zstd::Decoder::with_buffer(input)?),
        _ => Box::new(input),
    })
}

/// Keeps the system's errors. Those of `tar` and `zstd` mean that the bytes are wrong.
fn unreadable(bundle: &Path) -> impl Fn(io::Error) -> Error + '_ {
    move |cause| match cause.downcast::<DecodeError>() {
        Ok(cause) => Error::in_file(bundle)(cause),
        Err(cause) if cause.raw_os_error().is_some() => Error::io("read", bundle)(cause),
        Err(_) => Error::in_file(bundle)(DecodeError::NotABundle),
    }
}

/// The coverage files in the bundle at `path`, and the entries that only look like them.
/// Bundles may be concatenated.
pub(super) fn unpack(
    path: &Path,
    spool: &Arc<Spool>,
) -> Result<(Vec<Source>, Vec<PathBuf>), Error> {
    let (input, path): (Box<dyn Read>, _) = match path.as_os_str() == "-" {
        true => (Box::new(io::stdin().lock()), Path::new("<stdin>")),
        false => (
            Box::new(File::open(path).map_err(Error::io("read", path))?),
            path,
        ),
    };
    let (failed, damaged) = (unreadable(path), Error::in_file(path));
    let meter = Meter::default();
    let input = Watched(input, |length| meter.advance(&meter.packed, length));
    let input = decompressed(input).map_err(&failed)?;
    let mut archive = tar::Archive::new(Watched(input, |length| {
        meter.advance(&meter.archive, length)
    }));
    archive.set_ignore_zeros(true);

    let (mut files, mut misnamed) = (Vec::<Source>::new(), Vec::new());
    let mut chunk = vec![0; 1 << 17];
    for (count, entry) in (1..).zip(archive.entries().map_err(&failed)?) {
        let entry = entry.map_err(&failed)?;
        let inner = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let shown = path.join(inner.trim_start_matches('/'));
        limits::FILE_BYTES
            .check(entry.size())
            .map_err(Error::in_file(&shown))?;
        limits::BUNDLE_ENTRIES.check(count).map_err(&damaged)?;
        meter.entry_end.set(meter.archive.get() + entry.size());
        let name = inner.rsplit('/').next().unwrap_or_default();
        let kind = entry.header().entry_type();
        let is_file = kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous();
        let is_staged = inner
            .split('/')
            .any(|part| part.starts_with(STAGING_PREFIX));
        let mut entry = Watched(entry, |length| meter.advance(&meter.content, length));
        match Name::parse(name).filter(|_| is_file && !is_staged) {
            Some(name) => {
                let stored = spool.append(&mut entry, &mut chunk, path)?;
                let dir = shown.parent().unwrap_or(path);
                let place = match files.last() {
                    Some(last) if last.place.path == dir => Arc::clone(&last.place),
                    _ => Arc::new(Place {
                        path: dir.to_owned(),
                        is_home: false,
                        spool: Some(Arc::clone(spool)),
                    }),
                };
                files.push(Source {
                    place,
                    name,
                    stored,
                });
            }
            None => {
                io::copy(&mut entry, &mut io::sink()).map_err(&failed)?;
                if Name::suggests_counters(name) && !is_staged {
                    misnamed.push(shown);
                }
            }
        }
        meter
            .entry_end
            .set(meter.archive.get().next_multiple_of(512));
    }
    // A stream that is cut between two entries is otherwise a valid archive.
    let is_whole = meter.archive.get() >= meter.entry_end.get() + END_MARKER;
    is_whole
        .then_some((files, misnamed))
        .ok_or_else(|| damaged(DecodeError::NotABundle))
}
