//! The two hash functions that Go has used.

use cover_runtime::format::Hash;
use md5::{Digest, Md5};

/// FNV-1a 128 since Go 1.24, and MD5 before. A file does not say which it has.
pub(crate) const GO_HASHES: [fn(&[u8]) -> Hash; 2] = [fnv, md5];

pub(crate) fn md5(bytes: &[u8]) -> Hash {
    Md5::digest(bytes).into()
}

fn fnv(bytes: &[u8]) -> Hash {
    const BASIS: u128 = 0x6c62272e07bb014262b821756295c58d;
    const PRIME: u128 = (1 << 88) + 0x13b;
    let step = |hash: u128, &byte: &u8| (hash ^ u128::from(byte)).wrapping_mul(PRIME);
    bytes.iter().fold(BASIS, step).to_be_bytes()
}
