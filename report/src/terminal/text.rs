//! Annotated source, in the columns of `llvm-cov show`: line, count, code.

use super::{BAD, FAIR, STRONG, Screen};
use crate::export::write_listed;
use crate::gaps::{Gap, GapKind};
use crate::mcdc::Verdict;
use crate::model::{File, Line, LineRange, Position, Report, SkipKind, SourceText};
use crate::words::printable;
use anstyle::Style;
use std::io::{self, Write};
use unicode_width::UnicodeWidthChar;

/// Writes each listed file with its counts. What a count cannot show is said under its line.
pub fn write_text(report: &Report, screen: &Screen, out: &mut dyn Write) -> io::Result<()> {
    write_listed(report, "\n", out, |file, out| {
        writeln!(out, "{}:", screen.paint(STRONG, printable(&file.path)))?;
        match file.source.text() {
            Some(text) => write_lines(file, text, screen, out),
            None => writeln!(
                out,
                "  This file {}.",
                file.source.problem().unwrap_or_default()
            ),
        }
    })
}

fn write_lines(
    file: &File,
    text: &SourceText,
    screen: &Screen,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let mut remarks = remarks(file).into_iter().peekable();
    let mut lines = file.lines.iter().peekable();
    let number_width = text.line_count().to_string().len().max(5);
    let largest = file.lines.iter().map(|line| line.count).max().unwrap_or(0);
    let count_width = largest.to_string().len().max(7);
    for (number, code) in text.lines() {
        write!(out, "{number:number_width$}|")?;
        let shown = printable(code);
        match lines.next_if(|line| line.number == number) {
            Some(line) => {
                let style = if line.hit() { Style::new() } else { BAD };
                writeln!(
                    out,
                    "{}",
                    screen.paint(style, format_args!("{:count_width$}|{shown}", line.count))
                )?;
            }
            None => writeln!(out, "{:count_width$}|{shown}", "")?,
        }
        while let Some((at, remark)) = remarks.next_if(|(at, _)| at.line <= number) {
            let remark = screen.paint(FAIR, format!("^ {}", printable(&remark)));
            writeln!(
                out,
                "{:number_width$}|{:count_width$}|{}{remark}",
                "",
                "",
                indent(code, at.column)
            )?;
        }
    }
    Ok(())
}

fn remarks(file: &File) -> Vec<(Position, String)> {
    let ran = |at: Position| file.line(at.line).is_some_and(Line::hit);
    let gaps = Gap::all(file).filter(|gap| !gap.kind.is_whole_code() || ran(gap.span.start));
    // Unlike the gaps, these include the decisions in code that never ran.
    let conditions = Verdict::all(file)
        .flat_map(|verdict| verdict.findings())
        .map(|found| {
            (
                found.span.start,
                format!("{}; {}", found.missed, found.to_do),
            )
        });
    let skips = file
        .skips
        .iter()
        .filter(|skip| skip.kind != SkipKind::Test)
        .map(|skip| {
            let (kind, lines) = (crate::words::skip_kind(skip.kind), LineRange::of(skip.span));
            (
                skip.span.start,
                format!("{kind} ({lines}): {}", skip.reason),
            )
        });
    let mut remarks: Vec<_> = gaps
        .filter(|gap| gap.kind != GapKind::Mcdc)
        .map(|gap| (gap.span.start, gap.missed))
        .chain(conditions)
        .chain(skips)
        .collect();
    remarks.sort_by_key(|&(at, _)| at);
    remarks
}

/// Blanks as wide as the code before `column`. On a very long line they stop short.
fn indent(code: &str, column: u32) -> String {
    let before = code
        .char_indices()
        .take_while(|&(offset, _)| offset + 1 < column as usize);
    let blank = |(_, c): (_, char)| {
        if c == '\t' {
            "\t"
        } else {
            &"  "[..c.width().unwrap_or(1).min(2)]
        }
    };
    before.take(200).map(blank).collect()
}
