//! `covcounters.<hash>.<pid>.<time>`: the counters of finished runs, in Go's version 1.
//!
//! ```text
//! CounterFileHeader | SegmentHeader | string table | args table | records | footer
//! record: counter count, package index, function index, counters
//! ```

use super::args::{self, Arg};
use super::{Hash, Output, field, length_of};
use core::ops::Range;

/// Starts the name of a counter file.
pub const PREFIX: &str = "covcounters.";
/// The first bytes of the header and of each footer.
pub const MAGIC: [u8; 4] = *b"\0cwm";
/// The only version that Go has written.
pub const VERSION: u32 = 1;
/// The flavour whose record values are 4 bytes each.
pub const FLAVOR_RAW: u8 = 1;
/// The flavour whose record values are LEB128. The only one written.
pub const FLAVOR_ULEB: u8 = 2;
/// The size of a footer: magic, 4 reserved bytes, the segment count, 4 reserved bytes.
pub const FOOTER_SIZE: usize = 16;

/// Where our files hold their checksum, if they have under 128 strings; each further byte of the
/// string count moves it by one. It is the CRC-32 of the file with these digits set to `0`.
pub const CHECKSUM_DIGITS: Range<usize> = {
    let start = CounterFileHeader::SIZE + SegmentHeader::SIZE + 4 + args::CHECKSUM.len();
    start..start + 8
};

/// The start of a counter file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CounterFileHeader {
    /// [`MAGIC`] in a valid file.
    pub magic: [u8; 4],
    /// [`VERSION`] in a file we can read.
    pub version: u32,
    /// The hash of the program's meta file.
    pub meta_hash: Hash,
    /// [`FLAVOR_RAW`] or [`FLAVOR_ULEB`].
    pub flavor: u8,
    /// Whether raw values are big-endian.
    pub big_endian: bool,
}

impl CounterFileHeader {
    /// The encoded size.
    pub const SIZE: usize = 32;

    /// Splits the bytes into fields, without judging them.
    pub fn decode(bytes: &[u8; Self::SIZE]) -> Self {
        Self {
            magic: field(bytes, 0),
            version: u32::from_le_bytes(field(bytes, 4)),
            meta_hash: field(bytes, 8),
            flavor: bytes[24],
            big_endian: bytes[25] != 0,
        }
    }
}

/// The start of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SegmentHeader {
    /// The number of records.
    pub records: u64,
    /// The length of the string table.
    pub strings_length: u32,
    /// The length of the args table, with its padding.
    pub args_length: u32,
}

impl SegmentHeader {
    /// The encoded size.
    pub const SIZE: usize = 16;

    /// Splits the bytes into fields, without judging them.
    pub fn decode(bytes: &[u8; Self::SIZE]) -> Self {
        Self {
            records: u64::from_le_bytes(field(bytes, 0)),
            strings_length: u32::from_le_bytes(field(bytes, 8)),
            args_length: u32::from_le_bytes(field(bytes, 12)),
        }
    }
}

/// Writes everything that precedes the records. The checksum and version are added to `args`,
/// whose keys must be distinct. Follow with [`write_record`], [`write_footer`] and [`finish`].
pub fn write_start(out: &mut dyn Output, meta_hash: &Hash, args: &[Arg]) {
    let own: [Arg; 2] = [
        (args::CHECKSUM.as_bytes(), b"00000000"),
        (args::VERSION.as_bytes(), args::CURRENT_VERSION.as_bytes()),
    ];
    let pairs = (own.len() + args.len()) as u64;
    let strings = |out: &mut dyn Output| {
        out.put_uleb(1 + 2 * pairs);
        out.put_string(b"");
        for (key, value) in own.iter().chain(args) {
            out.put_string(key);
            out.put_string(value);
        }
    };
    let table = |out: &mut dyn Output| {
        out.put_uleb(pairs);
        (1..=2 * pairs).for_each(|index| out.put_uleb(index));
    };
    let (strings_length, table_length) = (length_of(strings), length_of(table));
    // Go reads small and large files differently unless the records start at a multiple of 4.
    let padding = (strings_length + table_length).wrapping_neg() % 4;
    out.put(&MAGIC);
    out.put_u32(VERSION);
    out.put(meta_hash);
    out.put(&[FLAVOR_ULEB, 0, 0, 0, 0, 0, 0, 0]);
    out.put_u64(0);
    out.put_u32(strings_length as u32);
    out.put_u32((table_length + padding) as u32);
    strings(out);
    table(out);
    out.put(&[0; 3][..padding]);
}

/// Writes one function's counters, saturating them to Go's 32 bits.
pub fn write_record(
    out: &mut impl Output,
    package: u32,
    function: u32,
    counters: impl ExactSizeIterator<Item = u64>,
) {
    out.put_uleb(counters.len() as u64);
    out.put_uleb(package.into());
    out.put_uleb(function.into());
    counters.for_each(|count| out.put_uleb(count.min(u32::MAX.into())));
}

/// Ends the only segment. Go would ignore a second one.
pub fn write_footer(out: &mut dyn Output) {
    out.put(&MAGIC);
    for word in [0, 1, 0] {
        out.put_u32(word);
    }
}

/// Where the checksum is in a file that began with [`write_start`]. It may lie past a cut end.
pub fn checksum_digits(file: &[u8]) -> Range<usize> {
    let string_count = file
        .iter()
        .skip(CounterFileHeader::SIZE + SegmentHeader::SIZE);
    let shift = string_count.take_while(|&&byte| byte >= 0x80).count();
    CHECKSUM_DIGITS.start + shift..CHECKSUM_DIGITS.end + shift
}

/// Fills in the record count and then the checksum of a complete `file`.
pub fn finish(file: &mut [u8], records: u64, crc32: impl FnOnce(&[u8]) -> u32) {
    file[CounterFileHeader::SIZE..][..8].copy_from_slice(&records.to_le_bytes());
    let checksum = crc32(file);
    let digits = checksum_digits(file);
    for (digit, shift) in file[digits].iter_mut().rev().zip((0..32).step_by(4)) {
        *digit = b"0123456789abcdef"[(checksum >> shift) as usize % 16];
    }
}
