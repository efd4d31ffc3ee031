//! A file's record. These are structs, since a `Value` for each of a million lines is slow.

use super::summary;
use crate::export::Detail;
use crate::gaps::{Gap, GapKind};
use crate::mcdc::{DecisionRecord, Verdict};
use crate::model::{
    Branch, BranchKind, File, Function, Region, RegionKind, Skip, SkipKind, Source, Span,
};
use crate::per_test::TestIndex;
use serde::Serialize;
use serde_json::Value;

#[derive(Serialize)]
pub(super) struct Record<'a> {
    filename: &'a str,
    package: &'a str,
    source: &'static str,
    summary: Value,
    skips: Vec<SkipRecord<'a>>,
    #[serde(flatten)]
    code: Option<Code<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    functions: Option<Vec<FunctionRecord<'a>>>,
}

#[derive(Serialize)]
struct Code<'a> {
    lines: Vec<LineRecord>,
    regions: Vec<RegionRecord>,
    branches: Vec<BranchRecord>,
    decisions: Vec<DecisionRecord>,
    gaps: Vec<GapRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line_tests: Option<&'a [(u32, u32)]>,
}

impl<'a> Record<'a> {
    pub fn new(file: &'a File, detail: Detail, tests: Option<&'a TestIndex>) -> Self {
        let code = || Code {
            lines: file
                .lines
                .iter()
                .map(|line| LineRecord {
                    line: line.number,
                    count: line.count,
                })
                .collect(),
            regions: file.regions().into_iter().map(region).collect(),
            branches: file
                .branches()
                .into_iter()
                .map(|b| branch(b, &file.source))
                .collect(),
            decisions: Verdict::all(file).map(DecisionRecord::from).collect(),
            line_tests: tests.map(|tests| tests.lines(file)),
            gaps: Gap::all(file).map(|found| gap(found, file)).collect(),
        };
        Self {
            filename: &file.path,
            package: &file.package,
            source: match file.source {
                Source::Current(_) => "current",
                Source::Stale => "stale",
                Source::Missing(_) => "missing",
            },
            summary: summary(&file.totals),
            skips: file.skips.iter().map(skip).collect(),
            code: (detail >= Detail::Lines).then(code),
            functions: (detail == Detail::Functions)
                .then(|| file.named_functions().map(function).collect()),
        }
    }
}

pub(crate) fn span(Span { start, end }: Span) -> [u32; 4] {
    [start.line, start.column, end.line, end.column]
}

#[derive(Serialize)]
struct LineRecord {
    line: u32,
    count: u64,
}

#[derive(Serialize)]
struct RegionRecord {
    span: [u32; 4],
    kind: &'static str,
    statements: u32,
    count: u64,
}

fn region(region: &Region) -> RegionRecord {
    let kind = match region.kind {
        RegionKind::Statement => "statement",
        RegionKind::Arm => "arm",
        RegionKind::Closure => "closure",
        RegionKind::Unreachable => "unreachable",
    };
    RegionRecord {
        span: span(region.span),
        kind,
        statements: region.statements,
        count: region.counter.count,
    }
}

#[derive(Serialize)]
struct BranchRecord {
    span: [u32; 4],
    kind: &'static str,
    when_true: u64,
    when_false: u64,
    missed: Option<String>,
}

fn branch(branch: &Branch, source: &Source) -> BranchRecord {
    BranchRecord {
        span: span(branch.span),
        kind: match branch.kind {
            BranchKind::Condition => "condition",
            BranchKind::Pattern => "pattern",
            BranchKind::Try => "try",
        },
        when_true: branch.when_true.count,
        when_false: branch.when_false.count,
        missed: branch.words(source),
    }
}

#[derive(Serialize)]
struct FunctionRecord<'a> {
    name: &'a str,
    span: [u32; 4],
    count: u64,
    lines: [u64; 2],
    regions: [u64; 2],
    branches: [u64; 2],
}

fn function(function: &Function) -> FunctionRecord<'_> {
    let totals = function.totals();
    let [lines, regions, branches] =
        [totals.lines, totals.regions, totals.branches].map(|r| [r.covered, r.total]);
    FunctionRecord {
        name: &function.name,
        span: span(function.span),
        count: function.entry.count,
        lines,
        regions,
        branches,
    }
}

#[derive(Serialize)]
struct SkipRecord<'a> {
    span: [u32; 4],
    kind: &'static str,
    reason: &'a str,
    function: Option<&'a str>,
    lines: &'a [u32],
}

fn skip(skip: &Skip) -> SkipRecord<'_> {
    let kind = match skip.kind {
        SkipKind::Test => "test",
        SkipKind::Excluded => "excluded",
        SkipKind::NotMeasured => "not_measured",
        SkipKind::NotCompiled => "not_compiled",
        SkipKind::OtherTarget => "other_target",
    };
    SkipRecord {
        span: span(skip.span),
        kind,
        reason: &skip.reason,
        function: skip.function.as_deref(),
        lines: &skip.lines,
    }
}

#[derive(Serialize)]
struct GapRecord<'a> {
    span: [u32; 4],
    kind: GapKind,
    function: &'a str,
    source: Vec<&'a str>,
    missed: String,
    to_do: String,
}

fn gap<'a>(gap: Gap<'a>, file: &'a File) -> GapRecord<'a> {
    GapRecord {
        span: span(gap.span),
        kind: gap.kind,
        function: &gap.function.name,
        source: gap.source(file).map(|(_, text)| text).collect(),
        missed: gap.missed,
        to_do: gap.to_do,
    }
}
