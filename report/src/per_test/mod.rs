//! Which tests ran each line.

mod json;
mod query;

pub(crate) use json::write_json_fields;
pub use query::{Answer, Location, QueryError};

use crate::model::{File, Report};
use covdata::{Data, Mode, Test, Tests};
use std::collections::{BTreeMap, HashMap};

/// The tests of every line. Each test and each distinct set of tests is held once.
#[derive(Clone, Debug, Default)]
pub struct TestIndex {
    /// Every test, sorted.
    pub tests: Vec<Test>,
    /// Ascending indices into [`Self::tests`]. None is empty.
    pub sets: Vec<Vec<u32>>,
    /// For each path, the lines that a test ran, in order, with their indices into [`Self::sets`].
    lines: BTreeMap<String, Vec<(u32, u32)>>,
}

impl TestIndex {
    /// Indexes the data that `report` was built from, unless they credit no run to a test.
    pub fn new(report: &Report, tests: &Tests) -> Option<Self> {
        if tests.tests.is_empty() {
            return None;
        }
        let mut numbers = HashMap::<Vec<u32>, u32>::new();
        let mut unions = HashMap::<Vec<u32>, u32>::new();
        let mut number_of = |parts: Vec<u32>| {
            *unions.entry(parts).or_insert_with_key(|parts| {
                let members = parts.iter().flat_map(|&part| &tests.sets[part as usize]);
                let next = numbers.len() as u32;
                *numbers
                    .entry(distinct(members.copied().collect()))
                    .or_insert(next)
            })
        };
        let mut lines = BTreeMap::new();
        for file in &report.files {
            let by_line = sets_by_line(file, tests).into_iter();
            let numbered = by_line.map(|(line, parts)| (line, number_of(distinct(parts))));
            lines.insert(file.path.clone(), numbered.collect());
        }
        let mut sets = vec![Vec::new(); numbers.len()];
        for (set, number) in numbers {
            sets[number as usize] = set;
        }
        Some(Self {
            tests: tests.tests.clone(),
            sets,
            lines,
        })
    }

    /// The lines of `file` that a test ran, in order, each with its index into [`Self::sets`].
    pub fn lines(&self, file: &File) -> &[(u32, u32)] {
        self.lines.get(&file.path).map_or(&[], Vec::as_slice)
    }

    /// The tests that ran any region which begins on a line.
    pub fn of_line(&self, file: &File, line: u32) -> Vec<&Test> {
        let found = self
            .lines(file)
            .iter()
            .filter(|(number, _)| *number == line);
        let members = found.flat_map(|&(_, set)| &self.sets[set as usize]);
        members
            .map(|&member| &self.tests[member as usize])
            .collect()
    }
}

fn distinct(mut numbers: Vec<u32>) -> Vec<u32> {
    // The stable sort merges the runs that are already in order.
    numbers.sort();
    numbers.dedup();
    numbers
}

/// For each line, the data's sets of tests for all its regions in all builds.
fn sets_by_line(file: &File, tests: &Tests) -> BTreeMap<u32, Vec<u32>> {
    let mut lines = BTreeMap::<u32, Vec<u32>>::new();
    for region in file.regions() {
        for unit in &region.counter.units {
            let set =
                tests.units[unit.package as usize][unit.function as usize][unit.unit as usize];
            if !tests.sets[set as usize].is_empty() {
                lines.entry(region.span.start.line).or_default().push(set);
            }
        }
    }
    lines
}

/// Keeps only what each Cargo package's own tests ran of it. The data do not say which test a
/// count came from, so the result is in set mode.
pub fn keep_own_tests(data: &mut Data) {
    let Tests { tests, sets, units } = &mut data.tests;
    for (counted, package_sets) in data.packages.iter_mut().zip(units) {
        let mut narrowed = HashMap::new();
        for (count, set) in counted
            .counters
            .iter_mut()
            .flatten()
            .zip(package_sets.iter_mut().flatten())
        {
            *set = *narrowed.entry(*set).or_insert_with(|| {
                let mut own = sets[*set as usize].clone();
                own.retain(|&member| tests[member as usize].package == counted.package.module);
                sets.push(own);
                sets.len() as u32 - 1
            });
            *count = u64::from(!sets[*set as usize].is_empty());
        }
    }
    data.mode = Mode::Set;
}

/// An ascending set as runs of consecutive members, each its first member and its length. Tests
/// sort by name, and neighbours run the same code, so runs are few.
pub(crate) fn runs(set: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    set.chunk_by(|a, b| a + 1 == *b)
        .map(|run| (run[0], run.len() as u32))
}
