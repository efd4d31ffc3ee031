//! Code that production runs and no test covers.

use super::counterpart;
use crate::model::{Function, LineRange, Region, RegionKind, Report, line_ranges};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

/// A function in which production ran regions that no test did.
#[derive(Clone, Debug)]
pub struct Untested<'a> {
    /// As [`crate::model::File::path`].
    pub path: &'a str,
    /// As production ran it.
    pub function: &'a Function,
    /// The lines on which those regions begin.
    pub lines: Vec<LineRange>,
    /// How many those are.
    pub size: usize,
    /// How far the tests came, in words.
    pub reason: &'static str,
}

/// Names a region in any build of its function, wherever that has moved.
fn key(region: &Region) -> (u32, RegionKind) {
    (region.token, region.kind)
}

pub(super) fn find<'a>(production: &'a Report, tests: &Report) -> Vec<Untested<'a>> {
    let reported = tests
        .files
        .iter()
        .flat_map(|file| file.functions.iter().map(|f| (&file.path, &f.name)));
    let left_out = tests
        .left_out
        .iter()
        .map(|other| (&other.path, &other.name));
    let known: HashSet<_> = reported.chain(left_out).collect();
    let mut found = Vec::new();
    for file in &production.files {
        for function in &file.functions {
            let tested = counterpart(tests.file(&file.path), function);
            let regions = tested.iter().flat_map(|tested| &tested.regions);
            let covered: HashSet<_> = regions
                .filter(|region| region.counter.hit())
                .map(key)
                .collect();
            let lines: BTreeSet<u32> = (function.regions.iter())
                .filter(|region| region.counter.hit() && !covered.contains(&key(region)))
                .flat_map(|region| region.span.start.line..=region.last_line)
                .collect();
            if lines.is_empty() {
                continue;
            }
            let reason = match tested {
                Some(tested) if tested.entry.hit() => "tests call it, but miss these lines",
                Some(_) => "no test calls it",
                None if known.contains(&(&file.path, &function.name)) => {
                    "the tests measured another version of it"
                }
                None => "the tests were built without it",
            };
            let size = lines.len();
            found.push(Untested {
                path: &file.path,
                function,
                lines: line_ranges(lines),
                size,
                reason,
            });
        }
    }
    found.sort_by_key(|untested| Reverse(untested.size));
    found
}
