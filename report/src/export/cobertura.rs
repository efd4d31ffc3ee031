//! Cobertura XML, after coverage-04.dtd: a package for each crate and a class for each file.

use super::{Detail, write_files};
use crate::model::{File, Line, Ratio, Report, Totals};
use crate::words::printable;
use quick_xml::escape::escape;
use std::collections::BTreeMap;
use std::io::{self, Write};

/// Writes the document. Its time is that of the last suite, so equal data gives equal bytes.
pub fn write(report: &Report, detail: Detail, out: &mut dyn Write) -> io::Result<()> {
    let Totals {
        lines, branches, ..
    } = report.totals;
    let started = report
        .suites
        .iter()
        .map(|suite| suite.start)
        .max()
        .unwrap_or(0);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<coverage {} lines-covered="{}" lines-valid="{}" branches-covered="{}" branches-valid="{}" version="{}" timestamp="{}">"#,
        rates(&report.totals),
        lines.covered,
        lines.total,
        branches.covered,
        branches.total,
        env!("CARGO_PKG_VERSION"),
        started / 1_000_000_000,
    )?;
    writeln!(out, "<sources><source>.</source></sources>\n<packages>")?;
    for (name, files) in report.packages() {
        let totals = files.iter().map(|file| file.totals).sum();
        writeln!(
            out,
            "<package name=\"{}\" {}>\n<classes>",
            text(name),
            rates(&totals)
        )?;
        write_files(&files, "", out, |file, out| write_class(file, detail, out))?;
        writeln!(out, "</classes>\n</package>")?;
    }
    writeln!(out, "</packages>\n</coverage>")
}

fn write_class(file: &File, detail: Detail, out: &mut Vec<u8>) -> io::Result<()> {
    let by_line = file.branches_by_line().into_iter();
    let branches = by_line
        .map(|(line, all)| (line, all.iter().map(|branch| branch.ratio()).sum()))
        .collect();
    let path = text(&file.path);
    writeln!(
        out,
        "<class name=\"{path}\" filename=\"{path}\" {}>\n<methods>",
        rates(&file.totals)
    )?;
    for function in file
        .named_functions()
        .filter(|_| detail == Detail::Functions)
    {
        let (name, rates) = (text(&function.name), rates(&function.totals()));
        // One line is enough to place a method, and GitLab refuses a file over 10 MiB.
        let first = function
            .regions
            .first()
            .and_then(|region| file.line(region.span.start.line));
        writeln!(out, r#"<method name="{name}" signature="" {rates}>"#)?;
        write_lines(first, &branches, out)?;
        writeln!(out, "</method>")?;
    }
    writeln!(out, "</methods>")?;
    write_lines(
        file.lines.iter().filter(|_| detail >= Detail::Lines),
        &branches,
        out,
    )?;
    writeln!(out, "</class>")
}

fn write_lines<'a>(
    lines: impl IntoIterator<Item = &'a Line>,
    branches: &BTreeMap<u32, Ratio>,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    writeln!(out, "<lines>")?;
    for line in lines {
        write!(
            out,
            r#"<line number="{}" hits="{}""#,
            line.number, line.count
        )?;
        if let Some(&Ratio { covered, total }) = branches.get(&line.number) {
            let percent = (covered * 100 / total).max(covered.min(1));
            write!(
                out,
                r#" branch="true" condition-coverage="{percent}% ({covered}/{total})""#
            )?;
        }
        writeln!(out, "/>")?;
    }
    writeln!(out, "</lines>")
}

/// Where there is nothing to cover the rate is 1, as in Cobertura itself.
fn rates(totals: &Totals) -> String {
    let rate = |ratio: Ratio| {
        if ratio.total == 0 {
            1.0
        } else {
            ratio.covered as f64 / ratio.total as f64
        }
    };
    format!(
        r#"line-rate="{}" branch-rate="{}" complexity="0""#,
        rate(totals.lines),
        rate(totals.branches)
    )
}

fn text(raw: &str) -> String {
    escape(printable(raw)).into()
}
