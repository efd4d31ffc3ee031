//! MC/DC: whether each condition of a decision was shown to affect the outcome on its own.
//!
//! Only decisions of two or more conditions count. One of a single condition is just its branch.

mod analysis;
mod json;

pub use analysis::{Analysis, MAX_CONDITIONS, MAX_VECTORS, Pair, Vector};
pub use json::DecisionRecord;

use crate::model::{Decision, File, Function, Ratio, Report, Source, Span};

fn analyse(decision: &Decision) -> Option<Analysis> {
    let counts = decision.vectors.as_ref()?;
    let count = |number: usize| counts.get(number).copied().unwrap_or(0);
    Analysis::new(&decision.conditions, count).filter(|found| found.vectors.len() == counts.len())
}

/// How many of the conditions in a function's measured decisions are covered.
pub fn ratio(function: &Function) -> Ratio {
    function
        .decisions
        .iter()
        .filter_map(analyse)
        .map(|analysis| analysis.ratio())
        .sum()
}

/// The decisions of `report` that are past the limits, each as `FILE:LINE`.
pub fn not_measured(report: &Report) -> impl Iterator<Item = String> {
    report.files.iter().flat_map(|file| {
        let decisions = file
            .functions
            .iter()
            .flat_map(|function| &function.decisions);
        let past_limits = decisions.filter(|decision| analyse(decision).is_none());
        past_limits.map(|decision| format!("{}:{}", file.path, decision.span.start.line))
    })
}

/// A condition, as a reader knows it.
#[derive(Clone, Debug)]
pub struct Subject {
    /// Where it is.
    pub span: Span,
    /// Its code between backticks or, without the source, `condition 2`.
    pub name: String,
    /// Whether it is a `let`, which matches or not.
    pub is_pattern: bool,
}

/// Something that keeps a decision from being covered. Code is between backticks.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The condition or decision.
    pub span: Span,
    /// What is lacking.
    pub missed: String,
    /// What would supply it.
    pub to_do: String,
}

/// A decision with what its vectors show.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The whole expression.
    pub span: Span,
    /// In source order.
    pub conditions: Vec<Subject>,
    /// `None` if the decision is not measured.
    pub analysis: Option<Analysis>,
}

impl Verdict {
    /// The verdict on each decision of `file`.
    pub fn all(file: &File) -> impl Iterator<Item = Self> {
        file.functions
            .iter()
            .flat_map(|function| Self::of(function, &file.source))
    }

    /// The verdict on each decision of `function`.
    pub fn of(function: &Function, source: &Source) -> impl Iterator<Item = Self> {
        function.decisions.iter().map(|decision| {
            let subjects = (1..).zip(&decision.conditions).map(|(number, condition)| {
                let branch = &function.branches[condition.branch as usize];
                let name = match source.text() {
                    Some(_) => branch.subject(source),
                    None => format!("condition {number}"),
                };
                let is_pattern = branch.kind == covdata::BranchKind::Pattern;
                Subject {
                    span: branch.span,
                    name,
                    is_pattern,
                }
            });
            Self {
                span: decision.span,
                conditions: subjects.collect(),
                analysis: analyse(decision),
            }
        })
    }

    /// Whether the decision ran, but not in enough ways.
    pub fn is_partial(&self) -> bool {
        let analysis = self.analysis.as_ref();
        analysis.is_some_and(|analysis| analysis.was_reached() && analysis.ratio().missed() > 0)
    }

    /// The verdict in one sentence.
    pub fn summary(&self) -> String {
        match self.analysis.as_ref().map(Analysis::ratio) {
            Some(Ratio { covered, total }) => {
                format!("MC/DC: {covered} of {total} conditions shown to affect the outcome")
            }
            None => format!(
                "MC/DC is not measured for this decision of {} conditions; the limits are \
                 {MAX_CONDITIONS} conditions and {MAX_VECTORS} vectors",
                self.conditions.len()
            ),
        }
    }

    /// Each condition that was not shown, or the whole decision if it is not measured.
    pub fn findings(&self) -> Vec<Finding> {
        let Some(analysis) = &self.analysis else {
            let to_do = "split the decision".into();
            return vec![Finding {
                span: self.span,
                missed: self.summary(),
                to_do,
            }];
        };
        let finding = |(index, subject): (usize, &Subject)| {
            let vectors = analysis
                .missing(index)
                .map(|number| &analysis.vectors[number]);
            let tests: Vec<_> = vectors.map(|vector| self.describe(vector)).collect();
            (!tests.is_empty()).then(|| Finding {
                span: subject.span,
                missed: format!(
                    "MC/DC: {} was not shown to affect the outcome",
                    subject.name
                ),
                to_do: format!("add a test in which {}", tests.join(", and one in which ")),
            })
        };
        self.conditions
            .iter()
            .enumerate()
            .filter_map(finding)
            .collect()
    }

    /// The values in `vector`, in words.
    fn describe(&self, vector: &Vector) -> String {
        let evaluated =
            self.conditions
                .iter()
                .zip(&vector.values)
                .filter_map(|(subject, value)| {
                    let predicate = match (subject.is_pattern, (*value)?) {
                        (false, true) => "is true",
                        (false, false) => "is false",
                        (true, true) => "matches",
                        (true, false) => "does not match",
                    };
                    Some(format!("{} {predicate}", subject.name))
                });
        let mut parts: Vec<_> = evaluated.collect();
        let last = parts.pop().unwrap_or_default();
        if parts.is_empty() {
            last
        } else {
            format!("{} and {last}", parts.join(", "))
        }
    }
}
