//! Go's text profile, with a block for each region.

use super::write_listed;
use crate::model::{File, Language, Report, Span};
use crate::words::printable;
use std::io::{self, Write};

/// Writes the profile.
pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "mode: {}", report.mode.name())?;
    write_listed(report, "", out, write_blocks)
}

fn write_blocks(file: &File, out: &mut Vec<u8>) -> io::Result<()> {
    // Go's tools find a Go file by its import path.
    let is_go = file.language == Language::Go;
    let name = printable(if is_go {
        &file.recorded_path
    } else {
        &file.path
    });
    let regions = file.regions();
    for (index, region) in regions.iter().enumerate() {
        let Span { start, end } = region.span;
        // Blocks do not nest, so a region stops where the first one in it begins.
        let next = regions.get(index + 1).filter(|_| !is_go);
        let end = next.map_or(end, |next| next.span.start.min(end));
        let (statements, count) = (region.statements, region.counter.count);
        writeln!(
            out,
            "{name}:{}.{},{}.{} {statements} {count}",
            start.line, start.column, end.line, end.column
        )?;
    }
    Ok(())
}
