//! Package blobs in memory. Many programs share a blob, which is checked and kept only once.

use crate::codec::blob::{self, HASH_FIELD, View};
use crate::source::{Buffer, Source};
use crate::{DecodeError, Error, Package};
use bytes::Bytes;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128, xxh3_128_with_seed};

/// Equal for blobs with equal content. It ignores the stored hash, which varies with Go's version.
pub(crate) type BlobKey = u128;

/// A blob whose hash is right, with as much of it decoded as merging needs.
#[derive(Debug)]
pub(crate) struct Blob {
    pub key: BlobKey,
    pub bytes: Bytes,
    pub path: String,
    pub is_rust: bool,
    /// Whether it is the `main` package of a Go program.
    pub is_main: bool,
    /// The index of each function's first unit, and then the number of units.
    pub starts: Vec<u32>,
    /// If it holds several builds, a blob of each.
    pub parts: Vec<Arc<Blob>>,
    /// A meta file that holds it, to name in errors.
    pub file: PathBuf,
}

impl Blob {
    /// One blob for `builds`, which share a path and are at least one.
    pub fn join(mut builds: Vec<&Arc<Self>>) -> Result<Arc<Self>, Error> {
        builds.sort_by_key(|build| build.key);
        let first = builds[0];
        if builds.len() == 1 {
            return Ok(Arc::clone(first));
        }
        let packages: Vec<_> = builds
            .iter()
            .map(|build| build.package())
            .collect::<Result<_, _>>()?;
        Blobs::default()
            .intern(&blob::encode(&packages), &first.file)
            .map_err(Error::in_file(&first.file))
    }

    pub fn units(&self) -> u32 {
        self.starts[self.starts.len() - 1]
    }

    /// The units of the function that has `unit`, and that function's index.
    pub fn function_at(&self, unit: u32) -> (usize, Range<u32>) {
        let function = self.starts.partition_point(|&start| start <= unit) - 1;
        (function, self.starts[function]..self.starts[function + 1])
    }

    /// Cuts a list with an item for each unit into a list for each function.
    pub fn by_function<T: Clone>(&self, items: &[T]) -> Vec<Vec<T>> {
        let ends = self.starts.windows(2);
        ends.map(|ends| items[ends[0] as usize..ends[1] as usize].to_vec())
            .collect()
    }

    /// Decodes a blob of one build.
    pub fn package(&self) -> Result<Package, Error> {
        View::new(&self.bytes)
            .and_then(|view| view.only_build())
            .map_err(Error::in_file(&self.file))
    }
}

type Parsed = Result<Arc<Blob>, DecodeError>;

/// The blobs that have been seen.
#[derive(Default)]
pub(crate) struct Blobs {
    seen: Mutex<HashMap<u128, Arc<OnceLock<Parsed>>>>,
    /// The first meta file. All its blobs are new, so it is kept whole rather than copied from.
    first: OnceLock<Bytes>,
}

impl Blobs {
    /// Reads a meta file of `length` bytes, whose blobs are about to be interned.
    pub fn read<'a>(
        &'a self,
        source: &Source,
        length: u64,
        buffer: &'a mut Buffer,
    ) -> Result<&'a [u8], Error> {
        if self.first.get().is_none() && self.first.set(source.read_to_keep(length)?).is_ok() {
            return Ok(self.first.wait());
        }
        source.read(buffer)
    }

    /// The blob with these bytes, which were found in `file`.
    pub fn intern(&self, bytes: &[u8], file: &Path) -> Parsed {
        let entry = Arc::clone(
            self.seen
                .lock()
                .unwrap()
                .entry(xxh3_128(bytes))
                .or_default(),
        );
        entry.get_or_init(|| self.parse(bytes, file)).clone()
    }

    fn parse(&self, bytes: &[u8], file: &Path) -> Parsed {
        let view = View::new(bytes)?;
        view.verify()?;
        let (builds, is_rust) = view.outline()?;
        let parts = if builds > 1 {
            view.builds()?
        } else {
            Vec::new()
        };
        let parts = parts.iter().map(|build| self.intern(&build.encode(), file));
        Ok(Arc::new(Blob {
            key: xxh3_128_with_seed(
                &bytes[HASH_FIELD.end..],
                xxh3_64(&bytes[..HASH_FIELD.start]),
            ),
            bytes: match self.first.get() {
                Some(first) if first.as_ptr_range().contains(&bytes.as_ptr()) => {
                    first.slice_ref(bytes)
                }
                _ => Bytes::copy_from_slice(bytes),
            },
            path: view.path()?,
            is_rust,
            is_main: !is_rust && view.name()? == "main",
            starts: view.unit_starts()?,
            parts: parts.collect::<Result<_, _>>()?,
            file: file.to_owned(),
        }))
    }
}
