//! The summary table. Its `TOTAL` row has cargo-llvm-cov's columns, which scripts read.

use super::{STRONG, Screen};
use crate::model::{File, Metric, Report, Source, Totals};
use crate::words::printable;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

/// What a row of the table stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Rows {
    #[default]
    /// A source file
    File,
    /// A Cargo package, or a Go package
    #[value(alias = "package")]
    Crate,
    /// A function
    Function,
}

/// What a column shows of its metric.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Total,
    Missed,
    Percent,
}

/// The columns of each metric, from the fullest table to the narrowest.
const LAYOUTS: [&[Part]; 3] = [
    &[Part::Total, Part::Missed, Part::Percent],
    &[Part::Percent, Part::Missed],
    &[Part::Percent],
];

struct Column {
    metric: Metric,
    part: Part,
    title: &'static str,
    /// With the gap before it.
    width: usize,
}

/// Columns go before names are cut shorter than this.
const ROOM_FOR_NAMES: usize = 32;

/// Writes a row for each file, crate or function, and then the `TOTAL` row.
pub fn write_table(
    report: &Report,
    rows: Rows,
    screen: &Screen,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (heading, rows) = named_rows(report, rows);
    let longest = rows
        .iter()
        .map(|(name, _)| name.width())
        .fold(heading.len(), usize::max);
    let (columns, room) = layout(report, longest.min(ROOM_FOR_NAMES), screen.width);
    let name_width = longest.min(room).max(heading.len());
    let rule = "-".repeat(name_width + width_of(&columns));
    let titles = columns
        .iter()
        .map(|column| format!("{:>1$}", column.title, column.width));
    let titles = format!("{heading:name_width$}{}", titles.collect::<String>());
    writeln!(out, "{}\n{rule}", screen.paint(STRONG, titles))?;
    for (name, totals) in &rows {
        write_row(&fit(name, name_width), totals, &columns, screen, out)?;
    }
    writeln!(out, "{rule}")?;
    write_row(
        &fit("TOTAL", name_width),
        &report.totals,
        &columns,
        screen,
        out,
    )
}

fn named_rows(report: &Report, rows: Rows) -> (&'static str, Vec<(String, Totals)>) {
    let named = |name: &str, stale, totals| {
        (
            format!("{}{}", printable(name), if stale { " (stale)" } else { "" }),
            totals,
        )
    };
    let is_stale = |file: &File| matches!(file.source, Source::Stale);
    let files = report.listed_files();
    match rows {
        Rows::File => (
            "Filename",
            files
                .map(|file| named(&file.path, is_stale(file), file.totals))
                .collect(),
        ),
        Rows::Crate => {
            let row = |(name, files): (_, Vec<&File>)| {
                let totals = files.iter().map(|file| file.totals).sum();
                named(name, files.into_iter().any(is_stale), totals)
            };
            ("Crate", report.packages().into_iter().map(row).collect())
        }
        Rows::Function => {
            let rows = files.flat_map(|file| {
                file.functions.iter().map(move |function| {
                    let name = format!(
                        "{}:{} {}",
                        file.path, function.span.start.line, function.name
                    );
                    named(&name, is_stale(file), function.totals())
                })
            });
            ("Function", rows.collect())
        }
    }
}

/// The most columns that leave the room wanted for names, and the room that they leave.
fn layout(report: &Report, wanted: usize, screen: Option<usize>) -> (Vec<Column>, usize) {
    let [full, medium, narrow] = LAYOUTS.map(|parts| {
        let columns = columns(report, parts);
        let room = screen.map_or(usize::MAX, |width| width.saturating_sub(width_of(&columns)));
        (columns, room)
    });
    [full, medium]
        .into_iter()
        .find(|&(_, room)| room >= wanted)
        .unwrap_or(narrow)
}

fn columns(report: &Report, parts: &[Part]) -> Vec<Column> {
    let column = |metric: Metric, part| {
        let title = match part {
            _ if part == parts[0] => metric.title(),
            Part::Missed => "Missed",
            _ => "Cover",
        };
        let widest = match part {
            Part::Percent => "100.00%".len(),
            _ => report.totals.get(metric).total.to_string().len(),
        };
        Column {
            metric,
            part,
            title,
            width: widest.max(title.len()) + 2,
        }
    };
    let of_metric = |metric| parts.iter().map(move |&part| column(metric, part));
    report.metrics().flat_map(of_metric).collect()
}

fn width_of(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.width).sum()
}

/// Pads `name`, or cuts off its start.
fn fit(name: &str, width: usize) -> String {
    let mut name = name.to_owned();
    if name.width() > width {
        let tails = name.char_indices().rev().map(|(start, _)| &name[start..]);
        name = format!(
            "…{}",
            tails
                .take_while(|tail| tail.width() < width)
                .last()
                .unwrap_or("")
        );
    }
    let padding = " ".repeat(width.saturating_sub(name.width()));
    name + &padding
}

fn write_row(
    name: &str,
    totals: &Totals,
    columns: &[Column],
    screen: &Screen,
    out: &mut dyn Write,
) -> io::Result<()> {
    out.write_all(name.as_bytes())?;
    for &Column {
        metric,
        part,
        width,
        ..
    } in columns
    {
        let ratio = totals.get(metric);
        match part {
            Part::Total => write!(out, "{:width$}", ratio.total)?,
            Part::Missed => write!(out, "{:width$}", ratio.missed())?,
            Part::Percent => write!(
                out,
                "{}",
                screen.paint(screen.grade(ratio), format_args!("{ratio:>width$}"))
            )?,
        }
    }
    writeln!(out)
}
