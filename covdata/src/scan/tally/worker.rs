//! Adding counter files up, on every thread.

use super::{Key, Tally, Unfinished};
use crate::facts::Facts;
use crate::hits::Hits;
use crate::program::Program;
use crate::run_file::{Counters, Part, RunFile, RunState};
use crate::scan::claims::Claims;
use crate::scan::{Mishaps, Programs, Request};
use crate::select::{Filters, Verdict};
use crate::source::{Buffer, Source};
use crate::sum::{Grouping, Share, Sum, SumKey};
use crate::{Error, Mode};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// How many counters a thread keeps as flat arrays before it packs them.
const FLAT_COUNTERS: usize = 1 << 20;

/// One thread's work.
struct Worker<'a> {
    request: Request<'a>,
    programs: &'a Programs,
    claims: &'a Claims,
    tally: Tally,
    mishaps: Mishaps,
    /// Counters that belong to the sums with these keys, all of one program.
    flat: HashMap<Key, Vec<u64>>,
    /// Whether the last file was of the same program. An array does not pay for one file.
    is_repeat: bool,
}

impl Tally {
    /// Reads `files`, which are sorted by program.
    pub(in crate::scan) fn of(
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
                is_repeat: false,
            };
            let (mut buffer, mut last_hash) = (Buffer::default(), None);
            while let Some(batch) = files.chunks(step).nth(next.fetch_add(1, Relaxed)) {
                for source in batch {
                    worker.is_repeat =
                        last_hash.replace(source.name.hash) == Some(source.name.hash);
                    if !worker.is_repeat {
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
}

impl Worker<'_> {
    fn add_file(&mut self, source: &Source, buffer: &mut Buffer) -> Result<(), Error> {
        let Self {
            request,
            programs,
            claims,
            ..
        } = *self;
        // Asked first, so that nothing can count after the file is read.
        let ended = request.seals.then(|| source.abandoned_by()).flatten();
        let (program, mut file) = programs.open(source, buffer)?;
        if ended.is_some() {
            (file.state, file.facts.end) = (RunState::Finished, ended);
        }
        let (state, facts, parts) = (file.state, &file.facts, &file.parts);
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
            false => request.options.keeps_runs(facts, program),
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
            self.add_parts(source, program, file, portions)?;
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
            (Counters::Records(records), [portion])
                if self.is_repeat && finished && parts[0].test.is_none() =>
            {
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
