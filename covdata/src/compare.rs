//! `subtract` and `intersect`.

use crate::blob::{Blob, BlobKey};
use crate::hits::Hits;
use crate::identity::Heirs;
use crate::merge::refuse_as_input;
use crate::output::{Files, in_directory, is_bundle_output};
use crate::program::{Program, common_granularity};
use crate::scan::{Request, Scan};
use crate::sum::{Grouping, Sum};
use crate::{CountedPackage, Error, Note, Package, ReadOptions};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use xxhash_rust::xxh3::{Xxh3, xxh3_128_with_seed};

/// Which counters of the first operand stay as they are. The others become zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Those of units that no other operand ran.
    Subtract,
    /// Those of units that every other operand ran.
    Intersect,
}

/// Compares the first of `operands` with the others, and adds the result to `output`, which is as
/// for [`merge`](crate::merge) but may not be in an operand.
///
/// Rust functions are compared wherever they are unchanged. As in Go, a Go program is compared only
/// with runs of the same program, though of any version.
pub fn compare(
    operation: Operation,
    operands: &[PathBuf],
    output: &Path,
    options: &ReadOptions,
) -> Result<Vec<Note>, Error> {
    refuse_as_input(output, operands)?;
    let scan =
        |operand| Request::new(std::slice::from_ref(operand), options, Grouping::ByDay).scan();
    let mut scans = operands.iter().map(scan).collect::<Result<Vec<_>, _>>()?;
    common_granularity(
        scans
            .iter()
            .flat_map(|scan| &scan.programs)
            .map(|program| &**program),
    )?;
    let mut notes = joint_notes(&mut scans);
    let Some((first, others)) = scans.split_first_mut() else {
        return Ok(notes);
    };
    let mut recipe = Xxh3::new();
    recipe.update(&[operation as u8]);
    let mut strangers = Vec::new();
    for (other, path) in others.iter().zip(&operands[1..]) {
        apply(operation, first, other, path, &mut notes)?;
        other
            .sums
            .iter()
            .for_each(|sum| recipe.update(sum.encode(&sum.total()).0.as_bytes()));
        // Go lists the programs that the first operand lacks, as not run.
        let is_stranger = |program: &&Arc<Program>| {
            !program.is_rust()
                && !first
                    .programs
                    .iter()
                    .any(|own| are_comparable(own, program))
        };
        strangers.extend(other.programs.iter().filter(is_stranger).cloned());
    }
    first.programs.extend(strangers);
    // These are not the runs that they came from, and must not stand in for those in a merge.
    for share in first
        .sums
        .iter_mut()
        .flat_map(|sum| sum.shares.values_mut())
    {
        share
            .runs
            .iter_mut()
            .for_each(|run| *run = xxh3_128_with_seed(&run.to_le_bytes(), recipe.digest()));
        share.runs.sort_unstable();
    }
    let files = Files::encode(&first.programs, &first.sums, &first.suites, &mut notes)?;
    match is_bundle_output(output) {
        true => files.write_bundle(output)?,
        false => in_directory(output, |home| home.commit(&files, &[]))?,
    }
    Ok(notes)
}

/// The notes of all operands. A pattern needs to match in only one.
fn joint_notes(scans: &mut [Scan]) -> Vec<Note> {
    let mut notes: Vec<_> = scans
        .iter_mut()
        .flat_map(|scan| std::mem::take(&mut scan.notes))
        .collect();
    let texts: Vec<_> = notes.iter().map(Note::to_string).collect();
    let mut seen = HashSet::new();
    notes.retain(|note| {
        let text = note.to_string();
        let needs_all = matches!(note, Note::UnmatchedPattern(_) | Note::NoData);
        (!needs_all || texts.iter().filter(|other| **other == text).count() >= scans.len())
            && seen.insert(text)
    });
    notes
}

fn mains(program: &Program) -> impl Iterator<Item = &str> {
    program
        .builds
        .iter()
        .filter(|build| build.blob.is_main)
        .map(|build| &*build.blob.path)
}

/// Whether two Go programs may be versions or parts of one.
fn are_comparable(ours: &Program, theirs: &Program) -> bool {
    if mains(ours).next().is_some() && mains(theirs).next().is_some() {
        return mains(ours).any(|main| mains(theirs).any(|other| other == main));
    }
    let paths: HashSet<_> = ours
        .packages
        .iter()
        .map(|placed| &placed.blob.path)
        .collect();
    theirs
        .packages
        .iter()
        .any(|placed| paths.contains(&placed.blob.path))
}

fn apply(
    operation: Operation,
    first: &mut Scan,
    other: &Scan,
    path: &Path,
    notes: &mut Vec<Note>,
) -> Result<(), Error> {
    let rust = Evidence::of(other.sums.iter().filter(|sum| sum.program.is_rust()));
    let compare_program = |sums: &mut [Sum]| {
        let program = Arc::clone(&sums[0].program);
        let same = || {
            other
                .sums
                .iter()
                .filter(|sum| sum.program.hash == program.hash)
        };
        let related = || {
            other
                .sums
                .iter()
                .filter(|sum| are_comparable(&program, &sum.program))
        };
        // Without `main` packages, nothing but its hash tells one program from another.
        let is_nameless = mains(&program).next().is_none() && same().next().is_some();
        let go = (!program.is_rust()).then(|| {
            if is_nameless {
                Evidence::of(same())
            } else {
                Evidence::of(related())
            }
        });
        let evidence = go.as_ref().unwrap_or(&rust);
        let (mut ran, mut changed) = (Vec::new(), Vec::new());
        for build in &program.builds {
            ran.extend(evidence.for_build(&build.blob, &mut changed)?);
        }
        for share in sums.iter_mut().flat_map(|sum| sum.shares.values_mut()) {
            share.hits = share
                .hits
                .iter()
                .filter(|&(slot, _)| ran[slot as usize] == (operation == Operation::Intersect))
                .collect::<Hits>();
        }
        let is_alone = !program
            .builds
            .iter()
            .any(|build| evidence.builds.contains_key(&*build.blob.path));
        let mut names = crate::Runs::of(sums).programs;
        // Go data that went through `-pkg` may have no `main` package to be named after.
        names.extend(names.is_empty().then(|| program.file_name()));
        Ok((if is_alone { names } else { BTreeSet::new() }, changed))
    };
    let by_program = first
        .sums
        .par_chunk_by_mut(|a, b| a.program.key() == b.program.key());
    let (alone, changed): (Vec<_>, Vec<_>) = by_program
        .map(compare_program)
        .collect::<Result<_, Error>>()?;
    notes.extend(Note::listing(
        |programs| Note::NoCounterpart(path.to_owned(), programs),
        alone.into_iter().flatten(),
    ));
    notes.extend(Note::listing(
        |functions| Note::NotComparable(path.to_owned(), functions),
        changed.into_iter().flatten(),
    ));
    Ok(())
}

/// A build, and a counter for each of its units.
type Counted<'a> = (&'a Blob, Vec<u64>);

/// What some runs ran.
struct Evidence<'a> {
    /// By package path.
    builds: HashMap<&'a str, BTreeMap<BlobKey, Counted<'a>>>,
}

impl<'a> Evidence<'a> {
    fn of(sums: impl Iterator<Item = &'a Sum>) -> Self {
        let mut builds = HashMap::<_, BTreeMap<_, Counted>>::new();
        for sum in sums {
            let counters = sum.total().to_dense(sum.program.units);
            for build in &sum.program.builds {
                let blob = &*build.blob;
                let versions = builds.entry(&*blob.path).or_default();
                let (_, ran) = versions
                    .entry(blob.key)
                    .or_insert_with(|| (blob, vec![0; blob.units() as usize]));
                ran.iter_mut()
                    .zip(&counters[build.base as usize..])
                    .for_each(|(ran, count)| *ran |= count);
            }
        }
        Self { builds }
    }

    /// Whether each unit of `blob` ran. Functions that ran only in another version go to `changed`.
    fn for_build(&self, blob: &Blob, changed: &mut Vec<String>) -> Result<Vec<bool>, Error> {
        let mut builds = self
            .builds
            .get(&*blob.path)
            .into_iter()
            .flat_map(BTreeMap::values)
            .collect::<Vec<_>>();
        let mut ran = match builds.iter().position(|(other, _)| other.key == blob.key) {
            Some(same) => builds.swap_remove(same).1.clone(),
            None => vec![0; blob.units() as usize],
        };
        if !builds.is_empty() {
            let ours = blob.package()?;
            for (other, counters) in builds {
                add_unchanged(
                    &ours,
                    &blob.starts,
                    &mut ran,
                    &CountedPackage::decode(other, counters)?,
                    changed,
                );
            }
        }
        Ok(ran.into_iter().map(|count| count != 0).collect())
    }
}

/// Adds what `theirs` ran to the counters of `ours`, whose functions begin at `starts`.
fn add_unchanged(
    ours: &Package,
    starts: &[u32],
    ran: &mut [u64],
    theirs: &CountedPackage,
    changed: &mut Vec<String>,
) {
    let heirs = Heirs::of(&ours.functions);
    let names: HashSet<_> = ours
        .functions
        .iter()
        .map(|function| (&function.file, &function.name))
        .collect();
    for (function, counters) in theirs.functions_that_ran() {
        match heirs.inherit(function, counters) {
            Some((heir, counts)) => ran[starts[heir] as usize..]
                .iter_mut()
                .zip(counts)
                .for_each(|(ran, count)| *ran |= count),
            None => changed.extend(
                names
                    .contains(&(&function.file, &function.name))
                    .then(|| function.title()),
            ),
        }
    }
}
