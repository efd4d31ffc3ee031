//! Go's text reports: `percent`, `func`, `textfmt` and `pkglist`.

use crate::scan::Request;
use crate::sum::Grouping;
use crate::{CountedPackage, Data, Error, Function, Mode, Note, ReadOptions, Span, Unit, versions};
use rayon::prelude::*;
use std::io::{self, Write};
use std::path::PathBuf;

/// The statements of some inputs as Go counts them, in one version of each package.
///
/// Where there are several versions, that of the latest run is shown. A function that is unchanged
/// keeps its counts from all of them, and the notes list the others.
#[derive(Debug)]
pub struct Profile {
    mode: Mode,
    packages: Vec<CountedPackage>,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// A unit, with its count over all the builds that have it.
struct Line<'a> {
    function: &'a Function,
    unit: Unit,
    count: u64,
}

#[derive(Clone, Copy, Default)]
struct Statements {
    covered: u64,
    all: u64,
}

impl Statements {
    fn of<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>) -> Self {
        lines
            .into_iter()
            .fold(Self::default(), |Self { covered, all }, line| {
                let statements = u64::from(line.unit.statements);
                Self {
                    covered: covered + if line.count > 0 { statements } else { 0 },
                    all: all + statements,
                }
            })
    }

    fn percent(self) -> Option<f64> {
        (self.all > 0).then(|| 100.0 * self.covered as f64 / self.all as f64)
    }
}

impl Profile {
    /// Reads as [`Data::read`] does, but leaves out the programs whose runs are not selected.
    pub fn read(inputs: &[PathBuf], options: &ReadOptions) -> Result<Self, Error> {
        let scan = Request::new(inputs, options, Grouping::All).scan()?;
        let Data {
            mode,
            mut packages,
            mut notes,
            ..
        } = Data::of(scan)?;
        versions::keep_newest(&mut packages, &mut notes);
        Ok(Self {
            mode,
            packages,
            notes,
        })
    }

    /// The functions with counts that [`Self::write_text`] cuts to 32 bits, as a note.
    pub fn saturation(&self) -> Option<Note> {
        let builds = self
            .packages
            .iter()
            .flat_map(|build| build.package.functions.iter().zip(&build.counters));
        let saturated =
            builds.filter(|(_, counters)| counters.iter().any(|&count| count > u32::MAX.into()));
        Note::listing(
            Note::Saturated,
            saturated.map(|(function, _)| function.title()),
        )
    }

    fn by_path(&self) -> impl Iterator<Item = &[CountedPackage]> {
        self.packages
            .chunk_by(|a, b| a.package.path == b.package.path)
    }

    /// What `describe` makes of each package's path and its lines, which are in Go's order.
    fn map<'a, T: Send>(&'a self, describe: impl Fn(&'a str, Vec<Line<'a>>) -> T + Sync) -> Vec<T> {
        let packages: Vec<_> = self.by_path().collect();
        packages
            .into_par_iter()
            .map(|builds| describe(&builds[0].package.path, self.lines(builds)))
            .collect()
    }

    fn lines<'a>(&self, builds: &'a [CountedPackage]) -> Vec<Line<'a>> {
        let mut functions: Vec<_> = builds
            .iter()
            .flat_map(|build| build.package.functions.iter().zip(&build.counters))
            .collect();
        functions.sort_by_key(|(function, _)| &function.file);
        let mut lines = Vec::new();
        for file in functions.chunk_by(|a, b| a.0.file == b.0.file) {
            let start = lines.len();
            for &(function, counters) in file {
                lines.extend(
                    function
                        .units
                        .iter()
                        .zip(counters)
                        .map(|(&unit, &count)| Line {
                            function,
                            unit,
                            count,
                        }),
                );
            }
            lines[start..].sort_by_key(Line::order);
        }
        lines.dedup_by(|next, kept| {
            let is_same = next.order() == kept.order() && next.function.file == kept.function.file;
            kept.count = kept
                .count
                .saturating_add(if is_same { next.count } else { 0 });
            is_same
        });
        lines
    }

    /// Writes each package's path on a line.
    pub fn write_packages(&self, out: &mut dyn Write) -> io::Result<()> {
        self.by_path()
            .try_for_each(|builds| writeln!(out, "{}", builds[0].package.path))
    }

    /// Writes the share of each package's statements that ran, and if asked, that of all.
    pub fn write_percent(&self, out: &mut dyn Write, with_total: bool) -> io::Result<()> {
        let mut rows = self.map(|path, lines| (path, Statements::of(&lines)));
        if with_total {
            rows.push(("total", total(rows.iter().map(|row| row.1))));
        }
        rows.into_iter()
            .try_for_each(|(path, statements)| match statements.percent() {
                Some(percent) => writeln!(out, "\t{path}\t\tcoverage: {percent:.1}% of statements"),
                None => writeln!(out, "\t{path}\t\tcoverage: [no statements]"),
            })
    }

    /// Writes the text profile that `go tool cover` reads. Without data it is empty.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.packages.is_empty() {
            return Ok(());
        }
        writeln!(out, "mode: {}", self.mode.name())?;
        let most = if self.mode == Mode::Set { 1 } else { u32::MAX };
        let texts = self.map(|_, lines| {
            let (mut text, mut digits) = (Vec::new(), itoa::Buffer::new());
            for Line {
                function,
                unit:
                    Unit {
                        span: Span { start, end },
                        statements,
                    },
                count,
            } in lines
            {
                text.extend_from_slice(function.file.as_bytes());
                let numbers = [
                    start.line,
                    start.column,
                    end.line,
                    end.column,
                    statements,
                    count.min(most.into()) as u32,
                ];
                for (&before, number) in b":.,.  ".iter().zip(numbers) {
                    text.push(before);
                    text.extend_from_slice(digits.format(number).as_bytes());
                }
                text.push(b'\n');
            }
            text
        });
        texts.iter().try_for_each(|text| out.write_all(text))
    }

    /// Writes the share of each named function's statements that ran, and that of all code.
    pub fn write_functions(&self, out: &mut dyn Write) -> io::Result<()> {
        let (rows, statements): (Vec<_>, Vec<_>) = self
            .map(|_, lines| (function_rows(&lines), Statements::of(&lines)))
            .into_iter()
            .unzip();
        if rows.is_empty() {
            return Ok(());
        }
        let last = Row {
            place: "total".into(),
            name: "(statements)",
            percent: total(statements).percent().unwrap_or(0.0),
        };
        let rows: Vec<_> = rows.into_iter().flatten().chain([last]).collect();
        let length = |cell: &str| cell.chars().count();
        let width = |cell: for<'a> fn(&'a Row) -> &'a str| {
            rows.iter()
                .map(|row| length(cell(row)) + 1)
                .max()
                .unwrap_or(0)
                .next_multiple_of(8)
        };
        let widths = [width(|row| &row.place), width(|row| row.name)];
        for Row {
            place,
            name,
            percent,
        } in &rows
        {
            for (cell, width) in [place, *name].into_iter().zip(widths) {
                write!(
                    out,
                    "{cell}{}",
                    "\t".repeat((width - length(cell)).div_ceil(8))
                )?;
            }
            writeln!(out, "{percent:.1}%")?;
        }
        Ok(())
    }
}

impl<'a> Line<'a> {
    /// Go's order within a file, with its ties broken.
    fn order(&self) -> ([u32; 5], &'a str, bool) {
        let Span { start, end } = self.unit.span;
        (
            [
                start.line,
                end.line,
                start.column,
                end.column,
                self.unit.statements,
            ],
            &self.function.name,
            self.function.literal,
        )
    }
}

fn total(parts: impl IntoIterator<Item = Statements>) -> Statements {
    parts
        .into_iter()
        .fold(Statements::default(), |sum, part| Statements {
            covered: sum.covered + part.covered,
            all: sum.all + part.all,
        })
}

struct Row<'a> {
    place: String,
    name: &'a str,
    percent: f64,
}

/// One row for each function, however its units mingle with others' and whoever shares its name.
fn function_rows<'a>(lines: &[Line<'a>]) -> Vec<Row<'a>> {
    let key = |line: &Line<'a>| {
        (
            &line.function.file,
            line.function.units[0].span.start,
            &line.function.name,
        )
    };
    let mut named: Vec<_> = lines.iter().filter(|line| !line.function.literal).collect();
    named.sort_by_key(|line| key(line));
    let row = |lines: &[&Line<'a>]| {
        let Line { function, unit, .. } = *lines[0];
        let without_statements = if lines.iter().any(|line| line.count > 0) {
            100.0
        } else {
            0.0
        };
        Row {
            place: format!("{}:{}:", function.file, unit.span.start.line),
            name: &function.name,
            percent: Statements::of(lines.iter().copied())
                .percent()
                .unwrap_or(without_statements),
        }
    };
    named.chunk_by(|a, b| key(a) == key(b)).map(row).collect()
}
