//! A function with its regions, branches and decisions, united over its builds.

use super::{
    BranchKind, Condition, FunctionKind, Line, Ratio, RegionKind, Source, Span, Totals, file,
};

/// A function, or a fragment of code outside any.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its path within the file, such as `inner::<Parser as Iterator>::next`.
    pub name: String,
    /// From the signature to the end of the body.
    pub span: Span,
    /// Equal when only its place, layout or comments differ.
    pub hash: [u8; 16],
    /// Only [`FunctionKind::Function`] counts towards function coverage.
    pub kind: FunctionKind,
    /// How often it was entered.
    pub entry: Counter,
    /// Whether the program of any run contained it.
    pub linked: bool,
    /// By start, an outer one before those in it. Never empty.
    pub regions: Vec<Region>,
    /// By start.
    pub branches: Vec<Branch>,
    /// By start. Present only in data recorded with `--mcdc`.
    pub decisions: Vec<Decision>,
}

/// A count, and the counters in the data that it is the sum of.
#[derive(Clone, Debug, Default)]
pub struct Counter {
    /// How often the thing ran; at most 1 in set mode.
    pub count: u64,
    /// One for each build that measured it.
    pub units: Vec<UnitRef>,
}

impl Counter {
    /// Whether the thing ran.
    pub fn hit(&self) -> bool {
        self.count > 0
    }
}

/// Names a counter in the data from which the report was built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UnitRef {
    /// The index in `Data::packages`.
    pub package: u32,
    /// The index in that package's functions.
    pub function: u32,
    /// The index in that function's units.
    pub unit: u32,
}

/// A statement, arm or closure body, or one of Go's blocks.
#[derive(Clone, Debug)]
pub struct Region {
    /// All of it, nested regions included.
    pub span: Span,
    /// Names it in any function of equal hash.
    pub token: u32,
    /// What it is.
    pub kind: RegionKind,
    /// Its weight in [`Totals::regions`]: 1 in Rust, and the statements of a block in Go.
    pub statements: u32,
    /// The last line that it makes coverable: its first in Rust, and the end of a block in Go.
    pub last_line: u32,
    /// How often it began.
    pub counter: Counter,
}

/// A place where control goes one of two ways.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The condition, the `let` with its scrutinee, or the `?`. It is on its first line.
    pub span: Span,
    /// Names it in any function of equal hash.
    pub token: u32,
    /// What it is.
    pub kind: BranchKind,
    /// How often it was true, matched or went on.
    pub when_true: Counter,
    /// How often it was false, did not match or returned early.
    pub when_false: Counter,
}

impl Branch {
    /// Each outcome with its counter, true first.
    pub fn outcomes(&self) -> [(bool, &Counter); 2] {
        [(true, &self.when_true), (false, &self.when_false)]
    }

    /// Whether either outcome was taken.
    pub fn reached(&self) -> bool {
        self.when_true.hit() || self.when_false.hit()
    }

    /// How many of its two outcomes were taken.
    pub fn ratio(&self) -> Ratio {
        Ratio::from_iter([self.when_true.hit(), self.when_false.hit()])
    }

    /// What was missed, such as "`x > 0` was never false", unless both outcomes were taken.
    /// Code is between backticks.
    pub fn words(&self, source: &Source) -> Option<String> {
        let taken = (self.when_true.hit(), self.when_false.hit());
        let predicate = match (self.kind, taken) {
            (_, (true, true)) => return None,
            (_, (false, false)) => "was never evaluated",
            (BranchKind::Condition, (false, _)) => "was never true",
            (BranchKind::Condition, _) => "was never false",
            (BranchKind::Pattern, (false, _)) => "never matched",
            (BranchKind::Pattern, _) => "never failed to match",
            (BranchKind::Try, (false, _)) => "never succeeded",
            (BranchKind::Try, _) => "never returned an error",
        };
        Some(format!("{} {predicate}", self.subject(source)))
    }

    /// The branch as the subject of a sentence, such as "`x > 0`" or "this `?`".
    pub fn subject(&self, source: &Source) -> String {
        match (self.kind, source.text()) {
            (BranchKind::Try, _) => "this `?`".into(),
            (_, Some(text)) => format!("`{}`", text.quote(self.span)),
            (BranchKind::Condition, None) => "this condition".into(),
            (BranchKind::Pattern, None) => "this pattern".into(),
        }
    }
}

/// A decision of two or more conditions; see [`covdata::Decision`].
#[derive(Clone, Debug)]
pub struct Decision {
    /// The whole expression.
    pub span: Span,
    /// In source order. Each names its branch by index in [`Function::branches`].
    pub conditions: Vec<Condition>,
    /// How often each path through the conditions was taken. `None` if no build measured it.
    pub vectors: Option<Vec<u64>>,
}

impl Function {
    /// Its coverable lines, in order.
    pub fn lines(&self) -> Vec<Line> {
        file::coverable_lines(std::slice::from_ref(self))
    }

    /// Its own figures.
    pub fn totals(&self) -> Totals {
        let lines = self.lines().iter().map(Line::hit).collect();
        Totals {
            lines,
            ..self.totals_without_lines()
        }
    }

    /// Functions may share a line, so a file counts its lines itself.
    pub(crate) fn totals_without_lines(&self) -> Totals {
        let statements = self.regions.iter().map(|region| {
            let weight = u64::from(region.statements);
            Ratio::new(weight * u64::from(region.counter.hit()), weight)
        });
        let named = self.kind == FunctionKind::Function;
        Totals {
            regions: statements.sum(),
            functions: named.then(|| self.entry.hit()).into_iter().collect(),
            branches: self.branches.iter().map(Branch::ratio).sum(),
            mcdc: crate::mcdc::ratio(self),
            ..Totals::default()
        }
    }
}

/// A [`Function::name`] without the inline modules that it starts with, which a move may change.
pub(crate) fn name_without_modules(mut name: &str) -> &str {
    let is_module = |part: &str| {
        part.chars()
            .all(|c| c.is_lowercase() || c == '_' || c.is_numeric())
    };
    while let Some((first, rest)) = name.split_once("::")
        && is_module(first)
    {
        name = rest;
    }
    name
}
