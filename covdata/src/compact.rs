//! Rewriting a directory in place, beside the programs that write to it.

use crate::output::Home;
use crate::run_file::RunId;
use crate::scan::{Programs, Request};
use crate::source::{Buffer, Inputs, Reach, Source};
use crate::sum::Grouping;
use crate::{Error, FailureMode, Note, ReadOptions};
use rayon::prelude::*;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

/// What a compaction did.
#[derive(Debug, Default)]
pub struct Compaction {
    /// The files that held finished runs.
    pub files_before: usize,
    /// The counter files that hold them now.
    pub files_after: usize,
    /// The runs that were left as they are, because they may be going on.
    pub unfinished: usize,
    /// What the user should be told.
    pub notes: Vec<Note>,
}

/// Folds the finished runs in `dir`, and in each directory below it, into one file for each
/// program, commit, set of labels and day. Runs that are credited to tests stay apart by test.
/// A run is finished also if its program was killed.
///
/// It is safe beside running programs, readers and other compactions, and may be killed at any
/// moment. Bundles, meta files and unusable files are never changed.
pub fn compact(dir: &Path, failure_mode: FailureMode) -> Result<Compaction, Error> {
    // Where files are skipped, a directory that has no other is no reason to leave the rest.
    let failure_mode = if failure_mode == FailureMode::Any {
        failure_mode
    } else {
        FailureMode::Never
    };
    let (inputs, options) = (
        [dir.to_owned()],
        ReadOptions {
            failure_mode,
            ..ReadOptions::default()
        },
    );
    let request = Request {
        reach: Reach::OwnFiles,
        seals: true,
        ..Request::new(&[], &options, Grouping::ByDay)
    };
    let listing = Inputs::new(&inputs, None, Reach::Everything).list(&mut Vec::new())?;
    if listing.directories.is_empty() {
        return Err(Error::io("compact", dir)(
            std::io::ErrorKind::NotADirectory.into(),
        ));
    }
    let is_spread = listing.files.iter().any(|file| file.place.path != dir);
    let known = is_spread.then(|| Programs::usable(&listing.files, request));
    let frozen = known
        .as_ref()
        .map(|programs| runs_in_several_places(&listing.files, programs));
    let with_runs: HashSet<_> = listing
        .files
        .iter()
        .filter(|file| file.name.holds_runs())
        .map(|file| &file.place.path)
        .collect();

    let mut done = Compaction::default();
    for path in listing
        .directories
        .iter()
        .filter(|&path| path == dir || with_runs.contains(path))
    {
        let home = match Home::lock(path) {
            Err(error) if error.is_not_found() && path != dir => continue,
            home => home?,
        };
        let mut scan = Request {
            home: Some(path),
            known: known.as_ref(),
            frozen: frozen.as_ref(),
            ..request
        }
        .scan()?;
        done.unfinished += scan.sums.iter().filter(|sum| !sum.finished).count();
        done.files_after += scan.sums.iter().filter(|sum| sum.finished).count();
        done.files_before += scan.replaced.len();
        // The meta files and suites are there already, and `cargo cover` may be updating a suite.
        (scan.programs, scan.suites) = Default::default();
        home.commit(&scan.files()?, &scan.replaced)?;
        done.notes.extend(
            scan.notes
                .into_iter()
                .filter(|note| !matches!(note, Note::NoRunSelected | Note::NoData)),
        );
    }
    Ok(done)
}

/// Folding such a run in each of its directories would give sums that partly overlap.
fn runs_in_several_places(files: &[Source], programs: &Programs) -> HashSet<RunId> {
    let runs_of = |buffer: &mut Buffer, source: &Source| {
        let parts = programs
            .open(source, buffer)
            .map(|(_, file)| file.parts)
            .unwrap_or_default();
        let place = Arc::as_ptr(&source.place).addr();
        parts
            .into_iter()
            .flat_map(|part| part.runs)
            .map(move |run| (run, place))
    };
    let files = files.par_iter().filter(|file| file.name.holds_runs());
    let mut places: Vec<_> = files
        .map_init(Buffer::default, runs_of)
        .flatten_iter()
        .collect();
    places.sort_unstable();
    places.dedup();
    places
        .windows(2)
        .filter(|two| two[0].0 == two[1].0)
        .map(|two| two[0].0)
        .collect()
}
