//! The lists that may follow the table.

use super::{BAD, STRONG, Screen};
use crate::export::write_listed;
use crate::gaps::Gap;
use crate::model::{LineRange, Report, SkipKind};
use crate::words::{few, printable};
use std::io::{self, Write};

/// Writes the missed lines of each file, under the heading that cargo-llvm-cov gives them.
pub fn write_missing_lines(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.totals.lines.missed() > 0 {
        writeln!(out, "Uncovered Lines:")?;
    }
    for file in report
        .files
        .iter()
        .filter(|file| file.totals.lines.missed() > 0)
    {
        writeln!(
            out,
            "{}: {}",
            printable(&file.path),
            LineRange::list(&file.missing_ranges())
        )?;
    }
    Ok(())
}

/// Lists the skips of these kinds with their reasons, at most `most` of them.
pub fn write_skips(
    report: &Report,
    kinds: &[SkipKind],
    most: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    let skips = kinds.iter().flat_map(|&kind| report.skips_of(kind));
    let entries = skips.map(|(file, skip)| {
        let function = skip
            .function
            .as_ref()
            .map(|name| format!(" ({name})"))
            .unwrap_or_default();
        format!(
            "{}:{}{function}: {}",
            file.path,
            LineRange::of(skip.span),
            skip.reason
        )
    });
    write_indented(few(entries, most), out)
}

pub(super) fn write_indented(
    entries: impl IntoIterator<Item = String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    entries
        .into_iter()
        .try_for_each(|entry| writeln!(out, "  {}", printable(&entry)))
}

/// Writes each missed piece of code with its source and what a test must do.
pub fn write_gaps(report: &Report, screen: &Screen, out: &mut dyn Write) -> io::Result<()> {
    write_listed(report, "", out, |file, out| {
        for gap in Gap::all(file) {
            let start = gap.span.start;
            let place = format!("{}:{}:{}", printable(&file.path), start.line, start.column);
            let (place, missed) = (screen.paint(STRONG, place), printable(&gap.missed));
            writeln!(out, "\n{place}: {}", screen.paint(BAD, missed))?;
            for (number, text) in gap.source(file) {
                writeln!(out, "{number:>6} | {}", printable(text))?;
            }
            writeln!(out, "       = to do: {}", printable(&gap.to_do))?;
        }
        Ok(())
    })
}
