//! The answer as JSON.

use super::{Item, Status, Untested, Unused};
use crate::provenance::time;
use serde_json::{Value, json};
use std::io::{self, Write};

/// Raised when a field is removed or changes its meaning.
const VERSION: u32 = 1;

/// Writes `unused` as one JSON object.
pub fn write_json(unused: &Unused, out: &mut dyn Write) -> io::Result<()> {
    let runs = unused.runs;
    let mut record = json!({
        "version": VERSION,
        "runs": {
            "count": runs.count,
            "unfinished": runs.unfinished,
            "start": runs.start.map(time),
            "end": runs.end.map(time),
            "programs": runs.programs,
            "commits": runs.commits,
            "labels": runs.labels,
        },
        "notes": unused.notes,
        "entered_functions": unused.entered,
        "untested": unused.untested.as_ref().map(|all| Value::from_iter(all.iter().map(untested))),
    });
    for status in Status::ALL {
        record[status.name()] = unused
            .groups
            .get(&status)
            .into_iter()
            .flatten()
            .map(item)
            .collect();
    }
    serde_json::to_writer_pretty(&mut *out, &record)?;
    writeln!(out)
}

fn item(item: &Item) -> Value {
    json!({
        "file": item.path,
        "line": item.line,
        "function": item.function,
        "lines": item.size,
        "reason": item.reason,
        "tested": item.tested,
    })
}

fn untested(untested: &Untested) -> Value {
    json!({
        "file": untested.path,
        "line": untested.function.span.start.line,
        "function": untested.function.name,
        "lines": untested.size,
        "ranges": Value::from_iter(untested.lines.iter().map(|range| [range.first, range.last])),
        "reason": untested.reason,
    })
}
