//! Chooses, for each file, the version that the report is about.

use super::catalogue::{Build, Entry};
use crate::model::{Language, Source, SourceText};
use covdata::{Data, SourceHash};

use std::collections::HashSet;
use std::io;

/// A file's version and text; `None` if only other revisions have the file.
pub(super) type Choice = Option<(SourceHash, Source)>;

pub(super) fn choose(
    data: &Data,
    entries: &[Entry],
    texts: Vec<io::Result<SourceText>>,
) -> Vec<Choice> {
    let fitting =
        |(entry, text): (&Entry, &io::Result<_>)| fitting_version(data, entry, text.as_ref().ok()?);
    let fits: Vec<_> = entries.iter().zip(&texts).map(fitting).collect();
    let superseded = superseded_packages(data, entries, &fits);
    let likelihood = |builds: &[Build]| {
        let rank = |build: &Build| {
            (
                !superseded[build.package],
                data.packages[build.package].latest_run,
            )
        };
        builds.iter().map(rank).max()
    };
    let choice = |((entry, fit), text): ((&Entry, _), io::Result<SourceText>)| {
        let source = match (fit, text) {
            (Some(hash), Ok(text)) => return Some((hash, Source::Current(text))),
            (None, Ok(_)) => Source::Stale,
            (_, Err(error)) => {
                let mut builds = entry.versions.values().flatten();
                if error.kind() == io::ErrorKind::NotFound && builds.all(|b| superseded[b.package])
                {
                    return None;
                }
                Source::Missing(error.to_string())
            }
        };
        let likeliest = entry
            .versions
            .iter()
            .max_by_key(|(_, builds)| likelihood(builds));
        likeliest.map(|(&hash, _)| (hash, source))
    };
    entries.iter().zip(fits).zip(texts).map(choice).collect()
}

fn fitting_version(data: &Data, entry: &Entry, text: &SourceText) -> Option<SourceHash> {
    if entry.language == Language::Rust {
        return Some(text.hash()).filter(|hash| entry.versions.contains_key(hash));
    }
    // Go records no hash, but after most edits some block ends beyond the end of its line.
    let (&hash, builds) = entry.versions.first_key_value()?;
    let package = &data.packages[builds.first()?.package].package;
    let units = builds[0]
        .functions
        .iter()
        .flat_map(|&index| &package.functions[index].units);
    let mut ends = units.flat_map(|unit| [unit.span.start, unit.span.end]);
    // Go counts a byte order mark in the columns of the first line.
    ends.all(|at| at.line == 1 || at.column as usize <= text.line(at.line).len() + 1)
        .then_some(hash)
}

/// Whether each package is known to be of another revision, so that a file which only it has may
/// have been moved or deleted rather than mislaid.
fn superseded_packages(data: &Data, entries: &[Entry], fits: &[Option<SourceHash>]) -> Vec<bool> {
    let mut has_current_file = vec![false; data.packages.len()];
    let mut has_other_version = has_current_file.clone();
    for (entry, fit) in entries
        .iter()
        .zip(fits)
        .filter_map(|(entry, fit)| Some((entry, (*fit)?)))
    {
        for (&hash, builds) in &entry.versions {
            let flags = if hash == fit {
                &mut has_current_file
            } else {
                &mut has_other_version
            };
            builds.iter().for_each(|build| flags[build.package] = true);
        }
    }
    let flagged = |flags: &[bool]| -> Vec<_> {
        data.packages
            .iter()
            .zip(flags)
            .filter_map(|(package, flag)| flag.then_some(package))
            .collect()
    };
    let current_crates: HashSet<_> = flagged(&has_current_file)
        .iter()
        .map(|p| &p.package.path)
        .collect();
    let other_commits: HashSet<_> = flagged(&has_other_version)
        .iter()
        .flat_map(|p| &p.commits)
        .collect();
    let superseded = |(index, counted): (usize, &covdata::CountedPackage)| {
        let moved = current_crates.contains(&counted.package.path);
        let deleted = !counted.commits.is_empty()
            && counted
                .commits
                .iter()
                .all(|commit| other_commits.contains(commit));
        has_other_version[index] || (!has_current_file[index] && (moved || deleted))
    };
    data.packages.iter().enumerate().map(superseded).collect()
}
