//! Credits the functions of other revisions to their equals in the reported one.
//!
//! Equal tokens are not enough, since `fn len(&self) -> usize { self.0.len() }` may stand in many
//! places. The name must be equal too, and a function has moved only if it is new where it now is.

use super::record::{Extras, Record};
use crate::model::{File, LeftOut, name_without_modules};
use covdata::Data;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A function in a version of a file that is not the reported one.
pub(super) struct Foreign<'a> {
    pub path: &'a str,
    pub record: Record<'a>,
}

/// A file's index, and a function's index in it.
type Slot = (usize, usize);

/// Adds what is unchanged to `files`, and returns the rest.
pub(super) fn fold(data: &Data, files: &mut [File], foreign: Vec<Foreign>) -> Vec<LeftOut> {
    if foreign.is_empty() {
        return Vec::new();
    }
    let stayed = find_in_place(files, &foreign);
    let unplaced = credit(files, foreign, stayed);
    let moved = find_moved(data, files, &unplaced);
    list(data, &credit(files, unplaced, moved))
}

/// Returns the functions that have no slot.
fn credit<'a>(
    files: &mut [File],
    foreign: Vec<Foreign<'a>>,
    slots: Vec<Option<Slot>>,
) -> Vec<Foreign<'a>> {
    let mut rest = Vec::new();
    for (foreign, slot) in foreign.into_iter().zip(slots) {
        match slot {
            Some((file, function)) => foreign
                .record
                .add_to(&mut files[file].functions[function], Extras::Drop),
            None => rest.push(foreign),
        }
    }
    rest
}

fn index<'a, K: Eq + std::hash::Hash>(
    files: &'a [File],
    key: impl Fn(&'a File, &'a crate::model::Function) -> K,
) -> HashMap<K, Vec<Slot>> {
    let mut index = HashMap::<_, Vec<_>>::new();
    for (file_index, file) in files.iter().enumerate() {
        for (function_index, function) in file.functions.iter().enumerate() {
            index
                .entry(key(file, function))
                .or_default()
                .push((file_index, function_index));
        }
    }
    index
}

/// Matches by file, name and hash. Twins are paired in order, if both sides have as many.
fn find_in_place(files: &[File], foreign: &[Foreign]) -> Vec<Option<Slot>> {
    let current = index(files, |file, function| {
        (&*file.path, &*function.name, function.hash)
    });
    let mut twins = HashMap::<_, BTreeSet<_>>::new();
    let keys = foreign.iter().map(|Foreign { path, record }| {
        let key = (*path, &*record.function.name, record.detail.hash);
        (key, record.package, record.detail.span)
    });
    for (key, package, span) in keys.clone() {
        twins.entry((key, package)).or_default().insert(span);
    }
    let slot = |(key, package, span)| {
        let (slots, twins) = (current.get(&key)?, &twins[&(key, package)]);
        (slots.len() == twins.len()).then(|| slots[twins.range(..span).count()])
    };
    keys.map(slot).collect()
}

/// Matches by name and hash, where just one such function is new since the record's release.
fn find_moved(data: &Data, files: &[File], foreign: &[Foreign]) -> Vec<Option<Slot>> {
    let current = index(files, |_, function| {
        (name_without_modules(&function.name), function.hash)
    });
    let slot = |Foreign { record, .. }: &Foreign| {
        let slots = current.get(&(
            name_without_modules(&record.function.name),
            record.detail.hash,
        ))?;
        let mut new = slots.iter().copied().filter(|&(file, function)| {
            let units = &files[file].functions[function].entry.units;
            is_new_since(
                data,
                record.package,
                units.iter().map(|unit| unit.package as usize),
            )
        });
        new.next().filter(|_| new.next().is_none())
    };
    foreign.iter().map(slot).collect()
}

/// Whether a function that `holders` have is known to be absent from the release of `package`.
fn is_new_since(
    data: &Data,
    package: usize,
    mut holders: impl Iterator<Item = usize> + Clone,
) -> bool {
    let old = &data.packages[package];
    let mut packages = holders.clone().map(|holder| &data.packages[holder]);
    if packages
        .clone()
        .any(|holder| holder.package.path == old.package.path)
    {
        return holders.all(|holder| holder != package);
    }
    // In another crate, only commits can tell what belonged to the same release.
    !old.commits.is_empty() && packages.all(|holder| holder.commits.is_disjoint(&old.commits))
}

fn list(data: &Data, foreign: &[Foreign]) -> Vec<LeftOut> {
    let mut functions = BTreeMap::<_, (BTreeSet<_>, bool)>::new();
    for Foreign { path, record } in foreign {
        let (commits, entered) = functions.entry((*path, &record.function.name)).or_default();
        commits.extend(data.packages[record.package].commits.iter().cloned());
        *entered |= record.entered();
    }
    let left_out = functions
        .into_iter()
        .map(|((path, name), (commits, entered))| LeftOut {
            path: path.into(),
            name: name.clone(),
            commits: commits.into_iter().collect(),
            entered,
        });
    left_out.collect()
}
