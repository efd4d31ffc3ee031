//! Recognising a function, and each of its units, in another build or version.

use crate::{Function, Unit};
use std::collections::HashMap;

/// Equal for functions of one package that are the same code, if in different files.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity<'a> {
    name: &'a str,
    body: Body<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Body<'a> {
    /// The hash of a Rust function, wherever it is.
    Tokens([u8; 16]),
    /// Go has no such hash, so a function that moved cannot be told from one that changed.
    Units(&'a str, &'a [Unit]),
}

impl<'a> Identity<'a> {
    fn of(function: &'a Function) -> Self {
        let units = Body::Units(&function.file, &function.units);
        Self {
            name: &function.name,
            body: function
                .detail
                .as_ref()
                .map_or(units, |detail| Body::Tokens(detail.hash)),
        }
    }
}

/// The functions of a package, ready to take over the counts of other versions of it.
pub(crate) struct Heirs<'a>(HashMap<Identity<'a>, Vec<(usize, &'a Function)>>);

impl<'a> Heirs<'a> {
    pub fn of(functions: impl IntoIterator<Item = &'a Function>) -> Self {
        let mut heirs = HashMap::<_, Vec<_>>::new();
        for (index, function) in functions.into_iter().enumerate() {
            heirs
                .entry(Identity::of(function))
                .or_default()
                .push((index, function));
        }
        Self(heirs)
    }

    /// The index of the function that `old` has become, and the `counters` of `old` in its units.
    pub fn inherit(&self, old: &'a Function, counters: &[u64]) -> Option<(usize, Vec<u64>)> {
        let place = |function: &'a Function| {
            (
                &function.file,
                function.units.first().map(|unit| unit.span.start),
            )
        };
        let twins = self.0.get(&Identity::of(old))?;
        let in_file: Vec<_> = twins
            .iter()
            .filter(|(_, twin)| twin.file == old.file)
            .copied()
            .collect();
        let twins = if in_file.is_empty() { twins } else { &in_file };
        let unmoved = twins.iter().find(|(_, twin)| place(twin) == place(old));
        // Several builds list a function once each. True twins that moved cannot be told apart.
        let only = twins
            .first()
            .filter(|(_, first)| twins.iter().all(|(_, twin)| place(twin) == place(first)));
        let &(index, heir) = unmoved.or(only)?;
        Some((index, carry(counters, old, heir)))
    }
}

/// Something that a unit counts. Builds of a Rust function with other `cfg`s number their units
/// differently, but not its tokens.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Index(usize),
    Region(u32, crate::RegionKind),
    Branch(u32, crate::BranchKind, bool),
    /// A path through the decision whose first condition is at this token.
    Vector(u32, u64),
}

fn roles(function: &Function) -> Vec<(Role, usize)> {
    let Some(detail) = &function.detail else {
        return (0..function.units.len())
            .map(|unit| (Role::Index(unit), unit))
            .collect();
    };
    let mut roles = vec![(Role::Index(0), 0)];
    roles.extend(detail.regions.iter().map(|region| {
        (
            Role::Region(region.token, region.kind),
            region.unit as usize,
        )
    }));
    for branch in &detail.branches {
        let sides = [(true, branch.when_true), (false, branch.when_false)];
        roles
            .extend(sides.map(|(side, unit)| {
                (Role::Branch(branch.token, branch.kind, side), unit as usize)
            }));
    }
    for decision in &detail.decisions {
        let first = decision
            .conditions
            .first()
            .and_then(|condition| detail.branches.get(condition.branch as usize));
        if let (Some(first), Some(start), Some(paths)) =
            (first, decision.first_vector, decision.paths())
        {
            let units = (0..paths).zip(start as usize..function.units.len());
            roles.extend(units.map(|(path, unit)| (Role::Vector(first.token, path), unit)));
        }
    }
    roles.retain(|&(_, unit)| unit < function.units.len());
    roles
}

/// The `counters` of `from`, as those of the units of `to`, which has the same [`Identity`].
fn carry(counters: &[u64], from: &Function, to: &Function) -> Vec<u64> {
    if from == to {
        return counters.to_vec();
    }
    let known: HashMap<_, _> = roles(from)
        .into_iter()
        .map(|(role, unit)| (role, counters[unit]))
        .collect();
    let mut carried = vec![None; to.units.len()];
    for (role, unit) in roles(to) {
        carried[unit] = carried[unit].or(known.get(&role).copied());
    }
    carried.into_iter().map(Option::unwrap_or_default).collect()
}
