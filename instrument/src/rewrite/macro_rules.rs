//! The bodies of `macro_rules!` definitions. Their counts are summed over all expansions.

use super::plan::{MacroDefinition, Reason};
use super::source::Bytes;
use super::transcriber::{Repairs, Transcriber};
use super::walker::{Parsed, Walker};
use covdata::{FunctionKind, SkipKind};
use ra_ap_syntax::{AstNode, SyntaxKind, ast};
use std::rc::Rc;

/// The most parses spent on finding what a body's fragments stand for.
const MAX_ATTEMPTS: usize = 120;

/// What the caller of a parse can use.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Only a tree without errors, so the first that cannot be repaired ends the search.
    Whole,
    AnyPart,
}

impl Walker<'_> {
    pub fn macro_rules(&mut self, definition: &ast::MacroRules, name: &str, is_exported: bool) {
        let Some(rules) = definition.token_tree() else {
            return;
        };
        let is_nested = self.scope.transcriber.is_some();
        let words = "it is in a macro that another macro defines";
        self.skip_as(is_nested.then(|| Reason::new(SkipKind::NotMeasured, words)));
        let rules = self
            .source
            .inside(self.source.token_at(self.outer_bytes(rules.syntax()).start));
        self.note_shadowing(name);
        // A macro around the definition may export it.
        let private_name =
            (!is_exported && !is_nested && self.scope.site.is_none()).then(|| Rc::from(name));
        if !is_nested {
            self.note_macro_uses(private_name.clone(), rules.clone());
        }
        self.scope.path = format!("{}{name}!::", self.scope.path).into();
        let (mut keeps_functions, mut takes_code_whole) = (!is_nested, !is_nested);
        for rule in self.source.split(rules.clone(), ";") {
            if let [matcher, _, _, body] = self.source.trees(rule).collect::<Vec<_>>()[..] {
                keeps_functions &= self.keeps_functions(matcher, body);
                takes_code_whole &= !self
                    .source
                    .mentions(self.source.inside(matcher), &["tt", "stmt", "{"]);
                let transcriber =
                    Transcriber::new(self.source, matcher, body, private_name.clone());
                self.scoped(|walker| walker.rule_body(transcriber.into()));
            }
        }
        self.plan.macros.push(MacroDefinition {
            name: name.into(),
            digest: self.digest(name, rules),
            is_compiled: self.is_compiled(),
            keeps_functions,
            takes_code_whole,
        });
    }

    fn rule_body(&mut self, transcriber: Rc<Transcriber>) {
        let bytes = transcriber.bytes.clone();
        (self.scope.form, self.scope.transcriber) = (transcriber.form(), Some(transcriber));
        let parsed = self.parse_tree(&bytes, ['{', '}'], Wanted::AnyPart);
        let Some(list) = parsed
            .root
            .first_child()
            .filter(|list| list.kind() == SyntaxKind::STMT_LIST)
        else {
            return;
        };
        self.within(&parsed, |walker, _| {
            if parsed.errors.is_empty() {
                return walker.candidate("{rule}", FunctionKind::Fragment, &bytes, |walker| {
                    walker.loose_statements(&list)
                });
            }
            // It may be a type, a pattern or fields. Any functions in it stand on their own.
            for node in list.children() {
                if ast::Item::can_cast(node.kind()) {
                    walker.item(&node);
                } else if node
                    .descendants()
                    .any(|inner| inner.kind() == SyntaxKind::LET_STMT)
                {
                    walker.scoped(|walker| {
                        walker.skip_as(Some(Reason::new(
                            SkipKind::NotMeasured,
                            "a macro body that is not plain Rust",
                        )));
                        walker.candidate(
                            "{rule}",
                            FunctionKind::Fragment,
                            &walker.bytes(&node),
                            |walker| walker.expression(&node),
                        );
                    });
                }
            }
        });
    }

    /// Parses the token tree in `bytes` as if it had these delimiters.
    pub fn parse_tree(&self, bytes: &Bytes, [open, close]: [char; 2], wanted: Wanted) -> Parsed {
        let inner = bytes.start + 1..bytes.end.max(bytes.start + 2) - 1;
        self.parse_with(&inner, wanted, &|text| {
            self.parse_expression(&format!("{open}{text}{close}"), bytes.start)
        })
    }

    /// Parses `bytes` with `parse`. In a macro's body, a fragment next to a syntax error is tried
    /// as other things until the error goes.
    pub fn parse_with(
        &self,
        bytes: &Bytes,
        wanted: Wanted,
        parse: &dyn Fn(&str) -> Parsed,
    ) -> Parsed {
        let parse = |text: &str| parse(&self.source.with_plain_names(text, bytes));
        let Some(transcriber) = &self.scope.transcriber else {
            return parse(&self.source.text[bytes.clone()]);
        };
        let mut repairs = Repairs::new();
        let mut best = parse(&transcriber.as_rust(self.source, bytes, &repairs));
        let (mut attempts, mut given_up) = (0, 0);
        while let Some(&error) = best
            .errors
            .iter()
            .find(|&&error| error >= given_up)
            .filter(|_| attempts < MAX_ATTEMPTS)
        {
            let changes = transcriber.repairs_near(error);
            let repaired = changes.map(|(suspect, text)| {
                attempts += 1;
                let mut changed = repairs.clone();
                changed.insert(suspect, text);
                (
                    parse(&transcriber.as_rust(self.source, bytes, &changed)),
                    changed,
                )
            });
            match repaired
                .filter(|(parsed, _)| parsed.errors.len() < best.errors.len())
                .min_by_key(|(parsed, _)| parsed.errors.len())
            {
                Some(better) => (best, repairs) = better,
                None if wanted == Wanted::Whole => break,
                None => given_up = error + 1,
            }
        }
        best
    }

    /// Whether a block's braces are in the text, rather than a macro's argument, and surely a block's.
    pub fn is_written_out(&self, block: &ast::BlockExpr) -> bool {
        if self.scope.transcriber.is_none() {
            return true;
        }
        // After `$($header)*`, braces that seem to stand alone may be those of an item.
        let stands_alone = block
            .syntax()
            .parent()
            .is_some_and(|it| matches!(it.kind(), SyntaxKind::EXPR_STMT | SyntaxKind::STMT_LIST));
        let first = self.source.token_at(
            block
                .stmt_list()
                .map_or(0, |list| self.outer_bytes(list.syntax()).start),
        );
        self.source.word(first) != "$"
            && !(stands_alone && ["*", "+", "?"].contains(&self.source.word(first.wrapping_sub(1))))
    }

    /// Whether the expression in `bytes` may be only a part of one, once its macro is expanded.
    pub fn may_extend(&self, bytes: &Bytes) -> bool {
        let body = self.scope.transcriber.as_ref();
        body.is_some_and(|body| body.may_extend(self.source, bytes))
    }

    /// Whether text added at all these places would be expanded equally often.
    pub fn repeat_together(&self, offsets: &[usize]) -> bool {
        self.scope
            .transcriber
            .as_ref()
            .is_none_or(|transcriber| transcriber.repeat_together(offsets))
    }
}
