//! Annotations for GitHub Actions, as workflow commands.

use crate::gate::Failure;
use crate::model::{LineRange, Report, SkipKind};
use crate::words::count;
use std::io::{self, Write};

/// GitHub shows this many annotations of a level from one step, and drops the rest unsaid.
const MOST: usize = 10;

struct Annotation<'a> {
    path: &'a str,
    lines: LineRange,
    message: String,
}

/// Writes a warning for each stretch of uncovered code, keeping to the patch if there is one; a
/// notice for what is not measured; and an error for each failed gate.
pub fn write(report: &Report, failures: &[Failure], out: &mut dyn Write) -> io::Result<()> {
    let (uncovered, not_measured) = annotations(report);
    // One notice is kept for saying what was left out.
    let left_out = write_level("warning", "Not covered", &uncovered, MOST, out)?
        + write_level("notice", "Not counted", &not_measured, MOST - 1, out)?;
    if left_out > 0 {
        let others = count(left_out as u64, "more places");
        writeln!(
            out,
            "::notice title=Coverage::GitHub's limit on annotations leaves out {others}; see the full report"
        )?;
    }
    for failure in failures {
        writeln!(
            out,
            "::error title=Coverage gate failed::{}",
            data(&failure.to_string())
        )?;
    }
    Ok(())
}

/// The code that counts as uncovered, and that which is not counted.
fn annotations(report: &Report) -> (Vec<Annotation<'_>>, Vec<Annotation<'_>>) {
    let (mut uncovered, mut uncounted) = (Vec::new(), Vec::new());
    if let Some(patch) = &report.patch {
        for file in &patch.files {
            for (lines, state) in file.unrun_ranges() {
                let list = if state.covered().is_some() {
                    &mut uncovered
                } else {
                    &mut uncounted
                };
                list.push(Annotation {
                    path: &file.path,
                    lines,
                    message: format!("Changed code: {}", state.words()),
                });
            }
        }
        return (uncovered, uncounted);
    }
    for file in &report.files {
        let annotation = |lines, message| Annotation {
            path: &file.path,
            lines,
            message,
        };
        let missed = file.missing_ranges().into_iter();
        uncovered.extend(missed.map(|lines| annotation(lines, "This code never ran".into())));
        uncounted.extend(file.skips_of(SkipKind::NotMeasured).map(|skip| {
            annotation(
                LineRange::of(skip.span),
                format!("Not measured: {}", skip.reason),
            )
        }));
    }
    (uncovered, uncounted)
}

/// Returns how many were left out.
fn write_level(
    level: &str,
    title: &str,
    annotations: &[Annotation],
    most: usize,
    out: &mut dyn Write,
) -> io::Result<usize> {
    for Annotation {
        path,
        lines,
        message,
    } in annotations.iter().take(most)
    {
        let file = data(path).replace(':', "%3A").replace(',', "%2C");
        let LineRange { first, last } = lines;
        writeln!(
            out,
            "::{level} file={file},line={first},endLine={last},title={title}::{}",
            data(message)
        )?;
    }
    Ok(annotations.len().saturating_sub(most))
}

fn data(text: &str) -> String {
    let escaped = text
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A");
    crate::words::printable(&escaped).into()
}
