//! The records of a counter file. Merging spends most of its time here.

use super::counters::{Segment, read_footer};
use super::cursor::Cursor;
use crate::DecodeError;
use crate::error::require;
use crate::hits::Hits;
use crate::program::Program;
use cover_runtime::format::counters::{CounterFileHeader, FLAVOR_ULEB, MAGIC};
use std::ops::Range;

/// The segments of a counter file, which have not been checked.
pub(crate) struct Records<'a> {
    pub(super) header: CounterFileHeader,
    pub(super) segments: u32,
    /// Everything between the header and the last footer.
    pub(super) body: &'a [u8],
}

/// How a file writes the numbers in its records.
trait Flavor {
    fn next(cursor: &mut Cursor) -> Result<u32, DecodeError>;

    /// Adds the next numbers to `counters`, one to each.
    #[inline(always)]
    fn add(cursor: &mut Cursor, counters: &mut [u64]) -> Result<(), DecodeError> {
        for counter in counters {
            *counter += u64::from(Self::next(cursor)?);
        }
        Ok(())
    }
}

struct Uleb;
struct Raw<const BIG_ENDIAN: bool>;

impl Flavor for Uleb {
    #[inline(always)]
    fn next(cursor: &mut Cursor) -> Result<u32, DecodeError> {
        cursor.uleb32()
    }
}

impl<const BIG_ENDIAN: bool> Flavor for Raw<BIG_ENDIAN> {
    #[inline(always)]
    fn next(cursor: &mut Cursor) -> Result<u32, DecodeError> {
        let bytes = *cursor.array()?;
        Ok(if BIG_ENDIAN {
            u32::from_be_bytes(bytes)
        } else {
            u32::from_le_bytes(bytes)
        })
    }
}

impl Records<'_> {
    /// Adds the counts to the slots in `counters`, or fails and leaves them as they were.
    pub fn add_to(&self, program: &Program, counters: &mut [u64]) -> Result<(), DecodeError> {
        let added = match (self.header.flavor, self.header.big_endian) {
            (FLAVOR_ULEB, _) => self.add_as::<Uleb>(program, counters),
            (_, false) => self.add_as::<Raw<false>>(program, counters),
            (_, true) => self.add_as::<Raw<true>>(program, counters),
        };
        // Damage is rare, so it is cheaper to undo than to check first. This stops at the same byte.
        added.or_else(|_| self.each(program, |slot, count| counters[slot] -= count))
    }

    fn add_as<F: Flavor>(
        &self,
        program: &Program,
        counters: &mut [u64],
    ) -> Result<(), DecodeError> {
        self.walk::<F>(program, |cursor, slots| {
            F::add(cursor, &mut counters[slots])
        })
    }

    pub fn hits(&self, program: &Program) -> Result<Hits, DecodeError> {
        let mut pairs = Vec::new();
        self.each(program, |slot, count| pairs.push((slot as u32, count)))?;
        Ok(Hits::from_unordered(pairs))
    }

    /// Calls `visit` with the slot and value of each counter that is not zero.
    fn each(&self, program: &Program, visit: impl FnMut(usize, u64)) -> Result<(), DecodeError> {
        match (self.header.flavor, self.header.big_endian) {
            (FLAVOR_ULEB, _) => self.each_as::<Uleb>(program, visit),
            (_, false) => self.each_as::<Raw<false>>(program, visit),
            (_, true) => self.each_as::<Raw<true>>(program, visit),
        }
    }

    fn each_as<F: Flavor>(
        &self,
        program: &Program,
        mut visit: impl FnMut(usize, u64),
    ) -> Result<(), DecodeError> {
        self.walk::<F>(program, |cursor, slots| {
            for slot in slots {
                match F::next(cursor)? {
                    0 => {}
                    count => visit(slot, count.into()),
                }
            }
            Ok(())
        })
    }

    /// Calls `read` at the counters of each record, with their slots.
    #[inline(always)]
    fn walk<F: Flavor>(
        &self,
        program: &Program,
        mut read: impl FnMut(&mut Cursor, Range<usize>) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        let mut cursor = Cursor::new(self.body, "records");
        for segment in 0..self.segments {
            let follows = segment == 0 || read_footer(cursor.array()?) == Some(segment);
            require(follows, "a segment does not end with its footer")?;
            for _ in 0..Segment::read(&mut cursor)?.header.records {
                let count = F::next(&mut cursor)?;
                let (package, function) = (F::next(&mut cursor)?, F::next(&mut cursor)?);
                let placed = program.packages.get(package as usize);
                let placed = placed.ok_or(DecodeError::Invalid("a record's package is unknown"))?;
                let Some(&[start, end, ..]) = placed.blob.starts.get(function as usize..) else {
                    return Err(DecodeError::Invalid("a record's function is unknown"));
                };
                require(
                    count == end - start,
                    "a record has not one counter for each unit",
                )?;
                read(
                    &mut cursor,
                    (placed.base + start) as usize..(placed.base + end) as usize,
                )?;
            }
        }
        // A raw file may be laid out for updates in place, with spare records at its end.
        let is_padding = match self.header.flavor {
            FLAVOR_ULEB => cursor.rest.iter().all(|&byte| byte == 0),
            _ => !cursor.rest.starts_with(&MAGIC),
        };
        require(is_padding, "it holds more than its header and footer count")
    }
}
