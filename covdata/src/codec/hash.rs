//! The two hash functions that Go has used.

use cover_runtime::format::Hash;
use md5::{Digest, Md5};

/// FNV-1a 128 since Go 1.24, and MD5 before. A file does not say which it has.
pub(crate) const GO_HASHES: [fn(&[u8]) -> Hash; 2] = [digest::<Fnv>, md5];

pub(crate) fn md5(bytes: &[u8]) -> Hash {
    digest::<Md5>(bytes)
}

fn digest<H: Hasher>(bytes: &[u8]) -> Hash {
    let mut hasher = H::default();
    hasher.put(bytes);
    hasher.finish()
}

/// A hash that is being worked out.
pub(super) trait Hasher: Default {
    fn put(&mut self, bytes: &[u8]);

    /// Takes the four bytes of each number, the lowest first.
    fn put_numbers<const N: usize>(&mut self, numbers: [u32; N]) {
        self.put(numbers.map(u32::to_le_bytes).as_flattened());
    }

    fn finish(self) -> Hash;
}

impl Hasher for Md5 {
    fn put(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn finish(self) -> Hash {
        self.finalize().into()
    }
}

pub(super) struct Fnv(u128);

impl Fnv {
    const BASIS: u128 = 0x6c62272e07bb014262b821756295c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;

    /// Takes a byte and then `ZEROS` zero bytes, each of which only multiplies.
    #[inline(always)]
    fn step<const ZEROS: u32>(&mut self, byte: u8) {
        let factor = const { Self::PRIME.wrapping_pow(1 + ZEROS) };
        self.0 = (self.0 ^ u128::from(byte)).wrapping_mul(factor);
    }
}

impl Default for Fnv {
    fn default() -> Self {
        Self(Self::BASIS)
    }
}

impl Hasher for Fnv {
    fn put(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.step::<0>(byte));
    }

    /// They are lines, columns and counts, and so nearly all small.
    #[inline(always)]
    fn put_numbers<const N: usize>(&mut self, numbers: [u32; N]) {
        for number in numbers {
            match number.to_le_bytes() {
                [low, 0, 0, 0] => self.step::<3>(low),
                [low, high, 0, 0] => {
                    self.step::<0>(low);
                    self.step::<2>(high);
                }
                bytes => self.put(&bytes),
            }
        }
    }

    fn finish(self) -> Hash {
        self.0.to_be_bytes()
    }
}
