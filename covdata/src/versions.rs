//! Choosing one version of each package, for text that has no sources to go by.

use crate::identity::Heirs;
use crate::{CountedPackage, Function, Note, Package, SourceHash};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// What a build saw of a file.
#[derive(PartialEq)]
enum Version<'a> {
    Text(SourceHash),
    /// All that Go records.
    Functions(Vec<&'a Function>),
}

fn versions(package: &Package) -> BTreeMap<&str, Version<'_>> {
    if let Some(info) = &package.rust {
        return info
            .files
            .iter()
            .map(|file| (&*file.path, Version::Text(file.hash)))
            .collect();
    }
    let mut files = BTreeMap::<_, Vec<_>>::new();
    package
        .functions
        .iter()
        .for_each(|function| files.entry(&*function.file).or_default().push(function));
    files
        .into_iter()
        .map(|(file, functions)| (file, Version::Functions(functions)))
        .collect()
}

/// Keeps, of each path's builds, the one that ran last and those of the same sources. The others
/// pass on the counts of their unchanged functions. `packages` is sorted by path, and stays so.
pub(crate) fn keep_newest(packages: &mut Vec<CountedPackage>, notes: &mut Vec<Note>) {
    let (mut clashes, mut left_out, mut is_kept) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for builds in packages.chunk_by_mut(|a, b| a.package.path == b.package.path) {
        builds.sort_by_key(|build| Reverse(build.latest_run));
        let current = are_current(builds, &mut clashes);
        if current.contains(&false) {
            let (new, old): (Vec<_>, Vec<_>) = builds
                .iter_mut()
                .zip(&current)
                .partition(|(_, current)| **current);
            inherit(
                new.into_iter().map(|(build, _)| build),
                old.iter().map(|(build, _)| &**build),
                &mut left_out,
            );
        }
        is_kept.extend(current);
    }
    let mut is_kept = is_kept.into_iter();
    packages.retain(|_| is_kept.next() == Some(true));
    notes.extend(Note::listing(Note::VersionClash, clashes));
    notes.extend(Note::listing(Note::LeftOut, left_out));
    notes.extend(Note::listing(
        Note::Blended,
        packages
            .iter()
            .flat_map(|build| blended_files(&build.package)),
    ));
}

/// Whether each build agrees with all the current ones before it.
fn are_current(builds: &[CountedPackage], clashes: &mut BTreeSet<String>) -> Vec<bool> {
    if builds.len() == 1 {
        return vec![true];
    }
    let mut chosen = BTreeMap::new();
    let is_current = builds.iter().map(|build| {
        let mut own = versions(&build.package);
        let differs = |(file, version): &(&&str, &Version)| {
            // Go's `-pcombine` drops the extension, which leaves nothing to compare.
            chosen.get(*file).is_some_and(|chosen| {
                std::mem::discriminant(chosen) == std::mem::discriminant(*version)
                    && chosen != *version
            })
        };
        let differing: Vec<_> = own
            .iter()
            .filter(differs)
            .map(|(&file, _)| file.to_owned())
            .collect();
        let agrees = differing.is_empty();
        if agrees {
            chosen.append(&mut own);
        }
        clashes.extend(differing);
        agrees
    });
    is_current.collect()
}

fn inherit<'a>(
    new: impl Iterator<Item = &'a mut CountedPackage>,
    old: impl Iterator<Item = &'a CountedPackage>,
    left_out: &mut BTreeSet<String>,
) {
    let new = new.flat_map(|build| build.package.functions.iter().zip(&mut build.counters));
    let (functions, mut totals): (Vec<_>, Vec<_>) = new.unzip();
    let heirs = Heirs::of(functions);
    for (function, counters) in old.flat_map(CountedPackage::functions_that_ran) {
        match heirs.inherit(function, counters) {
            Some((heir, counts)) => totals[heir]
                .iter_mut()
                .zip(counts)
                .for_each(|(total, count)| *total = total.saturating_add(count)),
            None => drop(left_out.insert(function.title())),
        }
    }
}

/// The files in which Go's `-pcombine` put two versions of a function, which then overlap.
fn blended_files(package: &Package) -> HashSet<String> {
    let functions = package
        .functions
        .iter()
        .filter(|function| function.detail.is_none());
    let mut extents: Vec<_> = functions
        .filter_map(|function| {
            let spans = || function.units.iter().map(|unit| unit.span);
            Some((
                &function.name,
                &function.file,
                spans().map(|span| span.start).min()?,
                spans().map(|span| span.end).max()?,
                &function.units,
            ))
        })
        .collect();
    extents.sort_unstable();
    let clashing = extents.windows(2).filter(|two| {
        let [
            (name, file, _, end, units),
            (next_name, next_file, next_start, _, next_units),
        ] = [two[0], two[1]];
        (name, file) == (next_name, next_file) && next_start < end && units != next_units
    });
    clashing.map(|two| two[0].1.clone()).collect()
}
