//! The changed lines of a file that the data describes.

use super::Allowances;
use super::outline::{Content, Outline};
use crate::model::{File, Holders, Language, PatchLine, PatchState, Skip, SkipKind, SourceText};
use std::cell::LazyCell;
use std::collections::BTreeMap;

pub(super) fn lines(
    file: &File,
    text: &SourceText,
    changed: impl Iterator<Item = u32>,
    allowances: &Allowances,
) -> Vec<PatchLine> {
    let outline = LazyCell::new(|| Outline::of(file.language, text.as_str()));
    let mut regions = Holders::new(file.regions(), |region| region.span);
    let mut skips = Holders::new(file.skips.iter().collect(), |skip| skip.span);
    let ran = |hit| {
        if hit {
            PatchState::Hit
        } else {
            PatchState::Missed
        }
    };
    let mut verdict = |number: u32| {
        let coverable = file.line(number);
        // Every line of a Go block is coverable, comments too.
        if (coverable.is_none() || file.language == Language::Go)
            && outline.at(number) == Content::Nothing
        {
            return None;
        }
        if let Some(line) = coverable {
            return Some((number, ran(line.hit())));
        }
        let region = regions.at(number);
        let inner_skip = skips
            .at(number)
            .filter(|skip| region.is_none_or(|r| r.span.start <= skip.span.start));
        match inner_skip {
            Some(skip) => {
                statement_in(skip, number, &outline).zip(skipped_state(skip, file, allowances))
            }
            None => region.map(|region| (region.span.start.line, ran(region.counter.hit()))),
        }
    };
    let mut states = BTreeMap::new();
    for (number, state) in changed.filter_map(&mut verdict) {
        // Of several changed things that begin on a line, one that counts against the patch decides.
        if state.covered() == Some(false) || !states.contains_key(&number) {
            states.insert(number, state);
        }
    }
    states
        .into_iter()
        .map(|(number, state)| PatchLine { number, state })
        .collect()
}

/// The first line of the skipped statement on line `number`.
fn statement_in(skip: &Skip, number: u32, outline: &Outline) -> Option<u32> {
    let begun = skip.lines.partition_point(|&line| line <= number);
    let latest = *skip.lines[..begun].last()?;
    (latest == number || outline.at(number) == Content::Body).then_some(latest)
}

fn skipped_state(skip: &Skip, file: &File, allowances: &Allowances) -> Option<PatchState> {
    match skip.kind {
        SkipKind::Test | SkipKind::Excluded => None,
        SkipKind::NotCompiled => Some(allowances.uncompiled(&file.recorded_path, &skip.reason)),
        kind => Some(PatchState::NotCounted(format!(
            "{}: {}",
            crate::words::skip_kind(kind),
            skip.reason
        ))),
    }
}
