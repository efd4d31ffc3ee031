//! The pure rewriter: one file's text and `cfg`s in, its units and the edits that probe them out.
//!
//! Text is inserted by offset and never gains a line. Probes go only where a temporary scope
//! already exists: between statements, in a condition's leaf, in an arm or closure body, and around
//! the operand of `?`. No wrapper is safe around an arbitrary expression or a scrutinee.

mod attributes;
mod cfg;
mod conditions;
mod decision;
mod depth;
mod expressions;
mod fixups;
mod items;
mod known_macros;
mod macro_calls;
mod macro_rules;
mod markers;
mod plan;
mod receivers;
mod recorder;
mod source;
mod statements;
mod transcriber;
mod unknown_macros;
mod walker;

pub use cfg::Cfg;
pub use depth::{MAX_DEPTH, on_deep_stack};
pub use plan::{
    Candidate, Child, FilePlan, MacroDefinition, NUMBER_SUFFIX, PathMention, Reason, Role, Site,
    Slots,
};
pub use ra_ap_parser::Edition;

use covdata::{Skip, SkipKind};
use source::Source;
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use walker::Walker;

/// What is the same for every file of a crate.
pub struct Options<'a> {
    /// The crate's edition.
    pub edition: Edition,
    /// The options that are set.
    pub cfg: Cfg,
    /// Whether to record the condition vectors of decisions.
    pub mcdc: bool,
    /// Looks up an environment variable, as `env!` does.
    pub environment: &'a dyn Fn(&str) -> Option<String>,
}

/// How a file came to be part of the crate.
pub struct Placement {
    /// What it holds.
    pub role: Role,
    /// Why neither it nor its modules are measured, if they are not.
    pub skip: Option<Reason>,
    /// Whether its path makes it test code. That says nothing of its modules.
    pub is_test_path: bool,
}

/// Finds the code in `text` and plans its probes. Call it through [`on_deep_stack`].
///
/// `own_macros` holds the names that the crate has defined or imported as macros so far, which
/// are not taken for the standard library's. This file's are added to it.
pub fn analyze(
    text: &str,
    placement: &Placement,
    options: &Options,
    own_macros: &mut HashSet<String>,
) -> FilePlan {
    let source = Source::new(text, options.edition);
    let mut plan = FilePlan::default();
    fixups::add(&source, options, &mut plan);
    let all = 0..source.tokens.len();
    let is_test = placement.is_test_path
        || placement
            .skip
            .as_ref()
            .is_some_and(|skip| skip.kind == SkipKind::Test);
    let whole_file = |kind, reason: &str, lines| Skip {
        span: source.span(&(0..source.text.len())),
        kind,
        reason: reason.into(),
        function: None,
        lines,
    };
    if is_test {
        plan.skips
            .push(whole_file(SkipKind::Test, "test code", Vec::new()));
    }
    // Large tables, and most tests, need no parsing.
    let signs: &[&str] = if is_test {
        &["mod", "include"]
    } else {
        &["fn", "mod", "|", "!", "if", "match", "let"]
    };
    let walk =
        || Walker::new(&source, options, placement, &mut plan, own_macros).file(&placement.role);
    let failure = depth::excess(&source).or_else(|| {
        // A fault of ours or the parser's must not fail the user's build.
        let panicked = source.mentions(all, signs) && catch_unwind(AssertUnwindSafe(walk)).is_err();
        panicked.then(|| "the instrumenter panicked on this file".to_owned())
    });
    if let Some(reason) = failure {
        let mut lines: Vec<_> = source
            .tokens
            .iter()
            .map(|token| source.line(token.bytes.start))
            .collect();
        lines.dedup();
        plan.candidates.clear();
        plan.edits.retain(|edit| edit.owner.is_none());
        plan.skips
            .push(whole_file(SkipKind::NotMeasured, &reason, lines));
    }
    if is_test {
        plan.skips.truncate(1);
        plan.candidates
            .iter_mut()
            .for_each(|candidate| candidate.function.detail = None);
    }
    plan.calls = source.macro_calls().collect();
    plan.text = source.text;
    plan
}
