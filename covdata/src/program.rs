//! Meta files, and the table that gives each unit of a program its slot.

use crate::blob::{Blob, Blobs};
use crate::codec::cursor::Cursor;
use crate::codec::hash::{GO_HASHES, md5};
use crate::codec::{appender, blob::stored_hash};
use crate::error::{require, require_match, require_version};
use crate::hits::Hits;
use crate::{DecodeError, Error, Mode, limits};
use cover_runtime::format::Hash;
use cover_runtime::format::meta::{self, MetaFileHeader};
use rayon::prelude::*;
use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

/// The name and content of the meta file of a program that consists of `blobs`.
pub fn meta_file(mode: Mode, blobs: &[&[u8]]) -> (String, Vec<u8>) {
    let hash = md5(&hash_input(mode, meta::PER_BLOCK, blobs));
    let mut file = Vec::new();
    meta::write_file(
        &mut appender(&mut file),
        &hash,
        mode.byte(),
        meta::PER_BLOCK,
        blobs.iter().copied(),
    );
    (meta_name(&hash), file)
}

pub(crate) fn meta_name(hash: &Hash) -> String {
    format!("{}{}", meta::PREFIX, hex::encode(hash))
}

fn hash_input(mode: Mode, granularity: u8, blobs: &[&[u8]]) -> Vec<u8> {
    let (mut input, hashes) = (Vec::new(), blobs.iter().map(|blob| stored_hash(blob)));
    meta::write_hash_input(&mut appender(&mut input), mode.byte(), granularity, hashes);
    input
}

/// Whether `hash` is what a program, `go test` or `go tool covdata` would give such a file.
fn is_meta_hash(hash: &Hash, mode: Mode, granularity: u8, blobs: &[&[u8]]) -> bool {
    let input = hash_input(mode, granularity, blobs);
    let of_merge = |digest: &fn(&[u8]) -> Hash| {
        digest(
            &blobs
                .iter()
                .flat_map(|blob| digest(blob))
                .collect::<Vec<_>>(),
        )
    };
    GO_HASHES.iter().any(|digest| digest(&input) == *hash)
        || matches!(blobs, [only] if stored_hash(only) == *hash)
        || GO_HASHES.iter().any(|digest| of_merge(digest) == *hash)
}

/// Tells programs apart. Go's `merge -pkg` gives set and count data the same hash.
pub(crate) type ProgramKey = (Hash, Mode);

/// A blob in a program.
#[derive(Clone, Debug)]
pub(crate) struct Placed {
    pub blob: Arc<Blob>,
    /// The slot of its first unit.
    pub base: u32,
}

/// What a meta file describes.
#[derive(Debug)]
pub(crate) struct Program {
    pub hash: Hash,
    pub mode: Mode,
    pub granularity: u8,
    /// By the package index that counter files use.
    pub packages: Vec<Placed>,
    /// The same, with blobs of several builds taken apart.
    pub builds: Vec<Placed>,
    pub units: u32,
}

impl Program {
    pub fn new(mode: Mode, granularity: u8, blobs: Vec<Arc<Blob>>) -> Result<Self, DecodeError> {
        limits::UNITS.check(blobs.iter().map(|blob| u64::from(blob.units())).sum())?;
        let bytes: Vec<_> = blobs.iter().map(|blob| &blob.bytes[..]).collect();
        let builds = blobs.iter().flat_map(|blob| match &blob.parts[..] {
            [] => std::slice::from_ref(blob),
            parts => parts,
        });
        Ok(Self {
            hash: md5(&hash_input(mode, granularity, &bytes)),
            mode,
            granularity,
            packages: place(&blobs),
            builds: place(builds),
            units: blobs.iter().map(|blob| blob.units()).sum(),
        })
    }

    /// One program with every build of `programs`, which are at least one, and each path once.
    pub fn union(programs: &[&Self], mode: Mode) -> Result<Self, Error> {
        let granularity = common_granularity(programs.iter().copied())?;
        let (mut groups, mut by_path) = (Vec::<Vec<&Arc<Blob>>>::new(), HashMap::new());
        let mut seen = HashSet::new();
        let builds = programs.iter().flat_map(|program| &program.builds);
        for blob in builds
            .map(|build| &build.blob)
            .filter(|blob| seen.insert(blob.key))
        {
            let index = *by_path.entry(&blob.path).or_insert(groups.len());
            groups.resize(by_path.len(), Vec::new());
            groups[index].push(blob);
        }
        let blobs = groups
            .into_par_iter()
            .map(Blob::join)
            .collect::<Result<_, _>>()?;
        Self::new(mode, granularity, blobs)
            .map_err(Error::in_file(Path::new("the combined program")))
    }

    /// The same in `mode`, with only the packages that `keeps` accepts and a hash of our own.
    pub fn derive(&self, mode: Mode, keeps: impl Fn(&str) -> bool) -> Self {
        let blobs = self
            .packages
            .iter()
            .map(|placed| &placed.blob)
            .filter(|blob| keeps(&blob.path));
        Self::new(mode, self.granularity, blobs.cloned().collect())
            .expect("it is no larger than this one")
    }

    /// Reads the meta file `file`, whose name has `hash`, and checks every hash in it.
    pub fn decode(
        bytes: &[u8],
        hash: &Hash,
        file: &Path,
        seen: &Blobs,
    ) -> Result<Self, DecodeError> {
        let mut cursor = Cursor::new(bytes, "header");
        let header = MetaFileHeader::decode(cursor.array()?);
        require(
            header.magic == meta::MAGIC,
            "it does not start like a meta file",
        )?;
        require_version("header", header.version, meta::VERSION)?;
        require(
            header.hash == *hash,
            "the hash in its header is not the one in its name",
        )?;
        let modes = [Mode::Set, Mode::Count, Mode::Atomic];
        let mode = modes.into_iter().find(|mode| mode.byte() == header.mode);
        let mode = mode.ok_or(DecodeError::Invalid("its counter mode is unknown"))?;
        let granularity = header.granularity;
        let known = matches!(granularity, meta::PER_BLOCK | meta::PER_FUNCTION);
        require(known, "its counter granularity is unknown")?;

        let mut room = Cursor::new(bytes, "packages");
        room.clone().take(header.length)?;
        let mut table = || cursor.take(header.packages.saturating_mul(8));
        let (mut offsets, mut lengths) = (
            Cursor::new(table()?, "header"),
            Cursor::new(table()?, "header"),
        );
        let mut blobs = Vec::new();
        for _ in 0..header.packages {
            let length = lengths.u64()?;
            // Blobs that overlap could make a small file take any time to read.
            room.take(length)?;
            blobs.push(Cursor::at(bytes, offsets.u64()?, "packages")?.take(length)?);
        }
        let parsed = blobs.par_iter().map(|blob| seen.intern(blob, file));
        let parsed = parsed.collect::<Result<_, _>>()?;
        require_match(is_meta_hash(hash, mode, granularity, &blobs), "meta hash")?;
        Ok(Self {
            hash: *hash,
            ..Self::new(mode, granularity, parsed)?
        })
    }

    pub fn file_name(&self) -> String {
        meta_name(&self.hash)
    }

    /// Writes its meta file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let blobs = self.packages.iter().map(|placed| &placed.blob.bytes[..]);
        let mut written = Ok(());
        let mut put = |bytes: &[u8]| {
            if written.is_ok() {
                written = out.write_all(bytes);
            }
        };
        meta::write_file(
            &mut put,
            &self.hash,
            self.mode.byte(),
            self.granularity,
            blobs,
        );
        written
    }

    pub fn key(&self) -> ProgramKey {
        (self.hash, self.mode)
    }

    pub fn is_rust(&self) -> bool {
        self.builds.iter().any(|placed| placed.blob.is_rust)
    }

    /// Each of `hits` as the index of its build, its unit in that build, and its count.
    pub fn locate<'a>(&'a self, hits: &'a Hits) -> impl Iterator<Item = (usize, usize, u64)> + 'a {
        let mut build = 0;
        hits.iter().map(move |(slot, count)| {
            while self
                .builds
                .get(build + 1)
                .is_some_and(|next| next.base <= slot)
            {
                build += 1;
            }
            (build, (slot - self.builds[build].base) as usize, count)
        })
    }
}

pub(crate) fn common_granularity<'a>(
    programs: impl Iterator<Item = &'a Program>,
) -> Result<u8, Error> {
    let mut all = programs.map(|program| program.granularity);
    let first = all.next().unwrap_or(meta::PER_BLOCK);
    all.all(|other| other == first)
        .then_some(first)
        .ok_or(Error::MixedGranularity)
}

fn place<'a>(blobs: impl IntoIterator<Item = &'a Arc<Blob>>) -> Vec<Placed> {
    let mut next = 0;
    let placed = blobs.into_iter().map(|blob| {
        let base = next;
        next += blob.units();
        Placed {
            blob: Arc::clone(blob),
            base,
        }
    });
    placed.collect()
}
