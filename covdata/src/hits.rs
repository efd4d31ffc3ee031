//! Sparse counters.

use crate::codec::appender;
use crate::codec::cursor::Cursor;
use crate::error::{DecodeError, require};
use cover_runtime::format::Output;

/// The counters that are not zero, by ascending index, at about two bytes each: pairs of LEB128
/// numbers, the count of indexes skipped and the value.
///
/// An index is usually a *slot*: the position of a unit among all the units of a program.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hits {
    bytes: Vec<u8>,
    /// One more than the last index.
    end: u32,
}

impl Hits {
    pub const EMPTY: &'static Self = &Self {
        bytes: Vec::new(),
        end: 0,
    };

    /// Appends a counter, unless it is zero or its index is not past the last.
    #[inline]
    pub fn push(&mut self, index: u32, count: u64) {
        if count != 0 && index >= self.end {
            let mut out = appender(&mut self.bytes);
            out.put_uleb((index - self.end).into());
            out.put_uleb(count);
            self.end = index + 1;
        }
    }

    pub fn from_dense(counters: &[u64]) -> Self {
        (0..).zip(counters.iter().copied()).collect()
    }

    pub fn to_dense(&self, length: u32) -> Vec<u64> {
        let mut counters = vec![0; length as usize];
        self.iter()
            .for_each(|(index, count)| counters[index as usize] = count);
        counters
    }

    /// Adds up the pairs that share an index.
    pub fn from_unordered(mut pairs: Vec<(u32, u64)>) -> Self {
        pairs.sort_by_key(|&(index, _)| index);
        let total =
            |same: &[(u32, u64)]| same.iter().fold(0, |sum, pair| pair.1.saturating_add(sum));
        pairs
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| (same[0].0, total(same)))
            .collect()
    }

    /// Reads what [`Self::bytes`] gave, if every index is below `length`.
    pub fn decode(bytes: &[u8], length: u32) -> Result<Self, DecodeError> {
        let (mut cursor, mut end) = (Cursor::new(bytes, "table of tests"), 0);
        while !cursor.rest.is_empty() {
            let skipped = cursor.uleb32()?;
            require(
                skipped < length - end && cursor.uleb()? != 0,
                "a test's hit is out of range",
            )?;
            end += skipped + 1;
        }
        Ok(Self {
            bytes: bytes.to_vec(),
            end,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, u64)> + '_ {
        let (mut cursor, mut end) = (Cursor::new(&self.bytes, "counters"), 0);
        std::iter::from_fn(move || {
            end += cursor.uleb32().ok()? + 1;
            Some((end - 1, cursor.uleb().ok()?))
        })
    }

    /// Takes in `other`, using `join` where both have a counter.
    pub fn combine(&mut self, other: Self, join: impl Fn(u64, u64) -> u64) {
        if self.is_empty() {
            *self = other;
        } else if !other.is_empty() {
            let mut combined = Self::default();
            let mut theirs = other.iter().peekable();
            for (index, count) in self.iter() {
                while let Some((earlier, count)) = theirs.next_if(|pair| pair.0 < index) {
                    combined.push(earlier, count);
                }
                let same = theirs.next_if(|pair| pair.0 == index);
                combined.push(index, same.map_or(count, |pair| join(count, pair.1)));
            }
            theirs.for_each(|(index, count)| combined.push(index, count));
            combined.bytes.shrink_to_fit();
            *self = combined;
        }
    }

    pub fn add(&mut self, other: Self) {
        self.combine(other, u64::saturating_add);
    }

    /// Turns every count into 1.
    pub fn flatten(&mut self) {
        if self.iter().any(|(_, count)| count > 1) {
            *self = self.iter().map(|(index, _)| (index, 1)).collect();
        }
    }
}

/// From pairs in ascending order of index.
impl FromIterator<(u32, u64)> for Hits {
    fn from_iter<I: IntoIterator<Item = (u32, u64)>>(pairs: I) -> Self {
        let mut hits = Self::default();
        pairs
            .into_iter()
            .for_each(|(index, count)| hits.push(index, count));
        hits.bytes.shrink_to_fit();
        hits
    }
}
