//! What the counter files came to, and how that becomes the result of a scan.

mod worker;

use super::claims::Claims;
use super::{Programs, Request, Scan};
use crate::facts::GoArgs;
use crate::program::ProgramKey;
use crate::run_file::RunId;
use crate::select::Filters;
use crate::source::Source;
use crate::sum::{self, Narrower, Sum, SumKey};
use crate::{Error, Note};
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

/// A sum's key, and the filters that it has yet to go through.
type Key = (SumKey, Filters);

/// What some files came to.
#[derive(Default)]
pub(super) struct Tally {
    finished: HashMap<Key, Sum>,
    unfinished: Vec<Unfinished>,
    /// The programs that have any run.
    ran: HashSet<ProgramKey>,
    /// The merged files that are wanted.
    wanted: HashSet<PathBuf>,
    replaced: Vec<PathBuf>,
    counted: Vec<(ProgramKey, PathBuf, GoArgs)>,
    home_has_counts: bool,
    beyond_period: u64,
}

/// A copy of a run that may have counted on.
struct Unfinished {
    run: RunId,
    sum: Sum,
    source: Source,
}

impl Tally {
    pub fn absorb(&mut self, other: Self) {
        other
            .finished
            .into_iter()
            .for_each(|(key, sum)| self.add(key, sum));
        self.unfinished.extend(other.unfinished);
        self.ran.extend(other.ran);
        self.wanted.extend(other.wanted);
        self.replaced.extend(other.replaced);
        self.counted.extend(other.counted);
        self.home_has_counts |= other.home_has_counts;
        self.beyond_period += other.beyond_period;
    }

    fn add(&mut self, key: Key, sum: Sum) {
        match self.finished.entry(key) {
            Entry::Occupied(mut entry) => entry.get_mut().absorb(sum),
            Entry::Vacant(entry) => drop(entry.insert(sum)),
        }
    }

    /// Settles the unfinished runs and applies the filters, once every file has been read.
    pub fn finish(
        mut self,
        request: Request,
        programs: &Programs,
        claims: &Claims,
        unusable: &mut Vec<Error>,
    ) -> Result<Scan, Error> {
        for (file, other) in claims
            .overlaps()
            .into_iter()
            .filter(|(file, _)| self.wanted.contains(*file))
        {
            self.replaced.retain(|replaced| replaced != file);
            unusable.push(Error::Overlap {
                file: file.to_owned(),
                other: other.to_owned(),
            });
        }
        let mut narrower = Narrower::default();
        let mut selected: HashSet<_> = self
            .finished
            .values()
            .map(|sum| sum.program.key())
            .collect();
        let finished = std::mem::take(&mut self.finished).into_iter();
        let mut sums: Vec<_> = finished
            .filter_map(|((_, filters), sum)| narrower.sum(sum, &filters))
            .collect();

        let mut copies = BTreeMap::<RunId, Vec<Sum>>::new();
        let mut travelled = HashSet::new();
        for Unfinished { run, sum, source } in self.unfinished {
            let portions = claims.unclaimed(run, &sum.facts.group.filters);
            let (is_home, is_ours) = (source.place.is_home, source.name.is_from_tool());
            // A program's own files stay until its run has ended.
            if is_home && (is_ours || portions.is_empty() && !request.is_frozen(&[run])) {
                self.replaced.push(source.path());
            }
            travelled.extend((is_ours || !is_home).then_some(run));
            selected.extend(portions.first().map(|_| sum.program.key()));
            for portion in portions {
                copies
                    .entry(run)
                    .or_default()
                    .extend(narrower.sum(sum.clone(), &request.filters(&source, portion)));
            }
        }
        let resident = copies
            .keys()
            .copied()
            .filter(|run| !travelled.contains(run))
            .collect();
        for copies in copies.into_values() {
            let furthest = sum::furthest(copies)?;
            self.beyond_period += u64::from(
                furthest
                    .as_ref()
                    .is_some_and(|sum| request.options.reaches_outside(&sum.facts)),
            );
            sums.extend(furthest);
        }

        let mut notes = request.options.unmatched_patterns(programs.all());
        notes.extend((self.beyond_period > 0).then_some(Note::BeyondPeriod(self.beyond_period)));
        notes.extend((selected.is_empty() && !self.ran.is_empty()).then_some(Note::NoRunSelected));
        let filters = Filters::from_iter(request.options.filter());
        let (mut kept, mut passed_over) = (
            Vec::from_iter(sums.iter().map(|sum| Arc::clone(&sum.program))),
            Vec::new(),
        );
        for program in programs
            .all()
            .filter(|program| !selected.contains(&program.key()))
        {
            let list = if self.ran.contains(&program.key()) {
                &mut passed_over
            } else {
                &mut kept
            };
            list.extend(narrower.program(program, &filters));
        }
        kept.sort_by_key(|program| program.key());
        kept.dedup_by_key(|program| program.key());
        Ok(Scan {
            sums: sum::fold(sums, request.grouping),
            programs: kept,
            passed_over,
            suites: Vec::new(),
            replaced: self.replaced,
            resident,
            counted: self.counted,
            home_has_counts: self.home_has_counts,
            files: 0,
            notes,
        })
    }
}

impl Request<'_> {
    fn is_frozen(&self, runs: &[RunId]) -> bool {
        self.frozen
            .is_some_and(|frozen| runs.iter().any(|run| frozen.contains(run)))
    }

    /// All the filters that a portion of `source` has to go through.
    fn filters(&self, source: &Source, mut portion: Filters) -> Filters {
        portion.extend(self.options.filter().filter(|_| !source.place.is_home));
        portion
    }
}
