//! The two compressed tables with which a merged file keeps its tests apart.

use super::appender;
use super::cursor::Cursor;
use crate::error::require;
use crate::hits::Hits;
use crate::{DecodeError, Test, limits};
use cover_runtime::format::Output;
use std::collections::HashMap;

const PART: &str = "table of tests";

/// Lists tests, each with the number of its runs.
pub(crate) fn encode_names<'a>(tests: impl Iterator<Item = (&'a Test, usize)>) -> Vec<u8> {
    let mut table = Vec::new();
    for (test, runs) in tests {
        let mut out = appender(&mut table);
        out.put_string(test.to_arg().as_bytes());
        out.put_uleb(runs as u64);
    }
    compress(&table)
}

/// Reads the tests of a file that has `runs` runs.
pub(crate) fn decode_names(
    bytes: &[u8],
    mut runs: usize,
) -> Result<Vec<(Test, usize)>, DecodeError> {
    const UNEVEN: &str = "its tests do not account for its runs";
    let table = decompress(bytes)?;
    let mut cursor = Cursor::new(&table, PART);
    let mut tests = Vec::new();
    while !cursor.rest.is_empty() {
        let (test, own) = (decode_name(cursor.string()?)?, cursor.uleb32()? as usize);
        require((1..=runs).contains(&own), UNEVEN)?;
        runs -= own;
        tests.push((test, own));
    }
    require(runs == 0, UNEVEN)?;
    Ok(tests)
}

pub(crate) fn decode_name(arg: &[u8]) -> Result<Test, DecodeError> {
    Test::from_arg(&String::from_utf8_lossy(arg))
        .ok_or(DecodeError::Invalid("a test's name is malformed"))
}

/// Numbers the distinct `sets` in order of appearance, with 0 for the empty set. Returns them,
/// starting with the empty set, and the number of each of `sets`.
pub(crate) fn intern<'a>(sets: impl Iterator<Item = &'a Hits>) -> (Vec<&'a Hits>, Vec<u32>) {
    let (mut distinct, mut numbers) = (vec![Hits::EMPTY], HashMap::new());
    let numbered = sets.map(|set| match set.is_empty() {
        true => 0,
        false => *numbers.entry(set.bytes()).or_insert_with(|| {
            distinct.push(set);
            distinct.len() as u32 - 1
        }),
    });
    let numbered = numbered.collect();
    (distinct, numbered)
}

/// Stores the hits of each test by slot: each distinct set of tests and counts once, and then
/// which set each slot has.
pub(crate) fn encode_hits<'a>(tests: impl Iterator<Item = &'a Hits>, units: u32) -> Vec<u8> {
    let mut by_slot = vec![Hits::default(); units as usize];
    for (test, hits) in (0..).zip(tests) {
        hits.iter()
            .for_each(|(slot, count)| by_slot[slot as usize].push(test, count));
    }
    let (sets, numbers) = intern(by_slot.iter());
    let slots: Hits = (0..).zip(numbers.into_iter().map(u64::from)).collect();
    let mut table = Vec::new();
    {
        let mut out = appender(&mut table);
        out.put_uleb(sets.len() as u64);
        sets.iter().for_each(|set| out.put_string(set.bytes()));
        out.put_string(slots.bytes());
    }
    compress(&table)
}

/// The hits of each of `tests` tests.
pub(crate) fn decode_hits(
    bytes: &[u8],
    tests: usize,
    units: u32,
) -> Result<Vec<Hits>, DecodeError> {
    let table = decompress(bytes)?;
    let mut cursor = Cursor::new(&table, PART);
    require(
        cursor.clone().uleb()? <= u64::from(units) + 1,
        "it has more sets of tests than units",
    )?;
    let sets = cursor.list(|cursor| Hits::decode(cursor.string()?, tests as u32))?;
    let slots = Hits::decode(cursor.string()?, units)?;
    let sizes: Vec<_> = sets.iter().map(|set| set.iter().count() as u64).collect();
    let size = |(_, set)| usize::try_from(set).ok().and_then(|set| sizes.get(set));
    let total: Option<u64> = slots.iter().map(size).sum();
    limits::TEST_HITS.check(total.ok_or(DecodeError::Invalid("a set of tests is unknown"))?)?;

    let mut by_test = vec![Hits::default(); tests];
    for (slot, set) in slots.iter() {
        sets[set as usize]
            .iter()
            .for_each(|(test, count)| by_test[test as usize].push(slot, count));
    }
    Ok(by_test)
}

fn compress(table: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(table, zstd::DEFAULT_COMPRESSION_LEVEL)
        .expect("the buffer is large enough")
}

fn decompress(bytes: &[u8]) -> Result<Vec<u8>, DecodeError> {
    const BROKEN: DecodeError = DecodeError::Invalid("its table of tests cannot be decompressed");
    let size = zstd::zstd_safe::get_frame_content_size(bytes)
        .ok()
        .flatten()
        .ok_or(BROKEN)?;
    limits::FILE_BYTES.check(size)?;
    zstd::bulk::decompress(bytes, size as usize).map_err(|_| BROKEN)
}
