//! The extension at the end of a Rust package's blob, which Go ignores.

use crate::Span;
use md5::{Digest, Md5};

/// What one compilation of a crate saw.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CrateInfo {
    /// The workspace root relative to the repository root, with `/`; empty if they are the same.
    pub workspace: String,
    /// The target triple.
    pub target: String,
    /// The Cargo features that were on, sorted.
    pub features: Vec<String>,
    /// Whether decisions were recorded, which tells a crate without any from a build without `--mcdc`.
    pub mcdc: bool,
    /// Every file of the crate, including those without counters and those that `cfg` removed.
    pub files: Vec<SourceFile>,
}

/// A source file as it was when it was compiled.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    /// As in [`crate::Function::file`]. It starts with `../` if it is outside the workspace.
    pub path: String,
    /// Identifies the text.
    pub hash: SourceHash,
    /// The code that has no counters.
    pub skips: Vec<Skip>,
}

/// Identifies a file's text, whatever its line ends and byte order mark.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceHash(pub [u8; 16]);

impl SourceHash {
    /// The MD5 of `text` without its byte order mark and with LF for CRLF.
    pub fn of(text: &str) -> Self {
        let mut digest = Md5::new();
        // Searching for one character is many times faster than for two.
        let mut lines = text.strip_prefix('\u{feff}').unwrap_or(text).split('\r');
        digest.update(lines.next().unwrap_or_default());
        for line in lines {
            digest.update(if line.starts_with('\n') { "" } else { "\r" });
            digest.update(line);
        }
        Self(digest.finalize().into())
    }
}

/// Code without counters: a function, a part of one, or an item or file of test code.
///
/// Another build of the same file may have measured it, and then that build's word stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Skip {
    /// Where it is.
    pub span: Span,
    /// Why it has no counters.
    pub kind: SkipKind,
    /// The same in words, such as `LCOV_EXCL_LINE` or `cfg(feature = "std")`.
    pub reason: String,
    /// The name of the function, if the span is a whole one.
    pub function: Option<String>,
    /// The lines that would have been coverable, sorted. Empty for test code.
    pub lines: Vec<u32>,
}

/// Why code has no counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SkipKind {
    /// It is a test, or exists only for tests.
    Test,
    /// Its author asked for that.
    Excluded,
    /// It was compiled, but could not be given probes.
    NotMeasured,
    /// `cfg` removed it, and other features or flags could bring it back.
    NotCompiled,
    /// `cfg` removed it because it is for another target.
    OtherTarget,
}

/// What the units of a Rust function stand for. Several things may share one unit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionDetail {
    /// From the signature to the end of the body.
    pub span: Span,
    /// The MD5 of its tokens: equal when only its place, layout or comments differ. Builds with
    /// different `cfg`s have the same hash but may have different regions and branches.
    pub hash: [u8; 16],
    /// What sort of code it is.
    pub kind: FunctionKind,
    /// The statements, arms and closure bodies, by start. They nest as the code does.
    pub regions: Vec<Region>,
    /// The two-way branches.
    pub branches: Vec<Branch>,
    /// The decisions of several conditions. Recorded only with `--mcdc`.
    pub decisions: Vec<Decision>,
}

/// What sort of code a function record holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FunctionKind {
    /// A `fn` with the closures in it. Only these count towards function coverage.
    #[default]
    Function,
    /// Code outside any `fn`: a closure in a `static`, a `macro_rules!` rule, an included expression.
    Fragment,
}

/// Something that begins on a line and so makes it coverable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// All of it, nested regions included.
    pub span: Span,
    /// Its first token's index in the function, which names it in any function of equal hash.
    pub token: u32,
    /// What it is.
    pub kind: RegionKind,
    /// The index of the unit that counts how often it began.
    pub unit: u32,
}

/// What a region is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegionKind {
    /// A statement, a tail expression, an `else if` or an empty function body.
    Statement,
    /// The body of a match arm.
    Arm,
    /// The body of a closure.
    Closure,
    /// Any of these that does nothing but call `unreachable!`.
    Unreachable,
}

/// A place where control goes one of two ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The condition, the `let` with its scrutinee, or the `?` token. It is on its first line.
    pub span: Span,
    /// As [`Region::token`].
    pub token: u32,
    /// What it is.
    pub kind: BranchKind,
    /// The unit for "was true", "matched" or "went on".
    pub when_true: u32,
    /// The unit for "was false", "did not match" or "returned early".
    pub when_false: u32,
}

/// What a branch is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BranchKind {
    /// A boolean leaf of an `if`, `while` or guard.
    Condition,
    /// The `let` of an `if let`, `while let`, chain, guard or `let else`.
    Pattern,
    /// The `?` operator.
    Try,
}

/// A decision of two or more conditions, as a graph of the order in which they are evaluated.
///
/// Each path from the first condition to an outcome is a *vector* with its own unit. Paths are
/// numbered depth first, taking the true edge before the false one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The whole expression.
    pub span: Span,
    /// The conditions in source order. Edges only lead forwards.
    pub conditions: Vec<Condition>,
    /// The unit of path 0; the others follow it. `None` if the decision is not measured.
    pub first_vector: Option<u32>,
}

impl Decision {
    /// The number of paths, saturating. `None` without conditions, or if an edge leads backwards
    /// or nowhere.
    pub fn paths(&self) -> Option<u64> {
        let mut paths = vec![None::<u64>; self.conditions.len()];
        for (index, condition) in self.conditions.iter().enumerate().rev() {
            let along = |edge| match edge {
                Next::Outcome(_) => Some(1),
                Next::Condition(next) => *paths.get(next as usize)?,
            };
            let total = along(condition.when_true)?.saturating_add(along(condition.when_false)?);
            paths[index] = Some(total);
        }
        *paths.first()?
    }
}

/// A node in a decision's graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition {
    /// Its index in [`FunctionDetail::branches`].
    pub branch: u32,
    /// What follows when it is true.
    pub when_true: Next,
    /// What follows when it is false.
    pub when_false: Next,
}

/// Where an edge of a decision's graph leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// To the condition with this index in the decision.
    Condition(u32),
    /// To the end, with this value.
    Outcome(bool),
}

/// Whether cargo-llvm-cov's default rules take a file for test code, given its path from the
/// workspace root: it is under `tests`, `examples` or `benches`, or is named like `*_tests.rs`.
pub fn is_test_path(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    name == "tests.rs"
        || name.ends_with("_tests.rs")
        || name.ends_with("-tests.rs")
        || parts.any(|dir| matches!(dir, "tests" | "examples" | "benches"))
}
