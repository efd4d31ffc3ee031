//! Adding counter files up, on every thread.

use super::claims::Claims;
use super::{Mishaps, Programs, Request, Scan};
use crate::facts::{Facts, GoArgs};
use crate::hits::Hits;
use crate::program::{Program, ProgramKey};
use crate::run_file::{Counters, Part, RunFile, RunId, RunState};
use crate::select::{Filters, Verdict};
use crate::source::{Buffer, Source};
use crate::sum::{self, Grouping, Narrower, Share, Sum, SumKey};
use crate::{Error, Mode, Note};
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// How many counters a thread keeps as flat arrays before it packs them.
const FLAT_COUNTERS: usize = 1 << 20;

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

/// One thread's work.
struct Worker<'a> {
    request: Request<'a>,
    programs: &'a Programs,
    claims: &'a Claims,
    tally: Tally,
    mishaps: Mishaps,
    /// Counters that belong to the sums with these keys, all of one program.
    flat: HashMap<Key, Vec<u64>>,
}

impl Tally {
    /// Reads `files`, which are sorted by program.
    pub fn of(
        files: &[&Source],
        request: Request,
        programs: &Programs,
        claims: &Claims,
        mishaps: &mut Mishaps,
    ) -> Self {
        let (next, step) = (AtomicUsize::new(0), (files.len() / 256).clamp(1, 64));
        let work = |_: rayon::BroadcastContext| {
            let (tally, mishaps, flat) = Default::default();
            let mut worker = Worker {
                request,
                programs,
                claims,
                tally,
                mishaps,
                flat,
            };
            let (mut buffer, mut last_hash) = (Buffer::default(), None);
            while let Some(batch) = files.chunks(step).nth(next.fetch_add(1, Relaxed)) {
                for source in batch {
                    if last_hash.replace(source.name.hash) != Some(source.name.hash) {
                        worker.pack();
                    }
                    let added = worker.add_file(source, &mut buffer);
                    worker.mishaps.check(source, added);
                }
                if let Some(progress) = &request.options.progress {
                    progress.done.fetch_add(batch.len() as u64, Relaxed);
                }
            }
            worker.pack();
            (worker.tally, worker.mishaps)
        };
        let mut total = Self::default();
        for (tally, own) in rayon::broadcast(work) {
            total.absorb(tally);
            mishaps.absorb(own);
        }
        total
    }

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

impl Worker<'_> {
    fn add_file(&mut self, source: &Source, buffer: &mut Buffer) -> Result<(), Error> {
        let Self {
            request,
            programs,
            claims,
            ..
        } = *self;
        let (
            program,
            RunFile {
                state,
                facts,
                parts,
                counters,
            },
        ) = programs.open(source, buffer)?;
        let is_home = source.place.is_home;
        self.tally.ran.insert(program.key());
        self.tally.home_has_counts |= is_home && program.mode != Mode::Set;
        let verdict = match is_home {
            true if state != RunState::Unfinished
                && parts.iter().any(|part| request.is_frozen(&part.runs)) =>
            {
                Verdict::No
            }
            true => Verdict::Yes,
            false => request.options.keeps_runs(&facts, program),
        };
        if verdict == Verdict::Partly {
            return Err(Error::Folded(source.path()));
        }
        let is_wanted = |part: &Part| {
            verdict == Verdict::Yes && (is_home || request.options.keeps_test(part.test.as_ref()))
        };

        // Runs that are not wanted are claimed too, or an earlier copy could stand in for them.
        let filters = &facts.group.filters;
        let portions = match state {
            RunState::Finished => vec![claims.take(parts[0].runs[0], filters)],
            RunState::Unfinished => vec![vec![Filters::new()]],
            RunState::Merged => {
                let Some(file) = claims.index(&source.path()) else {
                    self.mishaps.disguised.push(source.path());
                    return Ok(());
                };
                self.tally
                    .wanted
                    .extend(parts.iter().any(is_wanted).then(|| source.path()));
                (0..parts.len())
                    .map(|part| claims.of_part(file, part, filters))
                    .collect()
            }
        };
        let portions = parts.iter().zip(portions).map(|(part, portions)| {
            if is_wanted(part) {
                portions
            } else {
                Vec::new()
            }
        });
        let portions: Vec<_> = portions.collect();
        if request.thorough || portions.iter().any(|portions| !portions.is_empty()) {
            self.tally.counted.extend(
                request
                    .describes_files
                    .then(|| (program.key(), source.path(), facts.go.clone())),
            );
            self.add_parts(
                source,
                program,
                RunFile {
                    state,
                    facts,
                    parts,
                    counters,
                },
                portions,
            )?;
        }
        if is_home && verdict == Verdict::Yes && state != RunState::Unfinished {
            self.tally.replaced.push(source.path());
        }
        Ok(())
    }

    fn add_parts(
        &mut self,
        source: &Source,
        program: &Arc<Program>,
        file: RunFile,
        portions: Vec<Vec<Filters>>,
    ) -> Result<(), Error> {
        let RunFile {
            state,
            facts,
            mut parts,
            counters,
        } = file;
        let (request, finished) = (self.request, state != RunState::Unfinished);
        let key = |facts: &Facts, part: &Part, portion| {
            let key = SumKey::new(
                program,
                facts,
                part.test.is_some(),
                part.runs[0],
                request.grouping,
            );
            (key, request.filters(source, portion))
        };
        let sum = |facts, Part { test, runs }, hits| Sum {
            program: Arc::clone(program),
            facts,
            finished,
            shares: [(test, Share { runs, hits })].into(),
        };
        if finished && request.options.reaches_outside(&facts) {
            let counted = parts
                .iter()
                .zip(&portions)
                .filter(|(_, portions)| !portions.is_empty());
            self.tally.beyond_period +=
                counted.map(|(part, _)| part.runs.len() as u64).sum::<u64>();
        }
        let hits = match (counters, &portions[0][..]) {
            _ if request.grouping == Grouping::Uncounted => vec![Hits::default(); parts.len()],
            // What nearly every file of a fleet takes.
            (Counters::Records(records), [portion]) if finished && parts[0].test.is_none() => {
                let key = key(&facts, &parts[0], portion.clone());
                records
                    .add_to(program, self.flat(&key, program))
                    .map_err(source.damaged())?;
                self.tally
                    .add(key, sum(facts, parts.swap_remove(0), Hits::default()));
                return Ok(());
            }
            (counters, _) => counters
                .into_hits(parts.len(), program)
                .map_err(source.damaged())?,
        };
        for ((part, hits), portions) in parts.into_iter().zip(hits).zip(portions) {
            for portion in portions {
                let (key, run) = (key(&facts, &part, portion), part.runs[0]);
                let sum = sum(facts.clone(), part.clone(), hits.clone());
                match finished {
                    true => self.tally.add(key, sum),
                    false => self.tally.unfinished.push(Unfinished {
                        run,
                        sum,
                        source: source.clone(),
                    }),
                }
            }
        }
        Ok(())
    }

    fn flat(&mut self, key: &Key, program: &Program) -> &mut [u64] {
        let units = program.units as usize;
        if !self.flat.contains_key(key) {
            if self.flat.len() * units > FLAT_COUNTERS {
                self.pack();
            }
            self.flat.insert(key.clone(), vec![0; units]);
        }
        self.flat.get_mut(key).expect("it was just made")
    }

    fn pack(&mut self) {
        for (key, counters) in self.flat.drain() {
            // There is no sum if the only file for this key was damaged.
            if let Some(sum) = self.tally.finished.get_mut(&key) {
                sum.shares
                    .entry(None)
                    .or_default()
                    .hits
                    .add(Hits::from_dense(&counters));
            }
        }
    }
}
