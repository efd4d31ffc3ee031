//! The tests and their sets in the JSON export.

use super::{TestIndex, runs};
use serde::Serializer as _;
use serde_json::{Serializer, json};
use std::io::{self, Write};

/// Writes the fields that each line's set number refers to, each followed by a comma.
pub fn write_json_fields(index: &TestIndex, out: &mut dyn Write) -> io::Result<()> {
    let tests = index.tests.iter().map(|test| {
        json!({ "package": test.package, "binary": test.binary, "kind": test.kind.name(), "name": test.name })
    });
    let sets = index
        .sets
        .iter()
        .map(|set| Vec::from_iter(runs(set).map(|(first, length)| [first, first + length - 1])));
    write!(out, r#""tests":"#)?;
    Serializer::new(&mut *out).collect_seq(tests)?;
    write!(out, r#","test_sets":"#)?;
    Serializer::new(&mut *out).collect_seq(sets)?;
    write!(out, ",")
}
