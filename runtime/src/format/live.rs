//! `covlive.<hash>.<run id>`: the counters of a run, mapped into its process while it counts.
//!
//! ```text
//! LiveFileHeader
//! args:        u32 count; per pair a length-prefixed key and value
//! remap table: per package, in the meta file's order:
//!              u64 byte offset in a block, u32 extent count, then the extents
//! padding up to `data_offset`
//! blocks of `block_length` bytes, as many as fit in the file
//! ```
//!
//! A counter's value is its sum over the blocks: one is shared, and each other belongs to one
//! thread at a time. The file gets its name once everything before the blocks is written, and
//! that part never changes. The writer holds an exclusive `flock` on it for as long as it can count.

use super::args::Arg;
use super::{Hash, Output, field};

/// Starts the name of a live file.
pub const PREFIX: &str = "covlive.";
/// The first bytes of a live file.
pub const MAGIC: [u8; 4] = *b"\0clv";
/// The version that is written; readers refuse a higher one.
pub const VERSION: u32 = 1;

/// Consecutive slots of a package's counters. Its extents, in order, hold the units of all its
/// functions, in order. An edit moves only the slots of the edited function, which keeps
/// incremental compilation working.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The first slot. Encoded as a u32.
    pub start: u32,
    /// The number of slots. Encoded as a u32.
    pub length: u32,
}

/// Tells the file that a process mapped from a copy of it, which is unlocked but not finished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The inode number, or 0 if unknown: such a file is never taken for the original.
    pub inode: u64,
    /// The creation time in Unix nanoseconds, or 0 if the file system keeps none.
    pub created: u64,
}

/// The start of a live file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveFileHeader {
    /// [`MAGIC`] in a valid file.
    pub magic: [u8; 4],
    /// At most [`VERSION`] in a file we can read.
    pub version: u32,
    /// The hash of the program's meta file.
    pub meta_hash: Hash,
    /// The bytes in a slot: 1 for flags, 8 for counts.
    pub width: u8,
    /// Whether 8-byte slots are big-endian.
    pub big_endian: bool,
    /// The number of entries in the remap table.
    pub packages: u32,
    /// The identity of the original file.
    pub origin: Origin,
    /// Where the first block starts.
    pub data_offset: u64,
    /// The length of each block.
    pub block_length: u64,
}

impl LiveFileHeader {
    /// The encoded size.
    pub const SIZE: usize = 64;

    /// Splits the bytes into fields, without judging them.
    pub fn decode(bytes: &[u8; Self::SIZE]) -> Self {
        let long = |offset| u64::from_le_bytes(field(bytes, offset));
        Self {
            magic: field(bytes, 0),
            version: u32::from_le_bytes(field(bytes, 4)),
            meta_hash: field(bytes, 8),
            width: bytes[24],
            big_endian: bytes[25] != 0,
            packages: u32::from_le_bytes(field(bytes, 28)),
            origin: Origin {
                inode: long(32),
                created: long(40),
            },
            data_offset: long(48),
            block_length: long(56),
        }
    }

    /// Writes the header, the args and the remap table, without the padding.
    pub fn write_with_tables<'a>(
        &self,
        out: &mut dyn Output,
        args: &[Arg],
        remap: impl Iterator<Item = (u64, &'a [Extent])>,
    ) {
        out.put(&self.magic);
        out.put_u32(self.version);
        out.put(&self.meta_hash);
        out.put(&[self.width, self.big_endian.into(), 0, 0]);
        out.put_u32(self.packages);
        out.put_u64(self.origin.inode);
        out.put_u64(self.origin.created);
        out.put_u64(self.data_offset);
        out.put_u64(self.block_length);
        out.put_u32(args.len() as u32);
        for (key, value) in args {
            out.put_string(key);
            out.put_string(value);
        }
        for (offset, extents) in remap {
            out.put_u64(offset);
            out.put_u32(extents.len() as u32);
            for extent in extents {
                out.put_u32(extent.start);
                out.put_u32(extent.length);
            }
        }
    }
}
