//! Whether a `macro_rules!` can safely be handed functions that have probes.
//!
//! The expansion answers this for other code. But the body of an exported macro is expanded in
//! crates that are not compiled yet, so the macro that it calls is judged by its text.

use super::source::Tokens;
use super::walker::Walker;

/// The kinds of fragment that can hold a function's body.
const CARRIERS: &[&str] = &["block", "item", "expr", "stmt", "tt"];

impl Walker<'_> {
    /// Whether the rule with these two opening brackets takes bodies whole, and emits each as code.
    pub fn keeps_functions(&self, matcher: usize, body: usize) -> bool {
        let source = self.source;
        let carriers: Vec<&str> = source
            .inside(matcher)
            .filter(|&at| source.word(at) == "$" && source.word(at + 2) == ":")
            .filter(|&at| CARRIERS.contains(&source.word(at + 3)))
            .map(|at| source.word(at + 1))
            .collect();
        let uses = |mut tokens: Tokens, name| tokens.any(|at| source.reads(at, &["$", name]));
        let may_inspect = |at: usize| {
            source.word(at + 1) == "!"
                && source.tokens[at].kind.is_any_identifier()
                && (carriers.iter()).any(|name| uses(source.inside(at + 2), name))
        };
        let may_change_items = |at: usize| {
            let attributes = self.attributes_among(at..at + 1);
            attributes.skip.is_some() || attributes.unknown_macro.is_some()
        };
        !self.takes_a_body_apart(source.inside(matcher))
            && carriers.iter().all(|name| uses(source.inside(body), name))
            && !(source.inside(body)).any(|at| may_inspect(at) || may_change_items(at))
    }

    /// Whether a matcher has braces after `fn` or a loose token, and does not take just any
    /// tokens in them.
    fn takes_a_body_apart(&self, matcher: Tokens) -> bool {
        let source = self.source;
        let mut may_be_body = false;
        source.trees(matcher).any(|tree| {
            let inside = source.inside(tree);
            may_be_body |= match source.word(tree) {
                "fn" | "tt" => true,
                "(" => {
                    source.word(tree - 1) == "$" && source.mentions(inside.clone(), &["fn", "tt"])
                }
                _ => false,
            };
            let takes_anything = inside.len() == 8
                && source.reads(inside.start, &["$", "(", "$"])
                && source.reads(inside.start + 4, &[":", "tt", ")"]);
            let is_body = may_be_body && source.word(tree) == "{";
            (is_body && !takes_anything) || self.takes_a_body_apart(inside)
        })
    }
}
