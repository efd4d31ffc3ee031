//! `covmeta.<hash>`: the packages, functions and units of one program, in Go's version 1.
//!
//! ```text
//! MetaFileHeader | N blob offsets (u64) | N blob lengths (u64) | empty string table | N blobs
//! blob: PackageHeader | F record offsets (u32) | string table | F records | Rust extension
//! ```

use super::{Hash, Output, field};

/// Starts the name of a meta file; the hash follows in hexadecimal.
pub const PREFIX: &str = "covmeta.";
/// The first bytes of a meta file.
pub const MAGIC: [u8; 4] = *b"\0cvm";
/// The only version that Go has written.
pub const VERSION: u32 = 1;
/// The mode byte of counters that hold 0 or 1.
pub const MODE_SET: u8 = 1;
/// The mode byte of Go's counters that race between threads.
pub const MODE_COUNT: u8 = 2;
/// The mode byte of Go's counters that are exact between threads.
pub const MODE_ATOMIC: u8 = 3;
/// The granularity byte for one counter per unit.
pub const PER_BLOCK: u8 = 1;
/// The granularity byte for one counter per function.
pub const PER_FUNCTION: u8 = 2;

/// The file's string table, to which nothing refers: one empty string.
const STRING_TABLE: [u8; 2] = [1, 0];

/// The start of a meta file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MetaFileHeader {
    /// [`MAGIC`] in a valid file.
    pub magic: [u8; 4],
    /// [`VERSION`] in a file we can read.
    pub version: u32,
    /// The length of the whole file.
    pub length: u64,
    /// The number of package blobs.
    pub packages: u64,
    /// Names the program. Counter files repeat it.
    pub hash: Hash,
    /// One of the `MODE_` bytes.
    pub mode: u8,
    /// [`PER_BLOCK`] or [`PER_FUNCTION`].
    pub granularity: u8,
}

impl MetaFileHeader {
    /// The encoded size.
    pub const SIZE: usize = 56;

    /// Splits the bytes into fields, without judging them.
    pub fn decode(bytes: &[u8; Self::SIZE]) -> Self {
        Self {
            magic: field(bytes, 0),
            version: u32::from_le_bytes(field(bytes, 4)),
            length: u64::from_le_bytes(field(bytes, 8)),
            packages: u64::from_le_bytes(field(bytes, 16)),
            hash: field(bytes, 24),
            mode: bytes[48],
            granularity: bytes[49],
        }
    }
}

/// Writes a whole meta file around `blobs`, which are in package index order.
pub fn write_file<'a>(
    out: &mut dyn Output,
    hash: &Hash,
    mode: u8,
    granularity: u8,
    blobs: impl Iterator<Item = &'a [u8]> + Clone,
) {
    let lengths = blobs.clone().map(|blob| blob.len() as u64);
    let packages = lengths.clone().count() as u64;
    let strings_at = MetaFileHeader::SIZE as u64 + 16 * packages;
    let mut blob_at = strings_at + STRING_TABLE.len() as u64;
    out.put(&MAGIC);
    out.put_u32(VERSION);
    out.put_u64(blob_at + lengths.clone().sum::<u64>());
    out.put_u64(packages);
    out.put(hash);
    out.put_u32(strings_at as u32);
    out.put_u32(STRING_TABLE.len() as u32);
    out.put(&[mode, granularity, 0, 0, 0, 0, 0, 0]);
    for length in lengths.clone() {
        out.put_u64(blob_at);
        blob_at += length;
    }
    lengths.for_each(|length| out.put_u64(length));
    out.put(&STRING_TABLE);
    blobs.for_each(|blob| out.put(blob));
}

/// Writes the bytes whose digest is a program's meta hash.
pub fn write_hash_input(
    out: &mut dyn Output,
    mode: u8,
    granularity: u8,
    package_hashes: impl Iterator<Item = Hash>,
) {
    package_hashes.for_each(|hash| out.put(&hash));
    out.put(match mode {
        MODE_SET => b"set",
        MODE_COUNT => b"count",
        _ => b"atomic",
    });
    out.put(match granularity {
        PER_BLOCK => b"perblock",
        _ => b"perfunc",
    });
}

/// The start of a package blob.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PackageHeader {
    /// The length of the blob, this header included.
    pub length: u32,
    /// The string index of the package name.
    pub name: u32,
    /// The string index of the package path.
    pub path: u32,
    /// The string index of the module path.
    pub module: u32,
    /// The digest of the package's content.
    pub hash: Hash,
    /// Where the extension starts in the blob, or 0 if there is none. Go reserves these bytes.
    pub extension: u32,
    /// The number of strings in the blob's table.
    pub strings: u32,
    /// The number of function records.
    pub functions: u32,
}

impl PackageHeader {
    /// The encoded size. The record offsets follow it.
    pub const SIZE: usize = 44;

    /// Splits the bytes into fields, without judging them.
    pub fn decode(bytes: &[u8; Self::SIZE]) -> Self {
        let word = |offset| u32::from_le_bytes(field(bytes, offset));
        Self {
            length: word(0),
            name: word(4),
            path: word(8),
            module: word(12),
            hash: field(bytes, 16),
            extension: word(32),
            strings: word(36),
            functions: word(40),
        }
    }

    /// Appends the header.
    pub fn encode(&self, out: &mut dyn Output) {
        for word in [self.length, self.name, self.path, self.module] {
            out.put_u32(word);
        }
        out.put(&self.hash);
        for word in [self.extension, self.strings, self.functions] {
            out.put_u32(word);
        }
    }
}
