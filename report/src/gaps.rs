//! The to-do list: each missed piece of code, and what a test must do to cover it.

use crate::mcdc::Verdict;
use crate::model::{
    Branch, BranchKind, File, Function, FunctionKind, Language, LineRange, Region, RegionKind,
    Source, Span,
};

/// A missed piece of code. What lies inside a gap is not a gap of its own.
#[derive(Clone, Debug)]
pub struct Gap<'a> {
    /// What sort of thing was missed.
    pub kind: GapKind,
    /// Where it is.
    pub span: Span,
    /// The function that holds it.
    pub function: &'a Function,
    /// What was missed, in words. Code is between backticks.
    pub missed: String,
    /// What a test must do, in words.
    pub to_do: String,
}

/// What sort of thing a gap is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GapKind {
    /// A function that was never entered.
    Function,
    /// An arm, a closure body or a run of statements.
    Region,
    /// One or both outcomes of a branch.
    Branch,
    /// A condition that was not shown to affect its decision.
    Mcdc,
}

impl GapKind {
    /// Whether none of the gap's code ran.
    pub fn is_whole_code(self) -> bool {
        matches!(self, Self::Function | Self::Region)
    }
}

impl<'a> Gap<'a> {
    /// The gaps of `file`, by function and then by start.
    pub fn all(file: &'a File) -> impl Iterator<Item = Self> {
        file.functions
            .iter()
            .flat_map(|function| Self::of(function, file))
    }

    /// The first few lines of its source, with their numbers.
    pub fn source<'f>(&self, file: &'f File) -> impl Iterator<Item = (u32, &'f str)> + use<'f> {
        let LineRange { first, last } = LineRange::of(self.span);
        let most = if self.kind == GapKind::Function { 1 } else { 3 };
        (first..=last).take(most).filter_map(|number| {
            let line = file.source.text()?.excerpt(number);
            Some((number, line))
        })
    }

    fn of(function: &'a Function, file: &File) -> Vec<Self> {
        let gap = |kind, span, (missed, to_do)| Self {
            kind,
            span,
            function,
            missed,
            to_do,
        };
        let name = &function.name;
        if !function.entry.hit() && function.kind == FunctionKind::Function {
            let words = (
                format!("`{name}` was never called"),
                format!("call `{name}`"),
            );
            return vec![gap(GapKind::Function, function.span, words)];
        }
        let stretches = missed_stretches(function, file);
        let in_stretch = |span: Span| {
            let before = stretches.partition_point(|stretch| stretch.span.start <= span.start);
            stretches[..before]
                .last()
                .is_some_and(|stretch| span.start < stretch.span.end)
        };
        let branches = function
            .branches
            .iter()
            .filter(|branch| !in_stretch(branch.span));
        let branches = branches.filter_map(|branch| {
            let words = (
                branch.words(&file.source)?,
                branch_to_do(branch, &file.source),
            );
            Some(gap(GapKind::Branch, branch.span, words))
        });
        let regions = stretches
            .iter()
            .map(|stretch| gap(GapKind::Region, stretch.span, stretch.words(name)));
        let conditions = Verdict::of(function, &file.source)
            .filter(|verdict| !in_stretch(verdict.span))
            .flat_map(|verdict| verdict.findings())
            .map(|found| gap(GapKind::Mcdc, found.span, (found.missed, found.to_do)));
        let mut gaps: Vec<_> = branches.chain(regions).chain(conditions).collect();
        gaps.sort_by_key(|gap| gap.span.start);
        gaps
    }
}

/// A missed region that is in no other, with the missed statements that follow it in its block.
struct Stretch {
    span: Span,
    kind: RegionKind,
    statements: u32,
}

impl Stretch {
    fn words(&self, function: &str) -> (String, String) {
        let (subject, aim) = match (self.kind, self.statements) {
            (RegionKind::Arm, _) => ("this match arm".into(), "take this arm"),
            (RegionKind::Closure, _) => ("this closure".into(), "call this closure"),
            (RegionKind::Unreachable, _) => {
                let to_do = "nothing, if it is unreachable; `exclude-unreachable` in the config leaves it out";
                return ("this `unreachable!` never ran".into(), to_do.into());
            }
            (RegionKind::Statement, 1) => ("this statement".into(), "reach this statement"),
            (RegionKind::Statement, n) => {
                (format!("these {n} statements"), "reach these statements")
            }
        };
        (
            format!("{subject} never ran"),
            format!("make `{function}` {aim}"),
        )
    }

    fn runs_on_to(&self, region: &Region, file: &File) -> bool {
        let between = Span {
            start: self.span.end,
            end: region.span.start,
        };
        let same_block = file
            .source
            .text()
            .is_some_and(|text| !text.slice(between).contains(['{', '}']));
        let statements = [self.kind, region.kind] == [RegionKind::Statement; 2];
        same_block && statements && file.language == Language::Rust
    }
}

fn missed_stretches(function: &Function, file: &File) -> Vec<Stretch> {
    let mut stretches = Vec::<Stretch>::new();
    let mut after_hit = false;
    for region in &function.regions {
        match stretches.last_mut() {
            _ if region.counter.hit() => {}
            Some(last) if region.span.start < last.span.end => {}
            Some(last) if !after_hit && last.runs_on_to(region, file) => {
                last.span.end = region.span.end;
                last.statements += region.statements;
            }
            _ => stretches.push(Stretch {
                span: region.span,
                kind: region.kind,
                statements: region.statements,
            }),
        }
        after_hit = region.counter.hit();
    }
    stretches
}

fn branch_to_do(branch: &Branch, source: &Source) -> String {
    let [when_true, when_false] = match branch.kind {
        BranchKind::Condition => ["true", "false"],
        BranchKind::Pattern => ["match", "fail to match"],
        BranchKind::Try => ["succeed", "return an error"],
    };
    let subject = branch.subject(source);
    match (branch.when_true.hit(), branch.when_false.hit()) {
        (false, false) => {
            format!("reach {subject}, and make it {when_true} once and {when_false} once")
        }
        (false, true) => format!("make {subject} {when_true}"),
        (true, _) => format!("make {subject} {when_false}"),
    }
}
