//! The one model that every format and gate reads, so that their figures agree.

mod change;
mod file;
mod function;
mod holders;
mod source;
mod totals;

pub use change::{Changes, FileChange, Patch, PatchFile, PatchLine, PatchState};
pub use covdata::{
    BranchKind, Condition, FunctionKind, Mode, Next, Position, RegionKind, Skip, SkipKind, Span,
    Suite,
};
pub use file::{File, Language, Line, LineRange, line_ranges};
pub(crate) use function::name_without_modules;
pub use function::{Branch, Counter, Decision, Function, Region, UnitRef};
pub(crate) use holders::Holders;
pub use source::{Source, SourceText};
pub use totals::{Metric, Ratio, Totals, Watermarks};

use crate::words::count;
use std::collections::BTreeMap;

/// The coverage of one revision of the sources.
#[derive(Clone, Debug)]
pub struct Report {
    /// What the counts hold. In [`Mode::Set`] each is 0 or 1.
    pub mode: Mode,
    /// Sorted by path. Files without coverable code are here too; see [`Report::listed_files`].
    pub files: Vec<File>,
    /// The sum over [`Report::files`].
    pub totals: Totals,
    /// How many runs the counts rest on.
    pub runs: u64,
    /// The `cargo cover` commands that made the data.
    pub suites: Vec<Suite>,
    /// Functions of other revisions that have changed or gone since, and whose counts are left out.
    pub left_out: Vec<LeftOut>,
    /// The coverage of the changed lines, if a diff was given.
    pub patch: Option<Patch>,
    /// What was gained and lost against a baseline, if one was given.
    pub baseline: Option<Changes>,
    /// The tests of each line, if the data were recorded per test and a format shows them.
    pub tests: Option<crate::per_test::TestIndex>,
}

/// A function of another revision that has no equal in the reported one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeftOut {
    /// The file that held it, as [`File::path`].
    pub path: String,
    /// As [`Function::name`].
    pub name: String,
    /// The commits that it was built from, where they are known.
    pub commits: Vec<String>,
    /// Whether any run entered it.
    pub entered: bool,
}

impl Report {
    /// The file with this [`File::path`].
    pub fn file(&self, path: &str) -> Option<&File> {
        let found = self.files.binary_search_by(|file| (*file.path).cmp(path));
        found.ok().map(|index| &self.files[index])
    }

    /// The files that tables and exports list: those with code that is, or should be, measured.
    pub fn listed_files(&self) -> impl Iterator<Item = &File> + Clone {
        self.files.iter().filter(|file| file.is_listed())
    }

    /// The files whose figures may not be those of the sources, each with the reason.
    pub fn unverified_files(&self) -> impl Iterator<Item = (&File, String)> {
        // Code may have been added to a stale file that had none.
        let matters = |file: &&File| match file.source {
            Source::Stale => file.is_listed() || !covdata::is_test_path(&file.recorded_path),
            _ => file.is_listed(),
        };
        self.files
            .iter()
            .filter(matters)
            .filter_map(|file| Some((file, file.source.problem()?)))
    }

    /// Each skip of one kind, with its file.
    pub fn skips_of(&self, kind: SkipKind) -> impl Iterator<Item = (&File, &Skip)> {
        self.files
            .iter()
            .flat_map(move |file| file.skips_of(kind).map(move |skip| (file, skip)))
    }

    /// How much code is not measured, such as `3 lines in 1 place`.
    pub fn not_measured_size(&self) -> String {
        let places = count(
            self.skips_of(SkipKind::NotMeasured).count() as u64,
            "places",
        );
        match self.totals.not_measured_lines {
            0 => format!("{places}, none of them a whole line"),
            lines => format!("{} in {places}", count(lines, "lines")),
        }
    }

    /// The metrics that tables show, in the order of their columns.
    pub fn metrics(&self) -> impl Iterator<Item = Metric> + use<> {
        let has_decisions = self.totals.mcdc.total > 0;
        Metric::ALL
            .into_iter()
            .filter(move |&metric| metric != Metric::Mcdc || has_decisions)
    }

    /// The listed files of each package.
    pub fn packages(&self) -> BTreeMap<&str, Vec<&File>> {
        let mut packages = BTreeMap::<_, Vec<_>>::new();
        for file in self.listed_files() {
            packages.entry(&*file.package).or_default().push(file);
        }
        packages
    }
}
