//! The counters of some runs of one program: what becomes one counter file.

use crate::blob::{Blob, BlobKey};
use crate::codec::{counters, per_test};
use crate::facts::{Facts, Group, keys};
use crate::hits::Hits;
use crate::program::{Program, ProgramKey};
use crate::run_file::RunId;
use crate::select::{Filters, passes};
use crate::{Error, Mode, Test};
use cover_runtime::format::args;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

const DAY: u64 = 86_400 * 1_000_000_000;

/// Some runs and their total.
#[derive(Clone, Debug, Default)]
pub(crate) struct Share {
    pub runs: Vec<RunId>,
    pub hits: Hits,
}

#[derive(Clone, Debug)]
pub(crate) struct Sum {
    pub program: Arc<Program>,
    pub facts: Facts,
    /// Whether the runs have ended. If not, there is one run, which is never added to another.
    pub finished: bool,
    /// Either one share without a test, or one for each test.
    pub shares: BTreeMap<Option<Test>, Share>,
}

/// Which finished runs of one program and group are added up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grouping {
    All,
    /// Those that ended on the same day (UTC), so that periods can still be selected; and all tests.
    ByDay,
    /// None, and their counters are not read.
    Uncounted,
}

/// Sums with equal keys are added up.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SumKey {
    program: ProgramKey,
    group: Group,
    per_test: bool,
    batch: u128,
}

impl SumKey {
    /// `run` is any one of the sum's runs.
    pub fn new(
        program: &Program,
        facts: &Facts,
        per_test: bool,
        run: RunId,
        grouping: Grouping,
    ) -> Self {
        let batch = match grouping {
            Grouping::ByDay if !per_test => facts.end.map_or(0, |end| end / DAY).into(),
            Grouping::ByDay | Grouping::All => 0,
            Grouping::Uncounted => run,
        };
        Self {
            program: program.key(),
            group: facts.group.clone(),
            per_test,
            batch,
        }
    }
}

/// Adds up the finished sums that belong together. The result does not depend on their order.
pub(crate) fn fold(sums: Vec<Sum>, grouping: Grouping) -> Vec<Sum> {
    let mut groups = BTreeMap::<_, Vec<Sum>>::new();
    for sum in sums {
        let Some(run) = sum.runs().next() else {
            continue;
        };
        let key = SumKey::new(&sum.program, &sum.facts, sum.is_per_test(), run, grouping);
        groups
            .entry((key, (!sum.finished).then_some(run)))
            .or_default()
            .push(sum);
    }
    let total = |(_, sums): (_, Vec<Sum>)| {
        // A balanced tree, since each addition copies the total so far.
        let mut total = sums
            .into_par_iter()
            .with_max_len(1)
            .reduce_with(|mut left, right| {
                left.absorb(right);
                left
            })?;
        for share in total.shares.values_mut() {
            share.runs.sort_unstable();
            share.runs.dedup();
            if total.program.mode == Mode::Set {
                share.hits.flatten();
            }
        }
        Some(total)
    };
    groups.into_par_iter().filter_map(total).collect()
}

/// What copies of one unfinished run say together: the largest value of each counter.
pub(crate) fn furthest(mut copies: Vec<Sum>) -> Result<Option<Sum>, Error> {
    copies.sort_by_key(|copy| (copy.program.key(), copy.facts.group.clone()));
    let mut programs: Vec<_> = copies.iter().map(|copy| &*copy.program).collect();
    programs.dedup_by_key(|program| program.key());
    if let [_, _, ..] = programs[..] {
        let mode = programs
            .iter()
            .fold(Mode::Atomic, |least, program| least.min(program.mode));
        let union = Relocation::to(Arc::new(Program::union(&programs, mode)?));
        copies.iter_mut().for_each(|copy| copy.relocate(&union));
    }
    Ok(copies.into_iter().reduce(|mut ours, theirs| {
        ours.facts
            .group
            .filters
            .retain(|filter| theirs.facts.group.filters.contains(filter));
        ours.facts.absorb(theirs.facts);
        for (ours, theirs) in ours.shares.values_mut().zip(theirs.shares.into_values()) {
            ours.hits.combine(theirs.hits, u64::max);
        }
        ours
    }))
}

/// Cuts programs and sums down to the packages that pass some filters.
#[derive(Default)]
pub(crate) struct Narrower(HashMap<(ProgramKey, Filters), Option<Relocation>>);

impl Narrower {
    /// `None` if no package is left.
    pub fn program(&mut self, program: &Arc<Program>, filters: &Filters) -> Option<Arc<Program>> {
        Some(Arc::clone(&self.relocation(program, filters)?.program))
    }

    /// `None` if no package is left.
    pub fn sum(&mut self, mut sum: Sum, filters: &Filters) -> Option<Sum> {
        if !filters.is_empty() {
            let removes_any = |filter: &&String| {
                sum.program
                    .packages
                    .iter()
                    .any(|placed| !passes(filter, &placed.blob.path))
            };
            sum.facts
                .group
                .filters
                .extend(filters.iter().filter(removes_any).cloned());
            sum.relocate(self.relocation(&sum.program, filters)?);
        }
        Some(sum)
    }

    fn relocation(&mut self, program: &Arc<Program>, filters: &Filters) -> Option<&Relocation> {
        let narrow = || {
            let narrowed = program.derive(program.mode, |path| {
                filters.iter().all(|filter| passes(filter, path))
            });
            match narrowed.packages.len() {
                all if all == program.packages.len() => Some(Relocation::to(Arc::clone(program))),
                0 => None,
                _ => Some(Relocation::to(Arc::new(narrowed))),
            }
        };
        self.0
            .entry((program.key(), filters.clone()))
            .or_insert_with(narrow)
            .as_ref()
    }
}

/// The hits of all `shares` together.
pub(crate) fn total<'a>(shares: impl IntoIterator<Item = &'a Share>, program: &Program) -> Hits {
    let shares: Vec<_> = shares.into_iter().collect();
    if let [only] = shares[..] {
        return only.hits.clone();
    }
    let mut counters = vec![0u64; program.units as usize];
    let most = if program.mode == Mode::Set {
        1
    } else {
        u64::MAX
    };
    for (slot, count) in shares.iter().flat_map(|share| share.hits.iter()) {
        counters[slot as usize] = counters[slot as usize].saturating_add(count).min(most);
    }
    Hits::from_dense(&counters)
}

/// Where the builds of other programs are in one program.
pub(crate) struct Relocation {
    pub program: Arc<Program>,
    /// Indexes into its builds.
    pub builds: HashMap<BlobKey, usize>,
}

impl Relocation {
    pub fn to(program: Arc<Program>) -> Self {
        let builds = program
            .builds
            .iter()
            .enumerate()
            .map(|(index, build)| (build.blob.key, index));
        Self {
            builds: builds.collect(),
            program,
        }
    }
}

impl Sum {
    pub fn is_per_test(&self) -> bool {
        !self.shares.contains_key(&None)
    }

    pub fn runs(&self) -> impl Iterator<Item = RunId> + '_ {
        self.shares
            .values()
            .flat_map(|share| share.runs.iter().copied())
    }

    pub fn total(&self) -> Hits {
        total(self.shares.values(), &self.program)
    }

    /// The builds that the programs of the runs contained.
    pub fn present(&self) -> impl Iterator<Item = &Arc<Blob>> {
        self.facts.present(&self.program)
    }

    /// Adds other runs of the same program.
    pub fn absorb(&mut self, other: Self) {
        self.facts.absorb(other.facts);
        for (test, theirs) in other.shares {
            let ours = self.shares.entry(test).or_default();
            ours.runs.extend(theirs.runs);
            ours.hits.add(theirs.hits);
        }
    }

    /// Renumbers the counters for another program, dropping those of builds that it lacks.
    pub fn relocate(&mut self, to: &Relocation) {
        if Arc::ptr_eq(&self.program, &to.program) {
            return;
        }
        let mut present = vec![false; to.program.builds.len()];
        self.present()
            .filter_map(|blob| to.builds.get(&blob.key))
            .for_each(|&build| present[build] = true);
        self.facts.absent = (0..)
            .zip(present)
            .filter(|build| !build.1)
            .map(|build| build.0)
            .collect();

        let base = |key| {
            to.builds
                .get(key)
                .map(|&build| to.program.builds[build].base)
        };
        let bases: Vec<_> = self
            .program
            .builds
            .iter()
            .map(|build| base(&build.blob.key))
            .collect();
        for share in self.shares.values_mut() {
            let moved = self.program.locate(&share.hits);
            let moved =
                moved.filter_map(|(build, unit, count)| Some((bases[build]? + unit as u32, count)));
            share.hits = Hits::from_unordered(moved.collect());
        }
        self.program = Arc::clone(&to.program);
    }

    /// The name and content of the counter file, given [`Self::total`]. Equal sums give equal names.
    pub fn encode(&self, total: &Hits) -> (String, Vec<u8>) {
        let mut args = self.facts.to_args();
        let mut set = |key: &str, value: Vec<u8>| args.insert(key.to_owned(), value);
        let ids: Vec<u8> = self.runs().flat_map(RunId::to_be_bytes).collect();
        let tests = self
            .shares
            .iter()
            .filter_map(|(test, share)| Some((test.as_ref()?, share)));
        if self.finished {
            set(keys::RUNS, ids);
            if self.is_per_test() {
                let names = tests.clone().map(|(test, share)| (test, share.runs.len()));
                set(keys::TESTS, per_test::encode_names(names));
                let hits = tests.map(|(_, share)| &share.hits);
                set(
                    keys::TEST_HITS,
                    per_test::encode_hits(hits, self.program.units),
                );
            }
        } else {
            set(args::RUN_ID, hex::encode(ids).into_bytes());
            set(args::SNAPSHOT, b"1".to_vec());
            for (test, _) in tests {
                set(args::TEST, test.to_arg().into_bytes());
            }
        }
        let args: Vec<_> = args
            .iter()
            .map(|(key, value)| (key.as_bytes(), &value[..]))
            .collect();
        let file = counters::encode(&self.program, &args, total);
        // Where Go has the time, which must fit in a signed number.
        (
            counters::file_name(&self.program.hash, 0, xxh3_64(&file) >> 1),
            file,
        )
    }
}
