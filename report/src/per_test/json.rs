//! The tests and their sets in the JSON export.

use super::{TestIndex, runs};
use serde::Serialize;

/// What each line's set number refers to.
#[derive(Serialize)]
pub struct TestsRecord<'a> {
    tests: Vec<TestRecord<'a>>,
    /// Each set as ranges of indices into `tests`, both ends included.
    test_sets: Vec<Vec<[u32; 2]>>,
}

#[derive(Serialize)]
struct TestRecord<'a> {
    package: &'a str,
    binary: &'a str,
    kind: &'static str,
    name: &'a str,
}

impl<'a> From<&'a TestIndex> for TestsRecord<'a> {
    fn from(index: &'a TestIndex) -> Self {
        let tests = index.tests.iter().map(|test| TestRecord {
            package: &test.package,
            binary: &test.binary,
            kind: test.kind.name(),
            name: &test.name,
        });
        let ranges = |set: &Vec<u32>| {
            runs(set)
                .map(|(first, length)| [first, first + length - 1])
                .collect()
        };
        Self {
            tests: tests.collect(),
            test_sets: index.sets.iter().map(ranges).collect(),
        }
    }
}
