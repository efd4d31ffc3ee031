//! Adds one build's record of a function to the function in the model.

use super::go;
use crate::model::{Branch, Condition, Counter, Decision, Function, Region, UnitRef};
use covdata::{Data, FunctionDetail};
use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;

/// A function as one package holds it, with its counters.
pub(super) struct Record<'a> {
    pub package: usize,
    index: usize,
    pub function: &'a covdata::Function,
    pub detail: Cow<'a, FunctionDetail>,
    entry_unit: u32,
    counters: &'a [u64],
    linked: bool,
}

/// What becomes of the regions and branches that the function in the model lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extras {
    /// They are added: the record is of the same text, under other `cfg`s.
    Add,
    /// They are dropped: the record is of another revision, so their positions mean nothing.
    Drop,
}

impl<'a> Record<'a> {
    pub fn new(data: &'a Data, package: usize, index: usize) -> Self {
        let counted = &data.packages[package];
        let function = &counted.package.functions[index];
        let (detail, entry_unit) = match &function.detail {
            Some(detail) => (Cow::Borrowed(detail), 0),
            None => {
                let (detail, entry_unit) = go::detail(function);
                (Cow::Owned(detail), entry_unit)
            }
        };
        let (counters, linked) = (&counted.counters[index][..], counted.deployed);
        Self {
            package,
            index,
            function,
            detail,
            entry_unit,
            counters,
            linked,
        }
    }

    pub fn entered(&self) -> bool {
        self.count(self.entry_unit) > 0
    }

    /// The function, with nothing added to it yet.
    pub fn blank(&self) -> Function {
        Function {
            name: self.function.name.clone(),
            span: self.detail.span,
            hash: self.detail.hash,
            kind: self.detail.kind,
            entry: Counter::default(),
            linked: false,
            regions: Vec::with_capacity(self.detail.regions.len()),
            branches: Vec::with_capacity(self.detail.branches.len()),
            decisions: Vec::new(),
        }
    }

    /// Adds the counts to `function`, whose hash is the same.
    pub fn add_to(&self, function: &mut Function, extras: Extras) {
        function.linked |= self.linked;
        self.add(&mut function.entry, self.entry_unit);
        self.add_regions(&mut function.regions, extras);
        let branch_slots = self.add_branches(&mut function.branches, extras);
        self.add_decisions(&mut function.decisions, &branch_slots, extras);
    }

    fn count(&self, unit: u32) -> u64 {
        self.counters.get(unit as usize).copied().unwrap_or(0)
    }

    fn add(&self, counter: &mut Counter, unit: u32) {
        counter.count = counter.count.saturating_add(self.count(unit));
        let (package, function) = (self.package as u32, self.index as u32);
        // Most code has one or two builds, and there may be millions of counters.
        counter
            .units
            .reserve_exact((counter.units.len() < 2).into());
        counter.units.push(UnitRef {
            package,
            function,
            unit,
        });
    }

    fn add_regions(&self, regions: &mut Vec<Region>, extras: Extras) {
        let blank = |region: &covdata::Region| {
            let is_go = self.function.detail.is_none();
            let block = is_go.then(|| self.function.units[region.unit as usize]);
            Region {
                span: region.span,
                token: region.token,
                kind: region.kind,
                statements: block.map_or(1, |block| block.statements),
                last_line: block.map_or(region.span.start.line, |block| block.span.end.line),
                counter: Counter::default(),
            }
        };
        let incoming = self.detail.regions.iter().map(blank);
        let slots = align(
            regions,
            incoming,
            |region| (region.token, region.kind),
            extras,
        );
        for (region, slot) in self.detail.regions.iter().zip(slots) {
            if let Some(slot) = slot {
                self.add(&mut regions[slot].counter, region.unit);
            }
        }
    }

    /// Returns where each of the record's branches went.
    fn add_branches(&self, branches: &mut Vec<Branch>, extras: Extras) -> Vec<Option<usize>> {
        let incoming = self.detail.branches.iter().map(|branch| Branch {
            span: branch.span,
            token: branch.token,
            kind: branch.kind,
            when_true: Counter::default(),
            when_false: Counter::default(),
        });
        let slots = align(
            branches,
            incoming,
            |branch| (branch.token, branch.kind),
            extras,
        );
        for (branch, &slot) in self.detail.branches.iter().zip(&slots) {
            if let Some(slot) = slot {
                self.add(&mut branches[slot].when_true, branch.when_true);
                self.add(&mut branches[slot].when_false, branch.when_false);
            }
        }
        slots
    }

    fn add_decisions(
        &self,
        decisions: &mut Vec<Decision>,
        branches: &[Option<usize>],
        extras: Extras,
    ) {
        let translate = |decision: &covdata::Decision| {
            let conditions = decision.conditions.iter().map(|condition| {
                let branch = (*branches.get(condition.branch as usize)?)? as u32;
                Some(Condition {
                    branch,
                    ..*condition
                })
            });
            let conditions = conditions.collect::<Option<_>>()?;
            let blank = Decision {
                span: decision.span,
                conditions,
                vectors: None,
            };
            Some((blank, self.vectors(decision)))
        };
        let (incoming, vectors): (Vec<_>, Vec<_>) =
            self.detail.decisions.iter().filter_map(translate).unzip();
        let key =
            |decision: &Decision| Vec::from_iter(decision.conditions.iter().map(|c| c.branch));
        let slots = align(decisions, incoming.into_iter(), key, extras);
        for (slot, counts) in slots.into_iter().zip(vectors).filter_map(|(a, b)| a.zip(b)) {
            let sums = decisions[slot]
                .vectors
                .get_or_insert_with(|| vec![0; counts.len()]);
            for (sum, &count) in sums.iter_mut().zip(counts) {
                *sum = sum.saturating_add(count);
            }
        }
    }

    fn vectors(&self, decision: &covdata::Decision) -> Option<&'a [u64]> {
        let from_first = self.counters.get(decision.first_vector? as usize..)?;
        from_first.get(..decision.paths()?.try_into().ok()?)
    }
}

/// Finds for each of `incoming` the item of `united` with the same key.
fn align<T, K: Eq + Hash>(
    united: &mut Vec<T>,
    incoming: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
    extras: Extras,
) -> Vec<Option<usize>> {
    let known = united.len();
    // Builds nearly always agree item for item, so the index is made only when they do not.
    let mut index: Option<HashMap<K, usize>> = None;
    let slot = |(position, item): (usize, T)| {
        let wanted = key(&item);
        if position < known && key(&united[position]) == wanted {
            return Some(position);
        }
        let index = index.get_or_insert_with(|| united.iter().map(&key).zip(0..known).collect());
        index.get(&wanted).copied().or_else(|| {
            united.push((extras == Extras::Add).then_some(item)?);
            Some(united.len() - 1)
        })
    };
    incoming.enumerate().map(slot).collect()
}
