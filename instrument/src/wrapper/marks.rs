//! The numbers that stand for probes while a crate is expanded, and where they end up.

use super::expansion::Verdict;
use crate::rewrite::NUMBER_SUFFIX;
use ra_ap_parser::{Edition, LexedStr, SyntaxKind};
use std::hash::{DefaultHasher, Hash, Hasher};

/// Marks are these digits followed by six of their own.
const PREFIX: u64 = 7_260_313;

/// The words that splices add or replace, besides names that start with `__cover`.
const SPLICED_WORDS: &[&str] = &[
    "crate", "hit", "tried", "Tried", "use", "as", "_", "let", "mut", "if", "else", "while",
    "loop", "break", "match", "true", "false",
];

/// The mark of the question, or the file, at `index`.
pub(super) fn number(index: usize) -> u64 {
    PREFIX * 1_000_000 + index as u64
}

/// Whether a mark that was written in a comment has become part of a string.
pub(super) fn is_in_literal(index: usize, expanded: &str, edition: Edition) -> bool {
    let (lexed, mark) = (LexedStr::new(edition, expanded), number(index).to_string());
    (0..lexed.len())
        .any(|token| lexed.kind(token).is_literal() && lexed.text(token).contains(&mark))
}

/// One appearance of a mark in the expanded crate.
pub(super) struct Mark {
    pub index: usize,
    pub verdict: Verdict,
    /// Whether it is in the text of a `macro_rules!`, which the expanded crate still has.
    pub is_in_definition: bool,
}

/// What holds between a pair of brackets.
#[derive(Clone, Copy, Default)]
struct Context {
    is_definition: bool,
    is_const_fn: bool,
}

pub(super) fn find(expanded: &str, edition: Edition) -> Vec<Mark> {
    let (prefix, mut marks) = (PREFIX.to_string(), Vec::new());
    each_word(expanded, edition, |kind, text, context| {
        let verdict = match kind {
            SyntaxKind::INT_NUMBER if context.is_const_fn => Verdict::RunsInConstFn,
            SyntaxKind::INT_NUMBER => Verdict::Runs,
            _ if text.len() > prefix.len() => Verdict::Quoted,
            _ => return,
        };
        let digits = text.split(&prefix).skip(1).filter_map(|rest| rest.get(..6));
        marks.extend(
            digits
                .filter_map(|digits| digits.parse().ok())
                .map(|index| Mark {
                    index,
                    verdict,
                    is_in_definition: context.is_definition,
                }),
        );
    });
    marks
}

/// Is equal for expansions that differ only by probes.
///
/// It ignores order, which some proc macros take from a hash map.
pub(super) fn digest_without_probes(expanded: &str, edition: Edition) -> u64 {
    let (prefix, mut digest) = (PREFIX.to_string(), 0u64);
    each_word(expanded, edition, |kind, text, context| {
        let is_ours = match kind {
            SyntaxKind::INT_NUMBER => text.starts_with(&prefix) || text.ends_with(NUMBER_SUFFIX),
            _ => text.starts_with("__cover") || SPLICED_WORDS.contains(&text),
        };
        if !is_ours && !context.is_definition && kind != SyntaxKind::COMMENT {
            let mut hasher = DefaultHasher::new();
            text.hash(&mut hasher);
            digest = digest.wrapping_add(hasher.finish());
        }
    });
    digest
}

/// Visits each token but white space and punctuation.
fn each_word(expanded: &str, edition: Edition, mut visit: impl FnMut(SyntaxKind, &str, Context)) {
    let lexed = LexedStr::new(edition, expanded);
    let tokens: Vec<_> = (0..lexed.len())
        .map(|token| (lexed.kind(token), lexed.text(token)))
        .filter(|(kind, _)| *kind != SyntaxKind::WHITESPACE)
        .collect();
    let word = |at: usize| tokens.get(at).map_or("", |token| token.1);
    let is_qualifier =
        |word: &&str| ["const", "unsafe", "extern"].contains(word) || word.starts_with('"');
    // For each open bracket: what holds in it, and what will in the next body that opens there.
    let mut open = vec![[Context::default(); 2]];
    for (at, &(kind, text)) in tokens.iter().enumerate() {
        let innermost = open.len() - 1;
        let [here, next] = &mut open[innermost];
        if !kind.is_punct() {
            visit(kind, text, *here);
        }
        match text {
            "macro_rules" if word(at + 1) == "!" => next.is_definition = true,
            "fn" if word(at + 1) != "(" => {
                let mut qualifiers = (0..at).rev().map(word).take_while(is_qualifier);
                next.is_const_fn = qualifiers.any(|word| word == "const");
            }
            ";" => *next = *here,
            "{" => {
                let body = std::mem::replace(next, *here);
                open.push([body; 2]);
            }
            "(" | "[" => {
                let inner = Context {
                    is_definition: next.is_definition,
                    ..*here
                };
                open.push([inner; 2]);
            }
            ")" | "]" | "}" if innermost > 0 => _ = open.pop(),
            _ => {}
        }
    }
}
