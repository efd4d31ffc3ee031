//! Our JSON, described in `docs/json.md`. Its `totals` and `summary` have llvm-cov's fields.

mod file;

pub(crate) use file::span;

use super::{Detail, write_files};
use crate::gate::Failure;
use crate::model::{Changes, Metric, Mode, Patch, PatchState, Ratio, Report, Totals};
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// The first number changes when a field is removed or changes its meaning.
const VERSION: &str = "1.0.0";

/// Writes the document.
pub fn write(
    report: &Report,
    failures: &[Failure],
    detail: Detail,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(
        out,
        r#"{{"type":"cargo-cover.json.export","version":"{VERSION}","#
    )?;
    for (key, value) in context(report, failures) {
        write!(out, r#""{key}":{value},"#)?;
    }
    if let Some(tests) = report.tests.as_ref().filter(|_| detail >= Detail::Lines) {
        crate::per_test::write_json_fields(tests, out)?;
    }
    write!(
        out,
        r#""data":[{{"totals":{},"files":["#,
        summary(&report.totals)
    )?;
    let (listed, unlisted): (Vec<_>, Vec<_>) =
        report.files.iter().partition(|file| file.is_listed());
    let render = |file: &_, out: &mut Vec<u8>| {
        Ok(serde_json::to_writer(
            out,
            &file::Record::new(file, detail, report.tests.as_ref()),
        )?)
    };
    write_files(&listed, ",", out, render)?;
    // These stand apart so that scripts which look for files at 0% do not find them.
    write!(out, r#"],"files_without_code":["#)?;
    write_files(&unlisted, ",", out, render)?;
    writeln!(out, "]}}]}}")
}

fn context(report: &Report, failures: &[Failure]) -> [(&'static str, Value); 7] {
    let suites = report.suites.iter().map(|suite| {
        json!({ "selection": suite.selection, "passed": suite.passed, "commit": suite.commit })
    });
    let left_out = report.left_out.iter().map(|f| {
        json!({ "filename": f.path, "name": f.name, "commits": f.commits, "entered": f.entered })
    });
    let failures = failures.iter().map(|failure| {
        json!({ "gate": failure.gate, "message": failure.message, "places": failure.places })
    });
    [
        (
            "mode",
            if report.mode == Mode::Set {
                "set"
            } else {
                "count"
            }
            .into(),
        ),
        ("runs", report.runs.into()),
        ("suites", suites.collect()),
        ("failed_gates", failures.collect()),
        ("patch", report.patch.as_ref().map(patch).into()),
        ("baseline", report.baseline.as_ref().map(baseline).into()),
        ("left_out", left_out.collect()),
    ]
}

fn summary(totals: &Totals) -> Value {
    let ratios = Metric::ALL.map(|metric| (metric.name().into(), ratio(totals.get(metric))));
    let mut fields = Map::from_iter(ratios);
    fields.insert("instantiations".into(), ratio(totals.functions));
    fields.insert(
        "not_measured_lines".into(),
        totals.not_measured_lines.into(),
    );
    fields.insert("excluded_lines".into(), totals.excluded_lines.into());
    fields.into()
}

/// As in llvm-cov, the percentage of nothing is 0.
fn ratio(ratio: Ratio) -> Value {
    let percent = ratio.percent().unwrap_or(0.0);
    json!({ "count": ratio.total, "covered": ratio.covered, "notcovered": ratio.missed(), "percent": percent })
}

fn patch(patch: &Patch) -> Value {
    let files = patch.files.iter().map(|file| {
        let lines = file.lines.iter().map(|line| {
            let (state, reason) = match &line.state {
                PatchState::Hit => ("hit", None),
                PatchState::Missed => ("missed", None),
                PatchState::NotCompiled(reason) => ("not_compiled", Some(reason)),
                PatchState::NotCounted(reason) => ("not_counted", Some(reason)),
            };
            json!({ "line": line.number, "state": state, "reason": reason })
        });
        json!({ "filename": file.path, "summary": ratio(file.ratio()), "lines": Value::from_iter(lines) })
    });
    json!({ "base": patch.base, "summary": ratio(patch.ratio()), "files": Value::from_iter(files) })
}

fn baseline(changes: &Changes) -> Value {
    let files = changes.files.iter().map(|file| {
        json!({
            "filename": file.path,
            "before": summary(&file.before),
            "gained": file.gained,
            "lost": file.lost,
            "new_hit": file.new_hit,
            "new_missed": file.new_missed,
        })
    });
    json!({ "before": summary(&changes.before), "files": Value::from_iter(files) })
}
