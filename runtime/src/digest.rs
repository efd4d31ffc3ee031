//! MD5 (RFC 1321) and CRC-32 (as in zlib), small enough to carry in every program.

use crate::format::{Hash, Output};

/// The integer parts of 2^32 * |sin(i)| for i from 1.
const SINES: [u32; 64] = [
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
];
const ROTATIONS: [[u32; 4]; 4] = [
    [7, 12, 17, 22],
    [5, 9, 14, 20],
    [4, 11, 16, 23],
    [6, 10, 15, 21],
];

struct Md5 {
    state: [u32; 4],
    block: [u32; 16],
    length: u64,
}

impl Output for Md5 {
    fn put(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            // Bytes enter a word from the top, so four of them leave it little-endian.
            let word = &mut self.block[self.length as usize / 4 % 16];
            *word = *word >> 8 | u32::from(byte) << 24;
            self.length += 1;
            if self.length & 63 == 0 {
                self.compress();
            }
        }
    }
}

impl Md5 {
    fn compress(&mut self) {
        let [mut a, mut b, mut c, mut d] = self.state;
        for (step, sine) in SINES.iter().enumerate() {
            let (mixed, word) = match step / 16 {
                0 => (b & c | !b & d, step),
                1 => (d & b | !d & c, 5 * step + 1),
                2 => (b ^ c ^ d, 3 * step + 5),
                _ => (c ^ (b | !d), 7 * step),
            };
            let sum = a
                .wrapping_add(mixed)
                .wrapping_add(*sine)
                .wrapping_add(self.block[word % 16]);
            (a, d, c) = (d, c, b);
            b = b.wrapping_add(sum.rotate_left(ROTATIONS[step / 16][step % 4]));
        }
        for (word, added) in self.state.iter_mut().zip([a, b, c, d]) {
            *word = word.wrapping_add(added);
        }
    }
}

/// The MD5 of what `write` produces.
pub fn md5(write: &mut dyn FnMut(&mut dyn Output)) -> Hash {
    let state = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
    let mut md5 = Md5 {
        state,
        block: [0; 16],
        length: 0,
    };
    write(&mut md5);
    let bits = md5.length * 8;
    md5.put(&[0x80]);
    while md5.length % 64 != 56 {
        md5.put(&[0]);
    }
    md5.put_u64(bits);
    core::array::from_fn(|index| md5.state[index / 4].to_le_bytes()[index % 4])
}

/// The CRC-32 of `bytes`.
#[allow(dead_code, reason = "targets without files write no counter files")]
pub fn crc32(bytes: &[u8]) -> u32 {
    static TABLE: [u32; 256] = {
        let mut table = [0; 256];
        let mut step = 0;
        while step < 256 * 8 {
            let crc = if step & 7 == 0 {
                step as u32 / 8
            } else {
                table[step / 8]
            };
            table[step / 8] = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
            step += 1;
        }
        table
    };
    !bytes.iter().fold(!0, |crc, &byte| {
        crc >> 8 ^ TABLE[usize::from(crc as u8 ^ byte)]
    })
}

#[cfg(test)]
mod tests {
    use md5::Digest;

    #[test]
    fn both_agree_with_their_libraries_at_every_length() {
        let bytes: [u8; 300] = core::array::from_fn(|index| (index * 167 + 13) as u8);
        for length in 0..bytes.len() {
            let input = &bytes[..length];
            let (head, tail) = input.split_at(length / 3);
            let ours = super::md5(&mut |out| [head, tail].iter().for_each(|part| out.put(part)));
            assert_eq!(ours[..], md5::Md5::digest(input)[..]);
            assert_eq!(super::crc32(input), crc32fast::hash(input));
        }
    }
}
