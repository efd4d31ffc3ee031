//! Applies the config's exclusions to a united file, orders it and counts it.

use crate::Scope;
use crate::model::{BranchKind, File, Function, Mode, RegionKind, Skip, SkipKind};
use std::cmp::Reverse;

pub(super) fn finish(file: &mut File, mode: Mode, scope: &Scope) {
    for function in &mut file.functions {
        if scope.exclude_unreachable {
            exclude_unreachable(function, &mut file.skips);
        }
        order_branches(function, scope);
        function
            .regions
            .sort_by_key(|region| (region.span.start, Reverse(region.span.end)));
        function
            .decisions
            .sort_by_key(|decision| decision.span.start);
        if mode == Mode::Set {
            clamp(function);
        }
    }
    file.functions
        .retain(|function| !function.regions.is_empty());
    file.functions.sort_by_key(|function| function.span);
    file.skips.sort();
    file.count();
}

fn exclude_unreachable(function: &mut Function, skips: &mut Vec<Skip>) {
    let excluded = function
        .regions
        .extract_if(.., |region| region.kind == RegionKind::Unreachable);
    skips.extend(excluded.map(|region| Skip {
        span: region.span,
        kind: SkipKind::Excluded,
        reason: "`exclude-unreachable` in the config".into(),
        function: None,
        lines: vec![region.span.start.line],
    }));
}

/// Sorts and filters the branches, and keeps the decisions pointing at theirs.
fn order_branches(function: &mut Function, scope: &Scope) {
    let mut new_index = vec![None; function.branches.len()];
    let mut numbered: Vec<_> = function.branches.drain(..).enumerate().collect();
    numbered.retain(|(_, branch)| !(scope.exclude_try && branch.kind == BranchKind::Try));
    numbered.sort_by_key(|(_, branch)| branch.span.start);
    for (old_index, branch) in numbered {
        new_index[old_index] = Some(function.branches.len() as u32);
        function.branches.push(branch);
    }
    function.decisions.retain_mut(|decision| {
        decision.conditions.iter_mut().all(|condition| {
            new_index[condition.branch as usize]
                .map(|new| condition.branch = new)
                .is_some()
        })
    });
}

/// A sum of flags would pass for a count.
fn clamp(function: &mut Function) {
    let regions = function
        .regions
        .iter_mut()
        .map(|region| &mut region.counter);
    let outcomes = function
        .branches
        .iter_mut()
        .flat_map(|b| [&mut b.when_true, &mut b.when_false]);
    let counters = regions.chain(outcomes).chain([&mut function.entry]);
    let vectors = function
        .decisions
        .iter_mut()
        .flat_map(|d| d.vectors.iter_mut().flatten());
    for count in counters.map(|counter| &mut counter.count).chain(vectors) {
        *count = (*count).min(1);
    }
}
