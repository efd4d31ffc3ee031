//! GitHub-flavoured Markdown for a pull request's comment or a job summary.

use crate::gate::Failure;
use crate::model::{
    Changes, File, FileChange, LineRange, Patch, Report, SkipKind, Totals, line_ranges,
};
use crate::words::{count, printable};
use std::cmp::Reverse;
use std::io::{self, Write};

/// The most bytes of one list. Seven of them fit in a comment, which holds 65,536 characters.
const LIST_BYTES: usize = 8_800;

/// Writes the report, leading with the uncovered changed lines if there is a patch.
pub fn write(report: &Report, failures: &[Failure], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## Coverage: {} of lines", report.totals.lines)?;
    if let Some(patch) = &report.patch {
        write_patch(report, patch, out)?;
    }
    write_list(
        "**Failed gates**",
        failures
            .iter()
            .map(|failure| format!("- {}", prose(&failure.to_string()))),
        out,
    )?;
    writeln!(
        out,
        "\n{}\n{}",
        head(report, ""),
        row(report, "**Total**", &report.totals)
    )?;
    if let Some(changes) = &report.baseline {
        write_baseline(report, changes, out)?;
    }
    write_caveats(report, out)?;
    let mut files: Vec<&File> = report.listed_files().collect();
    files.sort_by_key(|file| Reverse(file.totals.lines.missed()));
    writeln!(
        out,
        "\n<details><summary>{}, most missed lines first</summary>",
        count(files.len() as u64, "files")
    )?;
    write_list(
        &head(report, "File"),
        files
            .iter()
            .map(|file| row(report, &cell(&file.path), &file.totals)),
        out,
    )?;
    writeln!(out, "\n</details>")
}

fn write_patch(report: &Report, patch: &Patch, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n**{}**", prose(&patch.headline()))?;
    let rows = patch.files.iter().flat_map(|file| {
        let text = report.file(&file.path).and_then(|file| file.source.text());
        file.unrun_ranges().map(move |(lines, state)| {
            let source = text
                .map(|text| cell(text.excerpt(lines.first).trim()))
                .unwrap_or_default();
            format!(
                "| {} | {} | {source} |",
                cell(&format!("{}:{lines}", file.path)),
                prose(&state.words())
            )
        })
    });
    write_list("| Changed lines | State | Code |\n|:--|:--|:--|", rows, out)
}

fn write_baseline(report: &Report, changes: &Changes, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "\n**Against the baseline:** {}",
        prose(&changes.headline(&report.totals))
    )?;
    let mut files: Vec<&FileChange> = changes.files.iter().collect();
    files.retain(|file| file.lost.len() + file.new_missed.len() + file.gained.len() > 0);
    files.sort_by_key(|file| Reverse(file.lost.len()));
    let rows = files.iter().map(|file| {
        let lists = [&file.lost, &file.new_missed, &file.gained].map(|lines| {
            let ranges = line_ranges(lines.iter().copied());
            crate::words::few(ranges.iter().map(LineRange::to_string), 20).join(", ")
        });
        format!("| {} | {} |", cell(&file.path), lists.join(" | "))
    });
    write_list(
        "| File | Lost | Missed in new or changed code | Gained |\n|:--|:--|:--|:--|",
        rows,
        out,
    )
}

fn write_caveats(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let unverified = report
        .unverified_files()
        .map(|(file, problem)| format!("- {} {}", code(&file.path), prose(&problem)));
    write_list(
        "**Sources that may not match the figures**",
        unverified,
        out,
    )?;
    let skips = report.skips_of(SkipKind::NotMeasured).map(|(file, skip)| {
        format!(
            "- {}: {}",
            code(&format!("{}:{}", file.path, LineRange::of(skip.span))),
            prose(&skip.reason)
        )
    });
    let size = report.not_measured_size();
    write_list(
        &format!("**Not measured, and in no total: {size}**"),
        skips,
        out,
    )?;
    let left_out = report
        .left_out
        .iter()
        .map(|function| format!("- {} in {}", code(&function.name), code(&function.path)));
    write_list(
        "**Counts from other revisions that are left out**",
        left_out,
        out,
    )
}

/// Writes nothing if there are no items.
fn write_list(
    head: &str,
    items: impl Iterator<Item = String>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut items = items.peekable();
    if items.peek().is_some() {
        writeln!(out, "\n{head}")?;
    }
    let mut room = LIST_BYTES;
    while let Some(item) = items.next_if(|item| item.len() < room) {
        room -= item.len() + 1;
        writeln!(out, "{item}")?;
    }
    match items.count() {
        0 => Ok(()),
        others => writeln!(out, "\n…and {others} more."),
    }
}

fn head(report: &Report, first: &str) -> String {
    let titles: Vec<_> = report.metrics().map(|metric| metric.title()).collect();
    format!(
        "| {first} | {} |\n|:--|{}",
        titles.join(" | "),
        "--:|".repeat(titles.len())
    )
}

fn row(report: &Report, name: &str, totals: &Totals) -> String {
    let cells = report.metrics().map(|metric| match totals.get(metric) {
        ratio if ratio.total == 0 => ratio.to_string(),
        ratio => format!("{ratio} ({}/{})", ratio.covered, ratio.total),
    });
    format!("| {name} | {} |", Vec::from_iter(cells).join(" | "))
}

/// A code span, whose fence is longer than any run of backticks in it.
fn code(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = (
        "`".repeat(longest + 1),
        if longest > 0 || text.is_empty() {
            " "
        } else {
            ""
        },
    );
    format!("{fence}{pad}{}{pad}{fence}", printable(text))
}

fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// Text in which nothing is markup, a link or a mention.
fn prose(text: &str) -> String {
    let mut plain = String::new();
    for c in printable(text).chars() {
        if "\\`*_[]<>&|~$!".contains(c) {
            plain.push('\\');
        }
        plain.push(c);
        // GitHub links mentions, issues and addresses after it has removed the escapes.
        if matches!(c, '@' | '#') || plain.ends_with("://") || plain.ends_with("www") {
            plain.push('\u{2060}');
        }
    }
    plain
}
