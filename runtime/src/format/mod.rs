//! The byte layout of every file that a program writes. `docs/format.md` describes it in prose.
//!
//! Integers are little-endian and unaligned. A *string table* is a count followed by that many
//! length-prefixed strings, all lengths in unsigned LEB128.

pub mod args;
pub mod counters;
pub mod live;
pub mod meta;

/// An MD5 digest. Go 1.24 and later put FNV-1a 128 in the same fields.
pub type Hash = [u8; 16];

/// Starts the name of a file that is still being written. Readers skip it.
pub const TEMPORARY_PREFIX: &str = "tmp.";

/// Where encoders put their bytes.
pub trait Output {
    /// Appends `bytes`.
    fn put(&mut self, bytes: &[u8]);

    /// Appends a 32-bit integer.
    fn put_u32(&mut self, value: u32) {
        self.put(&value.to_le_bytes());
    }

    /// Appends a 64-bit integer.
    fn put_u64(&mut self, value: u64) {
        self.put(&value.to_le_bytes());
    }

    /// Appends `value` in its shortest unsigned LEB128 form.
    #[inline]
    fn put_uleb(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.put(&[value as u8 | 0x80]);
            value >>= 7;
        }
        self.put(&[value as u8]);
    }

    /// Appends a length-prefixed string.
    fn put_string(&mut self, text: &[u8]) {
        self.put_uleb(text.len() as u64);
        self.put(text);
    }
}

/// Any function of bytes is an output, such as `|bytes: &[u8]| vec.extend_from_slice(bytes)`.
impl<F: FnMut(&[u8])> Output for F {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self(bytes);
    }
}

/// The number of bytes that `write` produces.
pub fn length_of(write: impl FnOnce(&mut dyn Output)) -> usize {
    let mut length = 0;
    write(&mut |bytes: &[u8]| length += bytes.len());
    length
}

/// The `N` bytes at `offset` of a fixed-size header.
fn field<const N: usize>(header: &[u8], offset: usize) -> [u8; N] {
    core::array::from_fn(|index| header[offset + index])
}
