//! What production never runs, and what it runs that no test covers.

mod json;
mod rare;
mod tables;
mod text;
mod untested;

pub use json::write_json;
pub use rare::Rare;
pub use text::write_text;
pub use untested::Untested;

use crate::model::{File, Function, LeftOut, Report, Skip, SkipKind, Source, name_without_modules};
use covdata::Runs;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

/// What is known of code that no selected run is known to have entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// A run's program contained it, and no run entered it.
    NeverEntered,
    /// No run's program contained it.
    NotDeployed,
    /// Runs entered another version of it, so it is in use though this version has not run.
    OtherVersion,
    /// It has no counters, so nothing is known.
    NotMeasured,
    /// It did not run, and the config says that is as it should be.
    Rare,
}

impl Status {
    /// Every status.
    pub const ALL: [Self; 5] = [
        Self::NeverEntered,
        Self::NotDeployed,
        Self::OtherVersion,
        Self::NotMeasured,
        Self::Rare,
    ];

    /// Its name in JSON, its heading, and what it means.
    fn words(self) -> [&'static str; 3] {
        match self {
            Self::NeverEntered => [
                "never_entered",
                "Deployed but never entered",
                "The selected runs contained these functions and did not call them.",
            ],
            Self::NotDeployed => [
                "not_deployed",
                "In no deployed binary",
                "No selected run contained this code, so the runs could not have called it.",
            ],
            Self::OtherVersion => [
                "other_version",
                "Entered only in another version",
                "These functions are in use, but have changed since the version that ran.",
            ],
            Self::NotMeasured => [
                "not_measured",
                "Not measured",
                "This code has no counters, so it may or may not have run.",
            ],
            Self::Rare => [
                "rare",
                "Meant to be rare",
                "These functions did not run, and the config lists them as rare.",
            ],
        }
    }

    /// Its name in JSON, such as `never_entered`.
    pub fn name(self) -> &'static str {
        self.words()[0]
    }

    /// Its heading.
    pub fn title(self) -> &'static str {
        self.words()[1]
    }

    /// What it means, in a sentence.
    pub fn meaning(self) -> &'static str {
        self.words()[2]
    }
}

/// A function, or other code that has no counters.
#[derive(Clone, Debug)]
pub struct Item<'a> {
    /// As [`File::path`].
    pub path: &'a str,
    /// Where it begins.
    pub line: u32,
    /// `None` for code that is not one whole function.
    pub function: Option<&'a str>,
    /// Its coverable lines.
    pub size: usize,
    /// Why it has no counters, or the pattern that calls it rare.
    pub reason: Option<&'a str>,
    /// Whether a test entered it, if there are test data and it has counters.
    pub tested: Option<bool>,
}

/// The answer to "what does production never run?".
#[derive(Debug)]
pub struct Unused<'a> {
    /// What it rests on.
    pub runs: &'a Runs,
    /// Cautions about the data, each a sentence.
    pub notes: Vec<String>,
    /// The items of each status, largest first. [`Status::NeverEntered`] is always present.
    pub groups: BTreeMap<Status, Vec<Item<'a>>>,
    /// How many functions the runs entered.
    pub entered: u64,
    /// What production runs and no test covers, largest first, if there are test data.
    pub untested: Option<Vec<Untested<'a>>>,
}

impl<'a> Unused<'a> {
    /// Sorts the code of `production`, the report of `runs`. `tests` is a report of the tests
    /// against the same sources, from builds of any profile and features.
    pub fn find(
        production: &'a Report,
        runs: &'a Runs,
        tests: Option<&'a Report>,
        rare: &'a Rare,
    ) -> Self {
        let mut unused = Self {
            runs,
            notes: Vec::new(),
            groups: BTreeMap::from([(Status::NeverEntered, Vec::new())]),
            entered: production.totals.functions.covered,
            untested: tests.map(|tests| untested::find(production, tests)),
        };
        let elsewhere = OtherVersions::of(production);
        let only_tested = tests
            .iter()
            .flat_map(|tests| &tests.files)
            .filter(|file| production.file(&file.path).is_none());
        for file in production.files.iter().chain(only_tested) {
            let views = Views {
                deployed: production.file(&file.path),
                tested: tests.and_then(|tests| tests.file(&file.path)),
                has_tests: tests.is_some(),
            };
            for (mut status, mut item) in views.candidates() {
                let name = item.function.filter(|_| status != Status::NotMeasured);
                if name.is_some_and(|name| elsewhere.entered(item.path, name)) {
                    status = Status::OtherVersion;
                } else if let Some(pattern) = name.and_then(|name| rare.pattern_for(file, name)) {
                    (status, item.reason) = (Status::Rare, Some(pattern));
                }
                unused.groups.entry(status).or_default().push(item);
            }
        }
        for items in unused.groups.values_mut() {
            items.sort_by_key(|item| (Reverse(item.size), item.path, item.line));
        }
        unused
    }

    /// What the answer rests on, as names and values.
    pub fn basis(&self) -> Vec<(&'static str, String)> {
        crate::provenance::of_runs(self.runs)
    }
}

/// The functions that runs entered in a version whose text differs from the reported one.
struct OtherVersions<'a> {
    /// By path and name.
    changed: HashSet<(&'a str, &'a str)>,
    /// Those that are no longer in their file. One of the same name elsewhere is taken for the same,
    /// which errs towards "used".
    gone: HashSet<&'a str>,
}

impl<'a> OtherVersions<'a> {
    fn of(report: &'a Report) -> Self {
        let entered = report.left_out.iter().filter(|function| function.entered);
        let is_gone = |old: &&LeftOut| {
            let mut functions = report
                .file(&old.path)
                .into_iter()
                .flat_map(|file| &file.functions);
            functions.all(|function| function.name != old.name)
        };
        Self {
            changed: entered
                .clone()
                .map(|old| (&*old.path, &*old.name))
                .collect(),
            gone: entered
                .filter(is_gone)
                .map(|old| name_without_modules(&old.name))
                .collect(),
        }
    }

    fn entered(&self, path: &str, name: &str) -> bool {
        self.changed.contains(&(path, name)) || self.gone.contains(name_without_modules(name))
    }
}

/// The function of `file` that equals `function`, which is of another build or revision.
fn counterpart<'a>(file: Option<&'a File>, function: &Function) -> Option<&'a Function> {
    let functions = &file?.functions;
    // Starting at the same place finds it at once, and tells twins apart, unless it has moved.
    let here = functions.partition_point(|other| other.span.start < function.span.start);
    let mut candidates = functions[here..].iter().chain(&functions[..here]);
    candidates.find(|other| other.hash == function.hash && other.name == function.name)
}

/// One file as production and the tests know it.
struct Views<'a> {
    deployed: Option<&'a File>,
    tested: Option<&'a File>,
    has_tests: bool,
}

impl<'a> Views<'a> {
    /// The code that production is not known to have entered.
    fn candidates(&self) -> Vec<(Status, Item<'a>)> {
        let only_tested = self.only_tested();
        let named: HashSet<_> = only_tested.iter().filter_map(|(_, skip)| *skip).collect();
        let mut found: Vec<_> = only_tested
            .into_iter()
            .map(|(item, _)| (Status::NotDeployed, item))
            .collect();
        let Some(file) = self.deployed else {
            return found;
        };
        for function in file
            .named_functions()
            .filter(|function| !function.entry.hit())
        {
            let status = if function.linked {
                Status::NeverEntered
            } else {
                Status::NotDeployed
            };
            found.push((status, self.item(file, function)));
        }
        for skip in file
            .skips
            .iter()
            .filter(|skip| !named.contains(skip) && !skip.lines.is_empty())
        {
            let item = Item {
                path: &file.path,
                line: skip.span.start.line,
                function: skip.function.as_deref(),
                size: skip.lines.len(),
                reason: Some(&skip.reason),
                tested: None,
            };
            found.extend(status_of(skip.kind).map(|status| (status, item)));
        }
        found
    }

    /// The functions that only the tests' build has, each with what removed it from production's.
    fn only_tested(&self) -> Vec<(Item<'a>, Option<&'a Skip>)> {
        let Some(file) = self
            .tested
            .filter(|file| !matches!(file.source, Source::Stale))
        else {
            return Vec::new();
        };
        let Some(deployed) = self.deployed else {
            return file
                .named_functions()
                .map(|function| (self.item(file, function), None))
                .collect();
        };
        let removed = |function: &'a Function| {
            let holds =
                |skip: &&Skip| (skip.span.start..skip.span.end).contains(&function.span.start);
            let skip = deployed.skips.iter().find(holds)?;
            let item = Item {
                reason: Some(&skip.reason),
                ..self.item(file, function)
            };
            (status_of(skip.kind)? == Status::NotDeployed).then_some((item, Some(skip)))
        };
        let others = file
            .named_functions()
            .filter(|function| counterpart(self.deployed, function).is_none());
        others.filter_map(removed).collect()
    }

    fn item(&self, file: &'a File, function: &'a Function) -> Item<'a> {
        let tested = || counterpart(self.tested, function).is_some_and(|same| same.entry.hit());
        Item {
            path: &file.path,
            line: function.span.start.line,
            function: Some(&function.name),
            size: function.lines().len(),
            reason: None,
            tested: self.has_tests.then(tested),
        }
    }
}

fn status_of(kind: SkipKind) -> Option<Status> {
    match kind {
        SkipKind::Test => None,
        SkipKind::Excluded | SkipKind::NotMeasured => Some(Status::NotMeasured),
        SkipKind::NotCompiled | SkipKind::OtherTarget => Some(Status::NotDeployed),
    }
}
