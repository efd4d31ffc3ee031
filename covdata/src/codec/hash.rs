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
    const PRIME_FOUR_TIMES: u128 = PRIME.wrapping_pow(4);
    let (mut hash, mut rest) = (BASIS, bytes);
    while let [byte, others @ ..] = rest {
        // Most of the input is small 32-bit numbers, and a zero byte only multiplies.
        let (factor, after) = match others {
            [0, 0, 0, after @ ..] => (PRIME_FOUR_TIMES, after),
            _ => (PRIME, others),
        };
        (hash, rest) = ((hash ^ u128::from(*byte)).wrapping_mul(factor), after);
    }
    hash.to_be_bytes()
}
