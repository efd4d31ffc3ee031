//! What a meta file says about a package: the part that Go understands.

use crate::{CrateInfo, FunctionDetail};
use cover_runtime::format::meta;

/// What a counter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    /// Whether the unit ran.
    Set,
    /// How often it ran.
    Count,
    /// How often it ran; Go's name for counts that are exact between threads.
    Atomic,
}

impl Mode {
    /// Go's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Set => "set",
            Self::Count => "count",
            Self::Atomic => "atomic",
        }
    }

    /// Its byte in a meta file.
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Set => meta::MODE_SET,
            Self::Count => meta::MODE_COUNT,
            Self::Atomic => meta::MODE_ATOMIC,
        }
    }
}

/// A Go package, or one compilation of a Rust crate.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Package {
    /// Unique in a program. For Rust, `<package>` for a library, else `<package>/<kind>/<target>`.
    pub path: String,
    /// The Go package name or the Rust crate name.
    pub name: String,
    /// The Go module or the Cargo package.
    pub module: String,
    /// The functions that have counters.
    pub functions: Vec<Function>,
    /// Present for Rust, as is every function's [`Function::detail`].
    pub rust: Option<CrateInfo>,
}

/// A function and its units, each of which has one counter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// For Rust, the path within its file, such as `inner::<Parser as Iterator>::next`.
    pub name: String,
    /// For Rust, relative to the workspace root, with `/`.
    pub file: String,
    /// For Rust, the first unit counts entries to the function.
    pub units: Vec<Unit>,
    /// Whether this is code outside any named function.
    pub literal: bool,
    /// What the units stand for in Rust.
    pub detail: Option<FunctionDetail>,
}

impl Function {
    /// What a note calls it.
    pub(crate) fn title(&self) -> String {
        format!("{} ({})", self.name, self.file)
    }
}

/// Statements that always run together, or with none, an outcome such as that of a branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unit {
    /// Where it is.
    pub span: Span,
    /// How many statements it holds.
    pub statements: u32,
}

/// A range of source text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: Position,
    /// Just past the last byte.
    pub end: Position,
}

/// A place in source text. Only LF ends a line, and a byte order mark is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
}
