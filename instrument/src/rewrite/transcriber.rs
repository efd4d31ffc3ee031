//! The right-hand side of a `macro_rules!` rule, made into Rust of the same length so it parses.

use super::plan::Form;
use super::source::{Bytes, Source, Tokens};
use ra_ap_syntax::SyntaxKind;
use std::collections::HashMap;
use std::rc::Rc;

/// A `$name` in the body.
#[derive(Clone)]
struct Fragment {
    bytes: Bytes,
    /// As declared in the matcher, such as `expr`.
    kind: String,
}

/// A `$( ... ) separator operator`.
struct Repetition {
    outer: Bytes,
    inner: Bytes,
    has_separator: bool,
}

pub(super) struct Transcriber {
    /// The macro's name, if no other crate can use it.
    pub private_name: Option<Rc<str>>,
    /// The body with its delimiters.
    pub bytes: Bytes,
    fragments: Vec<Fragment>,
    /// In order of their starts.
    repetitions: Vec<Repetition>,
}

/// What to write in place of fragments that are not what their kind first suggests, by their start.
pub(super) type Repairs = HashMap<usize, &'static str>;

impl Transcriber {
    /// `matcher` and `body` are the indexes of the rule's two opening brackets.
    pub fn new(
        source: &Source,
        matcher: usize,
        body: usize,
        private_name: Option<Rc<str>>,
    ) -> Self {
        let declarations = source
            .inside(matcher)
            .filter(|&at| source.word(at) == "$" && source.word(at + 2) == ":");
        let kinds: HashMap<_, _> = declarations
            .map(|at| (source.word(at + 1), source.word(at + 3)))
            .collect();
        let (mut fragments, mut repetitions) = (Vec::new(), Vec::new());
        for dollar in source
            .inside(body)
            .filter(|&index| source.word(index) == "$")
        {
            if source.word(dollar + 1) != "(" {
                let kind = kinds
                    .get(source.word(dollar + 1))
                    .unwrap_or(&"ident")
                    .to_string();
                fragments.push(Fragment {
                    bytes: source.bytes_of(&(dollar..dollar + 2)),
                    kind,
                });
                continue;
            }
            let close = source.inside(dollar + 1).end;
            let is_operator = |index| ["*", "+", "?"].contains(&source.word(index));
            // In `$(a)+*` the first is the separator.
            let is_doubled = is_operator(close + 2)
                && source.tokens[close + 1].bytes.end == source.tokens[close + 2].bytes.start;
            let operator = (close + 1 + usize::from(is_doubled)..close + 5)
                .find(|&index| is_operator(index))
                .unwrap_or(close);
            repetitions.push(Repetition {
                outer: source.bytes_of(&(dollar..operator + 1)),
                inner: source.tokens[dollar + 1].bytes.end
                    ..source.bytes_of(&(close..close + 1)).start,
                has_separator: operator > close + 1,
            });
        }
        Self {
            private_name,
            bytes: source.bytes_of(&(body..source.inside(body).end + 1)),
            fragments,
            repetitions,
        }
    }

    /// The text of `bytes` with one round of each repetition, and a stand-in for each fragment.
    pub fn as_rust(&self, source: &Source, bytes: &Bytes, repairs: &Repairs) -> String {
        let mut text = source.text[bytes.clone()].to_owned();
        let mut overwrite = |part: Bytes, stand_in: &str| {
            if bytes.start <= part.start && part.start <= part.end && part.end <= bytes.end {
                let filler = if stand_in.ends_with('x') { "x" } else { " " };
                let (head, tail) = stand_in.split_at(stand_in.find('}').unwrap_or(stand_in.len()));
                let filled = [
                    head,
                    &filler.repeat(part.len().saturating_sub(stand_in.len())),
                    tail,
                ]
                .concat();
                text.replace_range(
                    part.start - bytes.start..part.end - bytes.start,
                    &filled[..part.len()],
                );
            }
        };
        for Repetition { outer, inner, .. } in &self.repetitions {
            overwrite(outer.start..inner.start, "");
            overwrite(inner.end..outer.end, "");
        }
        for fragment in &self.fragments {
            let usual = match fragment.kind.as_str() {
                "vis" | "item" => "",
                "block" => "{}",
                "lifetime" => "'x",
                _ => "x",
            };
            overwrite(
                fragment.bytes.clone(),
                repairs.get(&fragment.bytes.start).unwrap_or(&usual),
            );
        }
        text
    }

    /// What else the fragments nearest to a syntax error could be, with where each starts.
    pub fn repairs_near(&self, error: usize) -> impl Iterator<Item = (usize, &'static str)> {
        let after = self
            .fragments
            .partition_point(|fragment| fragment.bytes.start < error);
        let nearest = &self.fragments[after.saturating_sub(2)..self.fragments.len().min(after + 1)];
        nearest.iter().rev().flat_map(|fragment| {
            // One that is always there may be a keyword; without it a struct could pass for a block.
            let innermost = self
                .repetition_at(fragment.bytes.start)
                .map(|index| &self.repetitions[index]);
            let may_be_absent =
                innermost.is_some_and(|it| it.inner.len() <= fragment.bytes.len() + 2);
            let is_token = fragment.kind == "tt";
            let options = [
                ("", may_be_absent),
                ("+", is_token),
                ("{}", is_token && !may_be_absent),
                // Unlike a name, it does not take a following `<` for the start of its arguments.
                ("()", fragment.kind == "ty"),
            ];
            options
                .into_iter()
                .filter(|(_, fits)| *fits)
                .map(|(text, _)| (fragment.bytes.start, text))
        })
    }

    /// Whether `bytes` begin or end in a fragment.
    pub fn has_fragment_at_edge(&self, bytes: &Bytes) -> bool {
        let fragments = self.fragments_in(bytes);
        fragments
            .first()
            .is_some_and(|first| first.kind == "tt" && first.bytes.start == bytes.start)
            || fragments
                .last()
                .is_some_and(|last| last.bytes.end == bytes.end)
    }

    fn fragments_in(&self, bytes: &Bytes) -> &[Fragment] {
        let index = |offset| {
            self.fragments
                .partition_point(|fragment| fragment.bytes.start < offset)
        };
        &self.fragments[index(bytes.start)..index(bytes.end)]
    }

    /// Whether a fragment that could be any token starts at `offset`.
    pub fn is_unknown_token(&self, offset: usize) -> bool {
        self.fragments_in(&(offset..offset + 1))
            .iter()
            .any(|fragment| fragment.kind == "tt")
    }

    fn repetition_at(&self, offset: usize) -> Option<usize> {
        self.repetitions
            .iter()
            .rposition(|repetition| repetition.inner.contains(&offset))
    }

    /// Whether the text at all these places is transcribed equally often.
    pub fn repeat_together(&self, offsets: &[usize]) -> bool {
        offsets
            .windows(2)
            .all(|pair| self.repetition_at(pair[0]) == self.repetition_at(pair[1]))
    }

    /// Whether what is transcribed just before or after `bytes` may be part of the same expression.
    pub fn may_extend(&self, source: &Source, bytes: &Bytes) -> bool {
        let previous = source.before(bytes.start);
        let is_prefix = |repetition: &Repetition| {
            let text = source.text[repetition.inner.clone()].trim_end();
            repetition.outer.end == previous && !text.ends_with([';', ',', '}'])
        };
        let next = source.token_at(bytes.end);
        let is_separator =
            source.word(next + 1) == "(" && [",", ";"].contains(&source.word(next + 2));
        self.repetitions.iter().any(is_prefix) || source.word(next) == "$" && !is_separator
    }

    /// Whether a leaf of the condition that follows the keyword at `keyword` may expand to more than one.
    pub fn is_opaque(&self, source: &Source, keyword: usize, leaf: &Bytes) -> bool {
        self.may_extend(source, leaf)
            || self
                .fragments_in(leaf)
                .iter()
                .any(|fragment| fragment.kind == "tt" || fragment.bytes == *leaf)
            || !self.repeat_together(&[keyword, leaf.start, leaf.end - 1])
    }

    /// Where a probe can go that runs each time the statement does, if anywhere.
    pub fn statement_start(&self, source: &Source, statement: &Bytes) -> Option<usize> {
        let is_terminated = source.text[statement.clone()].ends_with([';', '}']);
        let holds_it = |repetition: &Repetition| {
            is_terminated
                && !repetition.has_separator
                && repetition.inner.start <= statement.start
                && statement.end <= repetition.inner.end
        };
        let home = self.repetitions.iter().rposition(holds_it);
        // Back over fragments that were blanked and over `$(`, to where the statement may begin.
        let mut start = statement.start;
        loop {
            let previous = source.tokens[..source.token_at(start)].last()?.bytes.end;
            let fragment = self
                .fragments
                .iter()
                .find(|fragment| fragment.bytes.end == previous);
            let opens = self
                .repetitions
                .iter()
                .enumerate()
                .find(|(_, it)| it.inner.start == previous);
            let closes = self.repetitions.iter().find(|it| it.outer.end == previous);
            let is_prefix = |it: &&Repetition| {
                !source.text[it.inner.clone()]
                    .trim_end()
                    .ends_with([';', '}'])
            };
            start = match (
                fragment.filter(|it| !["item", "stmt", "block"].contains(&&*it.kind)),
                opens,
                closes.filter(is_prefix),
            ) {
                (Some(fragment), ..) => fragment.bytes.start,
                (_, Some((index, opened)), _) if Some(index) != home => opened.outer.start,
                (.., Some(closed)) => closed.outer.start,
                _ => break,
            };
        }
        // After a block, unknown tokens could be its `else`.
        let previous = source.word(source.token_at(start).checked_sub(1)?);
        let could_continue =
            self.is_unknown_token(statement.start) && !["{", ";"].contains(&previous);
        let enclosing = self.repetition_at(start);
        let is_in_place = enclosing == home
            || enclosing.is_some_and(|index| self.opens_a_block(source, index, start));
        (is_in_place && !could_continue).then_some(start)
    }

    /// Whether `offset` is within braces that are within the repetition.
    fn opens_a_block(&self, source: &Source, repetition: usize, offset: usize) -> bool {
        let tokens: Tokens = source.tokens_in(&self.repetitions[repetition].inner);
        let token = source.token_at(offset);
        source.trees(tokens).any(|tree| {
            tree < token
                && token <= source.tokens[tree].last
                && source.word(tree.wrapping_sub(1)) != "$"
        })
    }

    /// How probes are spelled in the body's top level.
    pub fn form(&self) -> Form {
        if self.private_name.is_some() {
            Form::Anywhere
        } else {
            Form::Exported
        }
    }

    /// How probes are spelled in the function whose `fn` is at `keyword`.
    pub fn form_of_function(&self, source: &Source, keyword: Option<usize>) -> Form {
        let earlier = source.tokens[..source.token_at(keyword.unwrap_or(0))]
            .iter()
            .rev();
        let is_boundary = |kind| {
            matches!(
                kind,
                SyntaxKind::L_CURLY
                    | SyntaxKind::R_CURLY
                    | SyntaxKind::R_BRACK
                    | SyntaxKind::SEMICOLON
            )
        };
        let mut qualifiers = earlier.take_while(|token| !is_boundary(token.kind));
        let may_be_const = qualifiers.any(|token| {
            self.fragments_in(&token.bytes)
                .iter()
                .any(|fragment| fragment.kind != "vis")
        });
        if may_be_const || self.private_name.is_none() {
            self.form()
        } else {
            Form::Fast
        }
    }
}
