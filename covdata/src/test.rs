//! The tests that runs are credited to.

use std::fmt;

/// A test. Tests sort by package, binary, kind and name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Test {
    /// The Cargo package that it belongs to.
    pub package: String,
    /// The test binary.
    pub binary: String,
    /// What sort of test it is.
    pub kind: TestKind,
    /// Its name in the binary.
    pub name: String,
}

/// Where a test is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum TestKind {
    /// In the crate that it tests.
    Unit,
    /// In a crate of its own.
    Integration,
    /// In documentation.
    Doc,
}

impl TestKind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Unit, Self::Integration, Self::Doc];

    /// `unit`, `integration` or `doc`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unit => "unit",
            Self::Integration => "integration",
            Self::Doc => "doc",
        }
    }

    /// The kind with this [`Self::name`].
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl fmt::Display for TestKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Test {
    /// The value of a run's `rust.test` arg: kind, package, binary and name, separated by tabs.
    pub fn to_arg(&self) -> String {
        [self.kind.name(), &self.package, &self.binary, &self.name].join("\t")
    }

    /// Reads what [`Self::to_arg`] wrote.
    pub fn from_arg(arg: &str) -> Option<Self> {
        let mut fields = arg.splitn(4, '\t');
        Some(Self {
            kind: TestKind::from_name(fields.next()?)?,
            package: fields.next()?.to_owned(),
            binary: fields.next()?.to_owned(),
            name: fields.next()?.to_owned(),
        })
    }
}

/// Which tests hit which units. Every list is empty if no selected run is credited to a test.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tests {
    /// Each test once, sorted.
    pub tests: Vec<Test>,
    /// Each distinct set once, as ascending indexes into [`Self::tests`]. Set 0 is the empty set.
    pub sets: Vec<Vec<u32>>,
    /// Indexes into [`Self::sets`], by package as in [`crate::Data::packages`], function and unit.
    pub units: Vec<Vec<Vec<u32>>>,
}
