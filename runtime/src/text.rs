//! Text that is built without an allocator.

use crate::format::Output;

/// Up to `N - 1` bytes followed by a NUL. Text that does not fit marks it as overflowed.
#[derive(Clone)]
pub struct Text<const N: usize> {
    bytes: [u8; N],
    length: usize,
    overflowed: bool,
}

impl<const N: usize> Text<N> {
    pub const fn new() -> Self {
        Self {
            bytes: [0; N],
            length: 0,
            overflowed: false,
        }
    }

    pub fn of(text: &[u8]) -> Self {
        let mut this = Self::new();
        this.add(text);
        this
    }

    pub fn add(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.put(text.as_ref());
        self
    }

    pub fn add_hex(&mut self, bytes: &[u8]) -> &mut Self {
        for byte in bytes {
            self.add([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
        }
        self
    }

    /// Adds `value` in a `base` of at most 10, with leading zeros up to `width` digits.
    pub fn add_number(&mut self, value: u64, base: u64, width: usize) -> &mut Self {
        if value >= base || width > 1 {
            self.add_number(value / base, base, width.saturating_sub(1));
        }
        self.add([b'0' + (value % base) as u8])
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    /// The text with its NUL, unless some of it was lost.
    #[allow(dead_code, reason = "targets without files have no paths")]
    pub fn terminated(&self) -> Option<&[u8]> {
        (!self.overflowed).then(|| &self.bytes[..=self.length])
    }
}

impl<const N: usize> Output for Text<N> {
    fn put(&mut self, text: &[u8]) {
        match self.bytes[..N - 1].get_mut(self.length..self.length + text.len()) {
            Some(room) => {
                room.copy_from_slice(text);
                self.length += text.len();
            }
            None => self.overflowed = true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_numbers() {
        let mut text = Text::<64>::new();
        text.add_number(0, 10, 1)
            .add(" ")
            .add_number(u64::MAX, 10, 1)
            .add(" ");
        text.add_number(9, 8, 4).add(" ").add_hex(&[0x0a, 0xf0]);
        assert_eq!(
            text.terminated(),
            Some(&b"0 18446744073709551615 0011 0af0\0"[..])
        );
    }

    #[test]
    fn a_cut_path_is_never_used() {
        assert_eq!(Text::<4>::of(b"abc").terminated(), Some(&b"abc\0"[..]));
        assert_eq!(Text::<4>::of(b"abcd").add("e").terminated(), None);
    }
}
