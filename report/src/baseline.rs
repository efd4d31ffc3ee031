//! What a report gained and lost against an earlier one. Functions are matched by name and hash,
//! so neither the earlier sources nor git are needed.

use crate::model::{Changes, File, FileChange, Function, Report, name_without_modules};
use rayon::prelude::*;
use std::collections::{HashMap, VecDeque};

impl Changes {
    /// Compares `now` with `before`.
    pub fn between(before: &Report, now: &Report) -> Self {
        let earlier = earlier_selves(before, now);
        let present = now
            .files
            .par_iter()
            .zip(earlier)
            .filter_map(|(file, earlier)| {
                let totals = before
                    .file(&file.path)
                    .map(|file| file.totals)
                    .unwrap_or_default();
                let unchanged = FileChange {
                    path: file.path.clone(),
                    before: totals,
                    ..FileChange::default()
                };
                let change = classify(file, &earlier, unchanged.clone());
                (change != unchanged || totals != file.totals).then_some(change)
            });
        let mut files: Vec<_> = present.collect();
        let gone = before
            .listed_files()
            .filter(|file| now.file(&file.path).is_none());
        files.extend(gone.map(|file| FileChange {
            path: file.path.clone(),
            before: file.totals,
            ..FileChange::default()
        }));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self {
            before: before.totals,
            files,
        }
    }
}

/// For each function of each file of `now`, the same function in `before`.
fn earlier_selves<'a>(before: &'a Report, now: &'a Report) -> Vec<Vec<Option<&'a Function>>> {
    let mut in_place = HashMap::<_, VecDeque<_>>::new();
    for file in &before.files {
        for function in &file.functions {
            in_place
                .entry((&file.path, &function.name, function.hash))
                .or_default()
                .push_back(function);
        }
    }
    let mut stayed = |file: &'a File, function: &'a Function| {
        in_place
            .get_mut(&(&file.path, &function.name, function.hash))?
            .pop_front()
    };
    let of_file = |file: &'a File| {
        file.functions
            .iter()
            .map(|function| stayed(file, function))
            .collect()
    };
    let mut earlier: Vec<Vec<_>> = now.files.iter().map(of_file).collect();

    let moved_key = |function: &'a Function| (name_without_modules(&function.name), function.hash);
    let mut vanished = HashMap::<_, Vec<_>>::new();
    for function in in_place.into_values().flatten() {
        vanished
            .entry(moved_key(function))
            .or_default()
            .push(function);
    }
    let functions = now.files.iter().flat_map(|file| &file.functions);
    for (function, slot) in functions
        .zip(earlier.iter_mut().flatten())
        .filter(|(_, slot)| slot.is_none())
    {
        if let Some(&[only]) = vanished.get(&moved_key(function)).map(Vec::as_slice) {
            *slot = Some(only);
        }
    }
    earlier
}

fn classify(file: &File, earlier: &[Option<&Function>], mut change: FileChange) -> FileChange {
    let mut was_hit = HashMap::<u32, bool>::new();
    for (function, earlier) in file.functions.iter().zip(earlier) {
        let regions = earlier.iter().flat_map(|earlier| &earlier.regions);
        let hits: HashMap<_, _> = regions
            .map(|r| ((r.token, r.kind), r.counter.hit()))
            .collect();
        for region in &function.regions {
            let Some(hit) = hits.get(&(region.token, region.kind)) else {
                continue;
            };
            for line in region.span.start.line..=region.last_line {
                *was_hit.entry(line).or_default() |= hit;
            }
        }
    }
    for line in &file.lines {
        match (was_hit.get(&line.number), line.hit()) {
            (Some(false), true) => change.gained.push(line.number),
            (Some(true), false) => change.lost.push(line.number),
            (Some(_), _) => {}
            (None, true) => change.new_hit.push(line.number),
            (None, false) => change.new_missed.push(line.number),
        }
    }
    change
}
