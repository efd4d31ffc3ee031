//! Which tests of the recorded run entered each function.

use super::crates::{Crate, real};
use super::record::Recorded;
use covdata::{Function, SkipKind, Test};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A function's file and name. Its variants under different `cfg`s share them.
type Key<'a> = (&'a Path, &'a str);

pub struct Reach<'a> {
    recorded: &'a Recorded,
    /// The real path of each file that the data name.
    paths: HashMap<&'a str, PathBuf>,
    with_hits: HashSet<&'a Test>,
}

impl<'a> Reach<'a> {
    pub fn new(recorded: &'a Recorded, root: &Path) -> Self {
        let (packages, tests) = (&recorded.data.packages, &recorded.data.tests);
        let names: HashSet<_> = packages
            .iter()
            .flat_map(|counted| &counted.package.rust)
            .flat_map(|info| &info.files)
            .map(|file| &*file.path)
            .collect();
        Self {
            paths: names
                .into_iter()
                .map(|name| (name, real(&root.join(name))))
                .collect(),
            with_hits: BTreeSet::from_iter(tests.sets.iter().flatten())
                .into_iter()
                .map(|&index| &tests.tests[index as usize])
                .collect(),
            recorded,
        }
    }

    pub fn reached_anything(&self, test: &Test) -> bool {
        self.with_hits.contains(test)
    }

    fn is(&self, function: &Function, (file, name): Key) -> bool {
        function.name == name
            && self
                .paths
                .get(&*function.file)
                .is_some_and(|path| path == file)
    }

    /// The tests that hit any unit of the functions that `is_wanted`, given with their package's path.
    fn tests_of(&self, is_wanted: impl Fn(&str, &Function) -> bool) -> HashSet<&'a Test> {
        let data = &self.recorded.data;
        let packages = data
            .packages
            .iter()
            .map(|counted| &counted.package)
            .zip(&data.tests.units);
        let functions = packages.flat_map(|(package, sets)| {
            package
                .functions
                .iter()
                .zip(sets)
                .filter(|(function, _)| is_wanted(&package.path, function))
        });
        let sets: BTreeSet<_> = functions.flat_map(|(_, sets)| sets).collect();
        sets.into_iter()
            .flat_map(|&set| &data.tests.sets[set as usize])
            .map(|&index| &data.tests.tests[index as usize])
            .collect()
    }

    /// The tests that reached a function, or why they are not known.
    pub fn of(&self, file: &Path, name: &str) -> Result<HashSet<&'a Test>, &'static str> {
        let packages = || {
            self.recorded
                .data
                .packages
                .iter()
                .map(|counted| &counted.package)
        };
        let files = packages()
            .flat_map(|package| &package.rust)
            .flat_map(|info| &info.files)
            .filter(|source| self.paths[&*source.path] == file);
        let mut skips = files
            .flat_map(|source| &source.skips)
            .filter(|skip| skip.function.as_deref() == Some(name));
        // One build may have had to leave out what another measured.
        if skips.any(|skip| matches!(skip.kind, SkipKind::NotMeasured | SkipKind::Excluded))
            || !packages()
                .flat_map(|package| &package.functions)
                .any(|function| self.is(function, (file, name)))
        {
            return Err("is not measured");
        }
        let mut uncredited = self
            .recorded
            .uncredited
            .packages
            .iter()
            .flat_map(|counted| counted.package.functions.iter().zip(&counted.counters));
        if uncredited.any(|(function, counters)| {
            self.is(function, (file, name)) && counters.iter().any(|&count| count > 0)
        }) {
            return Err("ran in a process that was credited to no test");
        }
        Ok(self.tests_of(|_, function| self.is(function, (file, name))))
    }

    /// The tests with coverage that has no place in the present build, as after a new exclusion.
    pub fn not_portable(&self, crates: &[Crate]) -> HashSet<&'a Test> {
        let packages = crates.iter().flat_map(|it| &it.measured);
        let built: HashSet<_> = packages.clone().map(|package| &*package.path).collect();
        let shapes: HashSet<_> = packages
            .flat_map(|package| {
                package
                    .functions
                    .iter()
                    .map(|function| (&*package.path, function.shape()))
            })
            .collect();
        self.tests_of(|path, function| {
            built.contains(path) && !shapes.contains(&(path, function.shape()))
        })
    }
}
