//! Decides which skips hold once all builds of a file have had their say.

use super::catalogue::Build;
use crate::model::{Position, Skip, SkipKind, Span};

const KINDS: [SkipKind; 5] = [
    SkipKind::Test,
    SkipKind::Excluded,
    SkipKind::NotMeasured,
    SkipKind::NotCompiled,
    SkipKind::OtherTarget,
];

/// The skips that every build has, alone or inside a larger one.
///
/// Where builds disagree on the reason, that of a build which compiled the code wins.
pub(super) fn unite(builds: &[Build]) -> Vec<Skip> {
    let mut lists: Vec<_> = builds.iter().map(|build| build.skips).collect();
    lists.sort();
    lists.dedup();
    if let [only] = lists[..] {
        return only.to_vec();
    }
    let coverings: Vec<_> = lists
        .iter()
        .map(|skips| KINDS.map(|kind| Covering::new(skips, kind)))
        .collect();
    let verdict = |skip: &Skip| {
        let mut strongest = skip;
        for kinds in &coverings {
            let other = kinds
                .iter()
                .find_map(|covering| covering.around(skip.span))?;
            if other.kind < strongest.kind && strongest.kind >= SkipKind::NotCompiled {
                strongest = other;
            }
        }
        Some(Skip {
            kind: strongest.kind,
            reason: strongest.reason.clone(),
            ..skip.clone()
        })
    };
    let mut skips: Vec<_> = lists
        .iter()
        .copied()
        .flatten()
        .filter_map(verdict)
        .collect();
    skips.sort();
    skips.dedup_by(|next, kept| {
        let same = (next.span, next.kind) == (kept.span, kept.kind);
        if same {
            kept.lines.append(&mut next.lines);
            kept.lines.sort_unstable();
            kept.lines.dedup();
        }
        same
    });
    skips
}

/// One build's skips of one kind: each start, with the skip that reaches furthest from there.
struct Covering<'a>(Vec<(Position, &'a Skip)>);

impl<'a> Covering<'a> {
    fn new(skips: &'a [Skip], kind: SkipKind) -> Self {
        let of_kind = skips.iter().filter(|skip| skip.kind == kind);
        let mut reaches: Vec<_> = of_kind.map(|skip| (skip.span.start, skip)).collect();
        reaches.sort_by_key(|&(start, _)| start);
        for index in 1..reaches.len() {
            if reaches[index - 1].1.span.end > reaches[index].1.span.end {
                reaches[index].1 = reaches[index - 1].1;
            }
        }
        Self(reaches)
    }

    fn around(&self, span: Span) -> Option<&'a Skip> {
        let before = self.0.partition_point(|&(start, _)| start <= span.start);
        let &(_, skip) = self.0[..before].last()?;
        (skip.span.end >= span.end).then_some(skip)
    }
}
