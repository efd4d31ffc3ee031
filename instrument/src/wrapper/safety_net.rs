//! Keeps a fault in the instrumenter from failing the user's build, by leaving code out.

use super::diagnostics::Message;
use super::plain_macros::PlainMacros;
use super::sources::{CandidateId, Sources};
use crate::rewrite::Reason;
use covdata::SkipKind;
use std::collections::BTreeSet;
use std::path::Path;

/// After this many failures whole files are left out, and after twice as many the whole crate.
const PATIENCE: usize = 4;

/// Leaves out the functions that `errors` point at, else their files, else everything. Returns
/// the names of what it left out: none if nothing was left to blame.
pub(super) fn leave_out_culprits(
    sources: &mut Sources,
    errors: &[Message],
    base: &Path,
    failures: usize,
) -> Vec<String> {
    let suspects = |whole_files: bool| -> BTreeSet<CandidateId> {
        let at = |(path, line): (&std::path::PathBuf, u32)| {
            let file = sources.find(&base.join(path))?;
            let holds_line =
                |span: covdata::Span| (span.start.line..=span.end.line).contains(&line);
            let found = sources.probed().filter(|(id, candidate)| {
                id.0 == file
                    && (whole_files
                        || candidate
                            .function
                            .detail
                            .as_ref()
                            .is_some_and(|it| holds_line(it.span)))
            });
            Some(found.map(|(id, _)| id).collect::<Vec<_>>()).filter(|found| !found.is_empty())
        };
        errors
            .iter()
            .filter_map(|error| error.places().into_iter().find_map(at))
            .flatten()
            .collect()
    };
    let attempts = [(PATIENCE, false), (2 * PATIENCE, true)]
        .into_iter()
        .filter(|(limit, _)| failures <= *limit);
    let culprits = attempts
        .map(|(_, whole_files)| suspects(whole_files))
        .find(|found| !found.is_empty());
    let culprits = culprits.unwrap_or_else(|| sources.probed().map(|(id, _)| id).collect());
    leave_out(sources, culprits)
}

/// Leaves out the code that broke other crates, and returns its names.
pub(super) fn leave_out_macros(sources: &mut Sources, plain: &PlainMacros) -> Vec<String> {
    let listed = sources
        .probed()
        .filter(|(_, it)| it.is_exported() && plain.contains(&it.function));
    let culprits = listed.map(|(id, _)| id).collect();
    leave_out(sources, culprits)
}

fn leave_out(sources: &mut Sources, culprits: BTreeSet<CandidateId>) -> Vec<String> {
    let mut names = Vec::new();
    for id in culprits {
        sources.leave_out(
            id,
            Reason::new(SkipKind::NotMeasured, "it does not compile with probes"),
        );
        let file = &sources.files[id.0];
        names.push(format!(
            "{}: {}",
            file.name.as_deref().unwrap_or_default(),
            file.plan.candidates[id.1].function.name
        ));
    }
    names
}

/// What to tell the user.
pub(super) fn explanation(names: &[String]) -> String {
    let listed: String = names
        .iter()
        .take(10)
        .map(|name| format!("\n  {name}"))
        .collect();
    format!(
        "code is not measured because it does not compile with probes ({} in all):{listed}\n\
         This is a fault in cargo-cover; --strict shows the compiler's errors.",
        names.len()
    )
}
