//! A source file and its lines.

use super::{
    Branch, Function, FunctionKind, Holders, Region, Skip, SkipKind, Source, Span, Totals,
};
use std::collections::BTreeMap;
use std::fmt;

/// A source file, united over its builds.
#[derive(Clone, Debug)]
pub struct File {
    /// Relative to the repository root, with `/`. It comes from the data: it may start with `../`
    /// or hold any character, so it must not be used as a path to write to.
    pub path: String,
    /// As the data spell it: relative to the workspace root, or under a Go import path.
    pub recorded_path: String,
    /// The Cargo package, or the Go import path.
    pub package: String,
    /// What it is written in.
    pub language: Language,
    /// Its text.
    pub source: Source,
    /// By start.
    pub functions: Vec<Function>,
    /// The coverable lines, in order.
    pub lines: Vec<Line>,
    /// The code that no build measured, by start.
    pub skips: Vec<Skip>,
    /// Whether any build of it recorded decisions for MC/DC.
    pub mcdc: bool,
    /// Its figures.
    pub totals: Totals,
}

/// The language of a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Rust.
    Rust,
    /// Go, whose data have no branches and no hashes.
    Go,
}

/// A line on which a region begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// Counted from 1.
    pub number: u32,
    /// The largest count of its regions.
    pub count: u64,
    /// Whether some of its regions ran and others did not.
    pub partial: bool,
}

impl Line {
    /// Whether any of its regions ran.
    pub fn hit(&self) -> bool {
        self.count > 0
    }
}

impl File {
    /// Derives [`File::lines`] and [`File::totals`] from the functions and skips.
    pub fn count(&mut self) {
        self.lines = coverable_lines(&self.functions);
        let functions = self.functions.iter().map(Function::totals_without_lines);
        self.totals = Totals {
            lines: self.lines.iter().map(Line::hit).collect(),
            not_measured_lines: self.skipped_lines(SkipKind::NotMeasured).len() as u64,
            excluded_lines: self.skipped_lines(SkipKind::Excluded).len() as u64,
            ..functions.sum()
        };
    }

    /// Whether it has code that is, or should be, measured.
    pub fn is_listed(&self) -> bool {
        !self.lines.is_empty() || self.skips_of(SkipKind::NotMeasured).next().is_some()
    }

    /// The line with this number, if it is coverable.
    pub fn line(&self, number: u32) -> Option<&Line> {
        let found = self.lines.binary_search_by_key(&number, |line| line.number);
        found.ok().map(|index| &self.lines[index])
    }

    /// The functions that count towards function coverage.
    pub fn named_functions(&self) -> impl Iterator<Item = &Function> {
        let functions = self.functions.iter();
        functions.filter(|function| function.kind == FunctionKind::Function)
    }

    /// The regions of all its functions by start, an outer one before those in it.
    pub fn regions(&self) -> Vec<&Region> {
        let mut regions: Vec<_> = self.functions.iter().flat_map(|f| &f.regions).collect();
        regions.sort_by_key(|region| (region.span.start, std::cmp::Reverse(region.span.end)));
        regions
    }

    /// The branches of all its functions, by start. A branch's line need not be coverable.
    pub fn branches(&self) -> Vec<&Branch> {
        let mut branches: Vec<_> = self.functions.iter().flat_map(|f| &f.branches).collect();
        branches.sort_by_key(|branch| branch.span.start);
        branches
    }

    /// Its branches by coverable line, for formats that allow none elsewhere. One on a continuation
    /// line goes to the first line of the statement that holds it.
    pub fn branches_by_line(&self) -> BTreeMap<u32, Vec<&Branch>> {
        let mut holders = Holders::new(self.regions(), |region| region.span);
        let mut by_line = BTreeMap::<_, Vec<_>>::new();
        for branch in self.branches() {
            let own = branch.span.start.line;
            let line = match self.line(own) {
                Some(_) => own,
                None => holders
                    .at(own)
                    .map_or_else(|| self.line_near(own), |r| r.span.start.line),
            };
            by_line.entry(line).or_default().push(branch);
        }
        by_line
    }

    fn line_near(&self, number: u32) -> u32 {
        let before = self.lines.partition_point(|line| line.number <= number);
        self.lines
            .get(before.saturating_sub(1))
            .map_or(number, |line| line.number)
    }

    /// The skips of one kind.
    pub fn skips_of(&self, kind: SkipKind) -> impl Iterator<Item = &Skip> {
        self.skips.iter().filter(move |skip| skip.kind == kind)
    }

    /// The lines that only skips of this kind keep from being coverable, in order.
    pub fn skipped_lines(&self, kind: SkipKind) -> Vec<u32> {
        let all = self.skips_of(kind).flat_map(|skip| &skip.lines).copied();
        let mut lines: Vec<_> = all.filter(|&line| self.line(line).is_none()).collect();
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The missed lines. A range runs on over lines that are not coverable.
    pub fn missing_ranges(&self) -> Vec<LineRange> {
        let runs = self.lines.chunk_by(|a, b| a.hit() == b.hit());
        runs.filter(|run| !run[0].hit())
            .map(|run| LineRange {
                first: run[0].number,
                last: run[run.len() - 1].number,
            })
            .collect()
    }
}

pub(super) fn coverable_lines(functions: &[Function]) -> Vec<Line> {
    let mut lines = Vec::new();
    for region in functions.iter().flat_map(|function| &function.regions) {
        lines.extend(
            (region.span.start.line..=region.last_line).map(|number| Line {
                number,
                count: region.counter.count,
                partial: false,
            }),
        );
    }
    lines.sort_by_key(|line| line.number);
    lines.dedup_by(|next, line| {
        let same = next.number == line.number;
        if same {
            line.partial |= next.hit() != line.hit();
            line.count = line.count.max(next.count);
        }
        same
    });
    lines
}

/// Some lines, both ends included. It displays as `7` or `7-9`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRange {
    /// The first line.
    pub first: u32,
    /// The last line.
    pub last: u32,
}

impl fmt::Display for LineRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.first == self.last {
            write!(f, "{}", self.first)
        } else {
            write!(f, "{}-{}", self.first, self.last)
        }
    }
}

impl LineRange {
    /// The lines of `span`.
    pub fn of(span: Span) -> Self {
        Self {
            first: span.start.line,
            last: span.end.line.max(span.start.line),
        }
    }

    /// `ranges` as in `3, 7-9`.
    pub fn list(ranges: &[Self]) -> String {
        Vec::from_iter(ranges.iter().map(Self::to_string)).join(", ")
    }
}

/// Joins ascending line numbers into ranges of adjacent ones.
pub fn line_ranges(lines: impl IntoIterator<Item = u32>) -> Vec<LineRange> {
    let mut ranges = Vec::<LineRange>::new();
    for line in lines {
        match ranges.last_mut() {
            Some(range) if line - range.last <= 1 => range.last = line,
            _ => ranges.push(LineRange {
                first: line,
                last: line,
            }),
        }
    }
    ranges
}
