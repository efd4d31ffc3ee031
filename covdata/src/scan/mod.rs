//! Reading inputs into sums in which each run is counted once. Every command starts here.
//!
//! Merged files are read first, for their lists of runs, which decide what each file may add.
//! Then all threads add counters up. Files may vanish meanwhile, because their counts have moved:
//! a run's next file is then read as well, and after a compaction the scan starts again.

mod claims;
mod programs;
mod tally;

pub(crate) use programs::Programs;

use crate::facts::GoArgs;
use crate::lock::ListingLock;
use crate::program::{Program, ProgramKey};
use crate::run_file::{RunFile, RunId, RunState};
use crate::source::{Buffer, Inputs, Kind, Listing, Reach, Source};
use crate::sum::{Grouping, Sum};
use crate::{Error, FailureMode, Mode, Note, ReadOptions, Suite};
use claims::{Claims, Outline};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use tally::Tally;

/// How often files may vanish before a scan gives up.
const ATTEMPTS: usize = 50;

/// What to scan.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub inputs: &'a [PathBuf],
    pub options: &'a ReadOptions,
    pub grouping: Grouping,
    /// The directory whose files the result will replace. No option leaves them out.
    pub home: Option<&'a Path>,
    pub reach: Reach,
    /// Files with any of these runs are neither added nor replaced.
    pub frozen: Option<&'a HashSet<RunId>>,
    /// Programs whose meta files are elsewhere.
    pub known: Option<&'a Programs>,
    /// Whether to check every copy of a meta file, rather than the one that is used.
    pub thorough: bool,
    /// Whether a live file whose program is gone is taken for a finished run.
    pub seals: bool,
    /// Whether to fill in [`Scan::counted`].
    pub describes_files: bool,
}

/// What some inputs hold.
pub(crate) struct Scan {
    /// The selected runs. Each holds only the packages that are to be counted.
    pub sums: Vec<Sum>,
    /// The programs of the sums, and those that have no run at all, sorted by hash.
    pub programs: Vec<Arc<Program>>,
    /// The programs that have runs, none of which is selected.
    pub passed_over: Vec<Arc<Program>>,
    pub suites: Vec<Suite>,
    /// The files in the home that writing the sums makes redundant.
    pub replaced: Vec<PathBuf>,
    /// The unfinished runs that only their own programs' files in the home know of.
    pub resident: HashSet<RunId>,
    /// Whether the home holds runs with counts, as opposed to flags.
    pub home_has_counts: bool,
    /// The files that were added, with their programs and what Go recorded in them.
    pub counted: Vec<(ProgramKey, PathBuf, GoArgs)>,
    /// How many coverage files there are.
    pub files: usize,
    pub notes: Vec<Note>,
}

impl Scan {
    /// The mode in which the sums can be added up. Flags cannot become counts, so any of them make
    /// it [`Mode::Set`], with a note.
    pub fn common_mode(&mut self) -> Mode {
        let mut modes: BTreeSet<_> = self.sums.iter().map(|sum| sum.program.mode).collect();
        if modes.is_empty() {
            modes.extend(self.programs.iter().map(|program| program.mode));
        } else if modes.len() > 1 && modes.contains(&Mode::Set) {
            self.notes.push(Note::MixedModes);
            return Mode::Set;
        }
        modes.last().copied().unwrap_or(Mode::Set)
    }
}

/// What went wrong with single files.
#[derive(Default)]
struct Mishaps {
    unusable: Vec<Error>,
    vanished: Vec<Source>,
    /// Merged files that are not named like one, and so were not read first.
    disguised: Vec<PathBuf>,
}

impl Mishaps {
    fn check<T>(&mut self, source: &Source, result: Result<T, Error>) -> Option<T> {
        let record = |error: Error| match error.is_not_found() {
            true => self.vanished.push(source.clone()),
            false => self.unusable.push(error),
        };
        result.map_err(record).ok()
    }

    fn absorb(&mut self, other: Self) {
        self.unusable.extend(other.unusable);
        self.vanished.extend(other.vanished);
        self.disguised.extend(other.disguised);
    }
}

impl<'a> Request<'a> {
    pub fn new(inputs: &'a [PathBuf], options: &'a ReadOptions, grouping: Grouping) -> Self {
        let reach = Reach::Everything;
        Self {
            inputs,
            options,
            grouping,
            home: None,
            reach,
            frozen: None,
            known: None,
            thorough: false,
            seals: false,
            describes_files: false,
        }
    }

    pub fn scan(self) -> Result<Scan, Error> {
        let mut scanner = Scanner {
            request: self,
            inputs: Inputs::new(self.inputs, self.home, self.reach),
            unlistable: Vec::new(),
            disguised: HashSet::new(),
            restless: BTreeMap::new(),
        };
        for _ in 0..ATTEMPTS {
            if let Some(scan) = scanner.attempt()? {
                return Ok(scan);
            }
        }
        Err(Error::Unsettled(
            scanner.restless.into_keys().next().unwrap_or_default(),
        ))
    }
}

/// What lasts from one attempt to the next.
struct Scanner<'a> {
    request: Request<'a>,
    inputs: Inputs<'a>,
    unlistable: Vec<Error>,
    disguised: HashSet<PathBuf>,
    /// Directories that were compacted under an attempt. Their locks hold the next compaction off.
    restless: BTreeMap<PathBuf, ListingLock>,
}

impl Scanner<'_> {
    fn attempt(&mut self) -> Result<Option<Scan>, Error> {
        let (request, mut mishaps) = (self.request, Mishaps::default());
        let listing = self.inputs.list(&mut self.unlistable)?;
        let programs = Programs::read(&listing.files, request, &mut mishaps);
        let suites = read_suites(&listing.files, &mut mishaps);
        let mut runs: Vec<_> = listing
            .files
            .iter()
            .filter(|file| file.name.holds_runs())
            .collect();
        runs.sort_by_key(|file| file.name.hash);
        if let Some(progress) = &request.options.progress {
            progress
                .total
                .store(progress.done.load(Relaxed) + runs.len() as u64, Relaxed);
        }
        let claims = Claims::settle(self.outline(&runs, &programs), &programs);
        let mut tally = Tally::of(&runs, request, &programs, &claims, &mut mishaps);

        let mut known: Option<HashSet<_>> = None;
        for round in 0.. {
            let vanished = std::mem::take(&mut mishaps.vanished);
            if vanished.is_empty() {
                break;
            }
            let known =
                known.get_or_insert_with(|| listing.files.iter().map(Source::path).collect());
            let later = self.inputs.list(&mut self.unlistable)?;
            let Some(next) = successors(&vanished, &later, known).filter(|_| round < ATTEMPTS)
            else {
                for file in vanished {
                    let lock = || ListingLock::shared(&file.place.path);
                    self.restless
                        .entry(file.place.path.clone())
                        .or_insert_with(lock);
                }
                return Ok(None);
            };
            tally.absorb(Tally::of(&next, request, &programs, &claims, &mut mishaps));
        }
        if !mishaps.disguised.is_empty() {
            self.disguised.extend(mishaps.disguised);
            return Ok(None);
        }

        let mut unusable = mishaps.unusable;
        unusable.append(&mut self.unlistable);
        let mut scan = tally.finish(request, &programs, &claims, &mut unusable)?;
        let is_all_lost = scan.sums.is_empty()
            && scan.passed_over.is_empty()
            && (!runs.is_empty() || scan.programs.is_empty());
        scan.notes.splice(
            0..0,
            excuse(unusable, request.options.failure_mode, is_all_lost)?,
        );
        if !listing.misnamed.is_empty() {
            scan.notes.push(Note::Misnamed(listing.misnamed));
        }
        if programs.all().next().is_none() {
            scan.notes.push(Note::NoData);
        }
        Ok(Some(Scan {
            suites,
            files: listing.files.len(),
            ..scan
        }))
    }

    /// The runs in each merged file. One that cannot be read is reported when it is read again.
    fn outline(&self, files: &[&Source], programs: &Programs) -> Vec<Outline> {
        let is_disguised =
            |file: &Source| !self.disguised.is_empty() && self.disguised.contains(&file.path());
        let merged: Vec<_> = files
            .iter()
            .filter(|file| file.name.is_from_tool() || is_disguised(file))
            .collect();
        let outline = |buffer: &mut Buffer, source: &&&Source| {
            let (program, file) = programs.open(source, buffer).ok()?;
            let RunFile {
                state,
                facts,
                parts,
                ..
            } = file;
            let parts = parts
                .into_iter()
                .map(|part| part.runs)
                .filter(|_| state == RunState::Merged);
            Some(Outline {
                path: source.path(),
                mode: program.mode,
                filters: facts.group.filters,
                parts: parts.collect(),
            })
        };
        merged
            .par_iter()
            .map_init(Buffer::default, outline)
            .flatten()
            .collect()
    }
}

/// The new files to which the counts of `vanished` may have moved, or `None` if they may have been
/// added to others that are already counted.
fn successors<'a>(
    vanished: &[Source],
    later: &'a Listing,
    known: &mut HashSet<PathBuf>,
) -> Option<Vec<&'a Source>> {
    let writers: Option<BTreeSet<_>> = vanished.iter().map(|file| file.name.writer()).collect();
    let writers = writers?;
    let mut next = Vec::new();
    for file in later.files.iter().filter(|file| file.name.holds_runs()) {
        if !known.contains(&file.path()) && writers.contains(&file.name.writer()?) {
            known.insert(file.path());
            next.push(file);
        }
    }
    Some(next)
}

/// Turns unusable files into notes, if the failure mode allows it.
fn excuse(
    mut unusable: Vec<Error>,
    mode: FailureMode,
    is_all_lost: bool,
) -> Result<Vec<Note>, Error> {
    // A damaged meta file is the cause of its orphans.
    unusable.sort_by_cached_key(|error| (matches!(error, Error::Orphan { .. }), error.to_string()));
    match mode {
        _ if unusable.is_empty() => Ok(Vec::new()),
        FailureMode::Any => Err(unusable.swap_remove(0)),
        FailureMode::All if is_all_lost => {
            Err(Error::NothingUsable(Box::new(unusable.swap_remove(0))))
        }
        FailureMode::All | FailureMode::Never => {
            Ok(unusable.into_iter().map(Note::Skipped).collect())
        }
    }
}

/// Each suite once. Of two copies, the one that saw the tests pass is the later.
fn read_suites(files: &[Source], mishaps: &mut Mishaps) -> Vec<Suite> {
    let (mut suites, mut buffer) = (Vec::new(), Buffer::default());
    for source in files.iter().filter(|file| file.name.kind == Kind::Suite) {
        let decode = |bytes| Suite::decode(bytes).map_err(Error::in_file(&source.path()));
        suites.extend(mishaps.check(source, source.read(&mut buffer).and_then(decode)));
    }
    suites.sort_by_cached_key(|suite| (suite.id.clone(), !suite.passed, suite.encode()));
    suites.dedup_by(|later, first| later.id == first.id);
    suites
}
