//! The numbers that stand for probes while a crate is expanded, and where they end up.

use super::expansion::Verdict;
use ra_ap_parser::{Edition, LexedStr, SyntaxKind};

/// Marks are these digits followed by six of their own.
const PREFIX: u64 = 7_260_313;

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
    let (lexed, prefix) = (LexedStr::new(edition, expanded), PREFIX.to_string());
    let tokens: Vec<_> = (0..lexed.len())
        .map(|token| (lexed.kind(token), lexed.text(token)))
        .filter(|(kind, _)| *kind != SyntaxKind::WHITESPACE)
        .collect();
    // For each open bracket: what holds in it, and what will in the next body that opens there.
    let (mut open, mut marks) = (vec![[Context::default(); 2]], Vec::new());
    for (at, &(kind, text)) in tokens.iter().enumerate() {
        let innermost = open.len() - 1;
        let [here, next] = &mut open[innermost];
        let word = |at: usize| tokens.get(at).map_or("", |token| token.1);
        match text {
            "macro_rules" if word(at + 1) == "!" => next.is_definition = true,
            "fn" if word(at + 1) != "(" => {
                let is_qualifier = |word: &&str| {
                    ["const", "unsafe", "extern"].contains(word) || word.starts_with('"')
                };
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
            _ if text.len() <= prefix.len() => {}
            _ => {
                let verdict = match kind {
                    SyntaxKind::INT_NUMBER if here.is_const_fn => Verdict::RunsInConstFn,
                    SyntaxKind::INT_NUMBER => Verdict::Runs,
                    _ => Verdict::Quoted,
                };
                let digits = text.split(&prefix).skip(1).filter_map(|rest| rest.get(..6));
                marks.extend(
                    digits
                        .filter_map(|digits| digits.parse().ok())
                        .map(|index| Mark {
                            index,
                            verdict,
                            is_in_definition: here.is_definition,
                        }),
                );
            }
        }
    }
    marks
}
