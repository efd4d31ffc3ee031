//! Reading values from bytes that cannot be trusted.

use crate::DecodeError;
use crate::error::require;
use byteorder::{ByteOrder, LittleEndian};

/// The unread bytes of one part of a file.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub rest: &'a [u8],
    /// Names the part in errors.
    part: &'static str,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], part: &'static str) -> Self {
        Self { rest: bytes, part }
    }

    /// A cursor on what follows `offset`.
    pub fn at(bytes: &'a [u8], offset: u64, part: &'static str) -> Result<Self, DecodeError> {
        let mut cursor = Self::new(bytes, part);
        cursor.take(offset)?;
        Ok(cursor)
    }

    pub fn truncated(&self) -> DecodeError {
        DecodeError::Truncated(self.part)
    }

    pub fn take(&mut self, length: u64) -> Result<&'a [u8], DecodeError> {
        let taken = usize::try_from(length)
            .ok()
            .and_then(|length| self.rest.split_off(..length));
        taken.ok_or(self.truncated())
    }

    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N], DecodeError> {
        let (array, rest) = self.rest.split_first_chunk().ok_or(self.truncated())?;
        self.rest = rest;
        Ok(array)
    }

    pub fn u32(&mut self) -> Result<u32, DecodeError> {
        self.take(4).map(LittleEndian::read_u32)
    }

    pub fn u64(&mut self) -> Result<u64, DecodeError> {
        self.take(8).map(LittleEndian::read_u64)
    }

    #[inline(always)]
    pub fn uleb(&mut self) -> Result<u64, DecodeError> {
        let (value, rest) = match *self.rest {
            [low @ 0..0x80, ref rest @ ..] => (low.into(), rest),
            [low, high @ 0..0x80, ref rest @ ..] => {
                (u64::from(low & 0x7f) | u64::from(high) << 7, rest)
            }
            _ => self.long_uleb()?,
        };
        self.rest = rest;
        Ok(value)
    }

    fn long_uleb(self) -> Result<(u64, &'a [u8]), DecodeError> {
        let mut value = 0;
        for (index, &byte) in self.rest.iter().enumerate() {
            require(index < 9 || byte < 2, "a number has more than 64 bits")?;
            value |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                return Ok((value, &self.rest[index + 1..]));
            }
        }
        Err(self.truncated())
    }

    #[inline(always)]
    pub fn uleb32(&mut self) -> Result<u32, DecodeError> {
        let value = self.uleb()?;
        u32::try_from(value).map_err(|_| DecodeError::Invalid("a number has more than 32 bits"))
    }

    pub fn flag(&mut self) -> Result<bool, DecodeError> {
        let value = self.uleb()?;
        require(value <= 1, "a flag is neither 0 nor 1")?;
        Ok(value == 1)
    }

    /// The number of items that follow, if they can fit at `least_bytes` each.
    pub fn count(&mut self, least_bytes: usize) -> Result<usize, DecodeError> {
        let count = self.uleb()?;
        if count > (self.rest.len() / least_bytes) as u64 {
            return Err(self.truncated());
        }
        Ok(count as usize)
    }

    /// A count, then that many items.
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<Vec<T>, DecodeError> {
        let count = self.count(1)?;
        let mut items = Vec::with_capacity(count.min(1 << 12));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Length-prefixed bytes.
    pub fn string(&mut self) -> Result<&'a [u8], DecodeError> {
        let length = self.uleb()?;
        self.take(length)
    }

    /// A length-prefixed string.
    pub fn text(&mut self) -> Result<String, DecodeError> {
        self.string().map(text)
    }
}

/// Go does not check the encoding of its strings.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
