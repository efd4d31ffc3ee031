//! The most that a reader accepts. Every other length is checked against the bytes that are left.

use crate::DecodeError;

/// An upper bound on something in an input.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The most that is allowed.
    pub most: u64,
    /// What is counted.
    pub what: &'static str,
}

impl Limit {
    const fn new(most: u64, what: &'static str) -> Self {
        Self { most, what }
    }

    pub(crate) fn check(self, amount: u64) -> Result<(), DecodeError> {
        if amount > self.most {
            return Err(DecodeError::TooLarge {
                what: self.what,
                limit: self.most,
            });
        }
        Ok(())
    }
}

/// The size of a file, of an entry of a bundle, and of a table after decompression.
pub const FILE_BYTES: Limit = Limit::new(1 << 30, "bytes in one file");
/// The units of a program.
pub const UNITS: Limit = Limit::new(1 << 27, "units in one program");
/// How many times its own size the names in a package may come to, once each use is spelled out.
pub const NAME_EXPANSION: Limit = Limit::new(256, "bytes of names for each byte of a package");
/// The args of a counter file or live file.
pub const ARGS: Limit = Limit::new(1 << 20, "args in one file");
/// The pairs of a test and a unit that it hit, in one file.
pub const TEST_HITS: Limit = Limit::new(1 << 29, "units hit by tests in one file");
/// How deep directories may nest below an input.
pub const DEPTH: Limit = Limit::new(64, "nested directories");
/// The entries of a bundle.
pub const BUNDLE_ENTRIES: Limit = Limit::new(10_000_000, "entries in one bundle");
/// The content of a bundle.
pub const BUNDLE_BYTES: Limit = Limit::new(64 << 30, "bytes in one bundle");
/// How far a bundle may expand beyond its first [`BUNDLE_ALLOWANCE`] bytes.
pub const BUNDLE_EXPANSION: Limit = Limit::new(2000, "bytes of content for each byte of a bundle");
/// The bytes that a bundle may expand to, however small it is.
pub const BUNDLE_ALLOWANCE: u64 = 256 << 20;
/// The headers and padding between two entries of a bundle.
pub const BUNDLE_HEADER_BYTES: Limit = Limit::new(16 << 20, "bytes between two entries");
