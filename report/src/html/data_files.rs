//! The data that pages load on request: the list of all files, and the tests of each line.

use super::names;
use super::output::Output;
use super::tree::Node;
use crate::Error;
use crate::per_test::{self, TestIndex};
use serde::Serialize;

/// As in `source.js`.
const SETS_PER_FILE: usize = 256;

/// A script that hands `value` to the page which loads it.
fn script(value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("strings and numbers are valid JSON");
    format!("document.currentScript.coverData = {json};\n")
}

/// Writes what "Go to file" searches.
pub fn write_file_list(files: &[&Node], output: &Output) -> Result<(), Error> {
    let rows = files
        .iter()
        .map(|node| (&node.path, &node.page, node.totals.lines.to_string()));
    output.write("files.js", &script(&rows.collect::<Vec<_>>()))
}

/// The per-test data of a report, once written.
pub struct TestFiles {
    /// Starts their names. It changes with their content, so that a page which is cached or left
    /// open cannot look its numbers up in another run's sets.
    pub prefix: String,
}

#[derive(Serialize)]
struct TestTable<'a> {
    origins: Vec<String>,
    tests: Vec<(usize, &'a str)>,
}

impl TestFiles {
    pub fn write(index: &TestIndex, output: &Output) -> Result<Self, Error> {
        let mut table = TestTable {
            origins: Vec::new(),
            tests: Vec::new(),
        };
        for test in &index.tests {
            let origin = format!("{} · {} · {}", test.package, test.binary, test.kind);
            if table.origins.last() != Some(&origin) {
                table.origins.push(origin);
            }
            table.tests.push((table.origins.len() - 1, &test.name));
        }
        let table = script(&table);
        let encode_all =
            |sets: &[Vec<u32>]| script(&sets.iter().map(|set| encode(set)).collect::<Vec<_>>());
        let chunks: Vec<_> = index.sets.chunks(SETS_PER_FILE).map(encode_all).collect();

        let digests: String = chunks
            .iter()
            .chain([&table])
            .map(|text| names::digest(text))
            .collect();
        let prefix = format!("tests-{}", names::digest(&digests));
        output.write(&format!("{prefix}.js"), &table)?;
        for (number, chunk) in chunks.iter().enumerate() {
            output.write(&format!("{prefix}-{number}.js"), chunk)?;
        }
        Ok(Self { prefix })
    }
}

/// The inverse of `decodeSet` in `source.js`.
fn encode(set: &[u32]) -> String {
    let mut text = String::new();
    let mut next = 0;
    for (first, length) in per_test::runs(set) {
        for mut number in [first - next, length] {
            while number >= 32 {
                text.push(char::from(b'P' + (number % 32) as u8));
                number /= 32;
            }
            text.push(char::from(b'0' + number as u8));
        }
        next = first + length;
    }
    text
}
