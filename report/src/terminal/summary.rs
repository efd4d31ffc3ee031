//! What is said after the table: its caveats, the patch, and the change against other data.

use super::lists::{write_indented, write_skips};
use super::{STRONG, Screen};
use crate::model::{Changes, FileChange, LineRange, Patch, Report, SkipKind, line_ranges};
use crate::words::{count, few};
use std::io::{self, Write};

/// How many entries a list has when nobody asked for it.
const GLIMPSE: usize = 5;

/// Gives the size of the code that is not measured, and all or some of its places.
pub fn write_not_measured(report: &Report, list_all: bool, out: &mut dyn Write) -> io::Result<()> {
    let places = report.skips_of(SkipKind::NotMeasured).count();
    if places > 0 {
        writeln!(
            out,
            "Not measured, and in no total: {}",
            report.not_measured_size()
        )?;
        write_skips(
            report,
            &[SkipKind::NotMeasured],
            if list_all { places } else { GLIMPSE },
            out,
        )?;
        if places > GLIMPSE && !list_all {
            writeln!(out, "  (--show-not-measured lists them all)")?;
        }
    }
    let decisions: Vec<_> = crate::mcdc::not_measured(report).collect();
    if !decisions.is_empty() {
        let number = count(decisions.len() as u64, "decisions");
        writeln!(out, "Not measured for MC/DC: {number} past the limits")?;
        let most = if list_all { usize::MAX } else { GLIMPSE };
        write_indented(few(decisions, most), out)?;
    }
    Ok(())
}

/// Lists all or some of the functions whose counts from other revisions are left out.
pub fn write_left_out(report: &Report, list_all: bool, out: &mut dyn Write) -> io::Result<()> {
    if !report.left_out.is_empty() {
        let functions = count(report.left_out.len() as u64, "functions");
        writeln!(
            out,
            "Left out: the counts from other revisions of {functions}, changed or gone in this one"
        )?;
        let entries = report.left_out.iter().map(|function| {
            let commits = function.commits.iter().map(|commit| format!(" {commit}"));
            let commits = Some(commits.collect::<String>()).filter(|list| !list.is_empty());
            let origin = commits
                .map(|list| format!(" (from{list})"))
                .unwrap_or_default();
            format!("{}: {}{origin}", function.path, function.name)
        });
        let most = if list_all { usize::MAX } else { 4 * GLIMPSE };
        write_indented(few(entries, most), out)?;
        if report.left_out.len() > most {
            writeln!(out, "  (--show-left-out lists them all)")?;
        }
    }
    Ok(())
}

/// Writes the patch's figure, and the changed lines that did not run.
pub fn write_patch(patch: &Patch, screen: &Screen, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "\n{}",
        screen.paint(STRONG, crate::words::printable(&patch.headline()))
    )?;
    let entries = patch.files.iter().flat_map(|file| {
        let ranges = file.unrun_ranges();
        ranges.map(|(range, state)| format!("{}:{range}: {}", file.path, state.words()))
    });
    write_indented(entries, out)
}

/// Writes every line that was gained or lost against the baseline.
pub fn write_baseline(
    report: &Report,
    changes: &Changes,
    screen: &Screen,
    out: &mut dyn Write,
) -> io::Result<()> {
    let headline = format!("Against the baseline: {}", changes.headline(&report.totals));
    writeln!(out, "\n{}", screen.paint(STRONG, headline))?;
    write_indented(entries(changes, "lost", |file| &file.lost), out)?;
    write_indented(
        entries(changes, "missed in new or changed code", |file| {
            &file.new_missed
        }),
        out,
    )?;
    write_indented(entries(changes, "gained", |file| &file.gained), out)
}

/// Says in brief what was gained or lost since the previous run.
pub fn write_since_last_run(
    report: &Report,
    changes: &Changes,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(
        out,
        "Since the previous run: {}",
        changes.headline(&report.totals)
    )?;
    write_indented(
        few(entries(changes, "lost", |file| &file.lost), GLIMPSE),
        out,
    )
}

fn entries(
    changes: &Changes,
    label: &str,
    lines: fn(&FileChange) -> &[u32],
) -> impl Iterator<Item = String> {
    let files = changes
        .files
        .iter()
        .filter(move |file| !lines(file).is_empty());
    files.map(move |file| {
        let ranges = line_ranges(lines(file).iter().copied());
        format!("{label}: {}: {}", file.path, LineRange::list(&ranges))
    })
}
