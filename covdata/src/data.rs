//! Everything in some inputs, summed by package: what reports are made from.

use crate::blob::{Blob, BlobKey};
use crate::codec::per_test;
use crate::hits::Hits;
use crate::program::common_granularity;
use crate::scan::{Request, Scan};
use crate::sum::{Grouping, Sum};
use crate::{Error, Function, Mode, Note, Package, ReadOptions, Suite, Tests};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

/// The selected runs of some inputs, each counted once.
#[derive(Debug)]
pub struct Data {
    /// What the counters hold. In [`Mode::Set`] each is 0 or 1.
    pub mode: Mode,
    /// Each distinct build of each package, sorted by path. Builds of one path differ in features,
    /// `cfg`s or the version of their source.
    pub packages: Vec<CountedPackage>,
    /// What the counters rest on.
    pub runs: Runs,
    /// The `cargo cover` commands that made the data, each once, sorted by id.
    pub suites: Vec<Suite>,
    /// Which tests hit which units.
    pub tests: Tests,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// A build of a package, and how often its units ran.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CountedPackage {
    /// The build.
    pub package: Package,
    /// The sums over all selected runs, by function and unit.
    pub counters: Vec<Vec<u64>>,
    /// Whether the program of any selected run contained this build.
    pub deployed: bool,
    /// The commits that those programs were built from.
    pub commits: BTreeSet<String>,
    /// When the latest of those runs began, in Unix nanoseconds.
    pub latest_run: Option<u64>,
}

impl CountedPackage {
    pub(crate) fn functions_that_ran(&self) -> impl Iterator<Item = (&Function, &[u64])> {
        let functions = self
            .package
            .functions
            .iter()
            .zip(self.counters.iter().map(Vec::as_slice));
        functions.filter(|(_, counters)| counters.iter().any(|&count| count != 0))
    }

    /// A build with a counter for each of its units.
    pub(crate) fn decode(blob: &Blob, counters: &[u64]) -> Result<Self, Error> {
        Ok(Self {
            package: blob.package()?,
            counters: blob.by_function(counters),
            ..Self::default()
        })
    }
}

/// A summary of some runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Runs {
    /// How many there are.
    pub count: u64,
    /// How many of them are unsealed: still running, killed, or copied while they ran.
    pub unfinished: u64,
    /// When the first began, in Unix nanoseconds.
    pub start: Option<u64>,
    /// The last time at which one is known to have run, in Unix nanoseconds.
    pub end: Option<u64>,
    /// The file names of their executables; for Go, the paths of their `main` packages.
    pub programs: BTreeSet<String>,
    /// The commits that those were built from.
    pub commits: BTreeSet<String>,
    /// Where they ran.
    pub hosts: BTreeSet<String>,
    /// The values of each label.
    pub labels: BTreeMap<String, BTreeSet<String>>,
}

impl Data {
    /// Reads directories with all below them, `.tar` and `.tar.zst` bundles, and `-` for a bundle
    /// on standard input. Programs may be writing to the directories, and compactions may run.
    pub fn read(inputs: &[PathBuf], options: &ReadOptions) -> Result<Self, Error> {
        let mut scan = Request::new(inputs, options, Grouping::All).scan()?;
        scan.programs.append(&mut scan.passed_over);
        Self::of(scan)
    }

    pub(crate) fn of(mut scan: Scan) -> Result<Self, Error> {
        let mode = scan.common_mode();
        let Scan {
            sums,
            programs,
            suites,
            notes,
            ..
        } = scan;
        common_granularity(programs.iter().map(|program| &**program))?;
        let mut blobs: Vec<_> = programs
            .iter()
            .flat_map(|program| &program.builds)
            .map(|build| &build.blob)
            .collect();
        blobs.sort_unstable_by_key(|blob| (&blob.path, blob.key));
        blobs.dedup_by_key(|blob| blob.key);
        let layout = Layout {
            indexes: blobs.iter().map(|blob| blob.key).zip(0..).collect(),
            blobs,
        };

        let most = if mode == Mode::Set { 1 } else { u64::MAX };
        let mut counters = layout.table(0u64);
        for sum in &sums {
            let packages = layout.packages_of(sum);
            for (build, unit, count) in sum.program.locate(&sum.total()) {
                let counter = &mut counters[packages[build]][unit];
                *counter = counter.saturating_add(count).min(most);
            }
        }
        let decode =
            |(blob, counters): (&&Arc<Blob>, Vec<u64>)| CountedPackage::decode(blob, &counters);
        let mut packages = layout
            .blobs
            .par_iter()
            .zip(counters)
            .map(decode)
            .collect::<Result<Vec<_>, Error>>()?;
        for sum in &sums {
            for blob in sum.present() {
                let package = &mut packages[layout.indexes[&blob.key]];
                package.deployed = true;
                package.commits.extend(sum.facts.group.commit.clone());
                package.latest_run = package.latest_run.max(Some(sum.facts.latest_start));
            }
        }
        Ok(Self {
            mode,
            packages,
            runs: Runs::of(&sums),
            suites,
            tests: layout.tests(&sums),
            notes,
        })
    }
}

/// The builds in the order of [`Data::packages`].
struct Layout<'a> {
    blobs: Vec<&'a Arc<Blob>>,
    indexes: HashMap<BlobKey, usize>,
}

impl Layout<'_> {
    /// A value for each unit of each build.
    fn table<T: Clone>(&self, value: T) -> Vec<Vec<T>> {
        self.blobs
            .iter()
            .map(|blob| vec![value.clone(); blob.units() as usize])
            .collect()
    }

    /// The index of each build of the sum's program.
    fn packages_of(&self, sum: &Sum) -> Vec<usize> {
        sum.program
            .builds
            .iter()
            .map(|build| self.indexes[&build.blob.key])
            .collect()
    }

    fn tests(&self, sums: &[Sum]) -> Tests {
        let sums: Vec<_> = sums
            .iter()
            .filter(|sum| sum.is_per_test())
            .map(|sum| (sum, self.packages_of(sum)))
            .collect();
        let mut shares = BTreeMap::<_, Vec<_>>::new();
        for (sum, packages) in &sums {
            for (test, share) in &sum.shares {
                shares
                    .entry(test)
                    .or_default()
                    .push((&sum.program, packages, &share.hits));
            }
        }
        if shares.is_empty() {
            return Tests::default();
        }
        let mut by_unit = self.table(Hits::default());
        for (test, shares) in (0..).zip(shares.values()) {
            for (program, packages, hits) in shares {
                program
                    .locate(hits)
                    .for_each(|(build, unit, _)| by_unit[packages[build]][unit].push(test, 1));
            }
        }
        let (sets, numbers) = per_test::intern(by_unit.iter().flatten());
        let mut numbers = &numbers[..];
        let units = self.blobs.iter().map(|blob| {
            blob.by_function(
                numbers
                    .split_off(..blob.units() as usize)
                    .expect("each unit has a number"),
            )
        });
        Tests {
            tests: shares.into_keys().flatten().cloned().collect(),
            sets: sets
                .iter()
                .map(|set| set.iter().map(|(test, _)| test).collect())
                .collect(),
            units: units.collect(),
        }
    }
}

impl Runs {
    pub(crate) fn of(sums: &[Sum]) -> Self {
        // A run that was cut up by `-pkg` is in several sums.
        let distinct = |all: bool| {
            let mut ids: Vec<_> = sums
                .iter()
                .filter(|sum| all || !sum.finished)
                .flat_map(Sum::runs)
                .collect();
            ids.sort_unstable();
            ids.dedup();
            ids.len() as u64
        };
        let mut runs = Self {
            count: distinct(true),
            unfinished: distinct(false),
            start: sums.iter().map(|sum| sum.facts.start).min(),
            end: sums
                .iter()
                .map(|sum| sum.facts.end.unwrap_or(sum.facts.latest_start))
                .max(),
            ..Self::default()
        };
        for Sum { facts, program, .. } in sums {
            match &facts.group.program {
                Some(name) => drop(runs.programs.insert(name.clone())),
                None => runs.programs.extend(facts.mains(program).map(String::from)),
            }
            runs.commits.extend(facts.group.commit.clone());
            runs.hosts
                .extend(facts.hosts.iter().filter(|host| !host.is_empty()).cloned());
            for (key, value) in &facts.group.labels {
                runs.labels
                    .entry(key.clone())
                    .or_default()
                    .insert(value.clone());
            }
        }
        runs
    }
}
