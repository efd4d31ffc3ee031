//! Looking at inputs without summing them: their runs, their soundness, and a binary's markers.

use crate::scan::Request;
use crate::sum::Grouping;
use crate::{Error, FailureMode, Mode, Note, ReadOptions, Runs, Test};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A run, or the runs that a merge has added up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunEntry {
    /// The run's id in hexadecimal, unless there are several.
    pub id: Option<String>,
    /// What its counters hold.
    pub mode: Mode,
    /// Its number, period, program, commit, hosts and labels.
    pub runs: Runs,
    /// Whether [`Runs::end`] is a time that was recorded. A live file has none.
    pub has_end: bool,
    /// The tests that it is credited to.
    pub tests: Vec<Test>,
}

/// The selected runs of `inputs`, each once, by start.
pub fn runs(
    inputs: &[PathBuf],
    options: &ReadOptions,
) -> Result<(Vec<RunEntry>, Vec<Note>), Error> {
    let scan = Request::new(inputs, options, Grouping::Uncounted).scan()?;
    let entries = scan.sums.iter().map(|sum| {
        let runs = Runs::of(std::slice::from_ref(sum));
        RunEntry {
            id: sum
                .runs()
                .next()
                .filter(|_| runs.count == 1)
                .map(|id| format!("{id:032x}")),
            mode: sum.program.mode,
            runs,
            has_end: sum.facts.end.is_some(),
            tests: sum.shares.keys().flatten().cloned().collect(),
        }
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by(|a, b| (a.runs.start, &a.id).cmp(&(b.runs.start, &b.id)));
    entries.dedup();
    Ok((entries, scan.notes))
}

/// What checking some inputs found.
#[derive(Debug)]
pub struct Verification {
    /// How many coverage files they hold.
    pub files: usize,
    /// The selected runs in the usable files.
    pub runs: Runs,
    /// One for each unusable file.
    pub problems: Vec<Error>,
    /// What else the user should be told.
    pub notes: Vec<Note>,
}

/// Reads every byte of every file, copies included, and checks all hashes and checksums.
pub fn verify(inputs: &[PathBuf], options: &ReadOptions) -> Result<Verification, Error> {
    let options = ReadOptions {
        failure_mode: FailureMode::Never,
        ..options.clone()
    };
    let mut scan = Request {
        thorough: true,
        ..Request::new(inputs, &options, Grouping::All)
    }
    .scan()?;
    scan.common_mode();
    let mut found = Verification {
        files: scan.files,
        runs: Runs::of(&scan.sums),
        problems: Vec::new(),
        notes: Vec::new(),
    };
    for note in scan.notes {
        match note {
            Note::Skipped(problem) => found.problems.push(problem),
            note => found.notes.push(note),
        }
    }
    let mut seen = BTreeSet::new();
    let builds = scan
        .programs
        .iter()
        .chain(&scan.passed_over)
        .flat_map(|program| &program.builds);
    found.problems.extend(
        builds
            .filter(|build| seen.insert(build.blob.key))
            .filter_map(|build| build.blob.package().err()),
    );
    Ok(found)
}

/// What an instrumented binary says about one of its crates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Marker {
    /// The path of its package.
    pub package: String,
    /// What it counts.
    pub mode: Mode,
    /// The commit that it was built from, if `cargo cover build` knew one.
    pub commit: Option<String>,
}

/// The instrumented crates in an executable or library. There are none in a plain build.
pub fn markers(binary: &Path) -> Result<Vec<Marker>, Error> {
    let bytes = std::fs::read(binary).map_err(Error::io("read", binary))?;
    // Joined here so that this tool does not look instrumented to a search for the whole.
    let start = ["\0rustcover", "v1\0"].map(std::hint::black_box).join("-");
    let parse = |at: usize| {
        let rest = &bytes[at + start.len()..];
        let mut fields = rest[..rest.len().min(4096)]
            .split(|&byte| byte == 0)
            .map(|field| str::from_utf8(field).ok());
        let (mode, commit, package) = (fields.next()??, fields.next()??, fields.next()??);
        let mode = [Mode::Set, Mode::Count]
            .into_iter()
            .find(|known| known.name() == mode)?;
        (!package.is_empty()).then(|| Marker {
            package: package.into(),
            mode,
            commit: (!commit.is_empty()).then(|| commit.into()),
        })
    };
    Ok(Vec::from_iter(
        memchr::memmem::find_iter(&bytes, &start)
            .filter_map(parse)
            .collect::<BTreeSet<_>>(),
    ))
}

/// Whether `path` holds coverage data, going by its kind and name, rather than a program.
pub fn is_data(path: &Path) -> bool {
    path.as_os_str() == "-" || path.is_dir() || crate::source::is_bundle(path)
}
