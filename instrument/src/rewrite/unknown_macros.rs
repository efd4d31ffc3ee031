//! The arguments of macros that we do not know, which may only look like code.

use super::plan::Form;
use super::source::{Bytes, Tokens};
use super::walker::Walker;
use covdata::FunctionKind;
use ra_ap_syntax::{AstNode, SyntaxKind, ast};

impl Walker<'_> {
    /// Plans probes for whatever looks like code. The caller checks them against the expansion.
    pub fn unknown_macro(&mut self, name: &str, bytes: &Bytes, open: usize, is_item: bool) {
        let declares = self.source.inside(open).any(|index| {
            let next = self.source.tokens.get(index + 1).map(|token| token.kind);
            ["fn", "mod", "macro_rules"].contains(&self.source.word(index))
                && next != Some(SyntaxKind::L_PAREN)
        });
        self.enter_site(name.to_owned(), bytes, declares);
        let walk = |walker: &mut Self| {
            if !declares && walker.try_arguments(open) {
                return;
            }
            match walker.parse_block(open) {
                Some(parsed) => walker.within(&parsed, Self::loose_statements),
                None => walker.blocks_within(walker.source.inside(open)),
            }
        };
        self.scope.form = self.scope.form.max(Form::Anywhere);
        if (is_item && declares) || (!is_item && self.scope.open.is_none()) {
            walk(self);
        } else {
            self.candidate(&format!("{{{name}}}"), FunctionKind::Fragment, bytes, walk);
        }
    }

    /// Walks the functions and blocks among tokens that are in some macro's own syntax.
    pub fn blocks_within(&mut self, tokens: Tokens) {
        let (source, mut item_start) = (self.source, tokens.start);
        for tree in source.trees(tokens) {
            let (word, inside) = (source.word(tree), source.inside(tree));
            let header = item_start..tree;
            if ["{", ";"].contains(&word) {
                item_start = source.tokens[tree].last + 1;
            }
            if word == "{"
                && source
                    .trees(header.clone())
                    .any(|index| ["fn", "impl"].contains(&source.word(index)))
            {
                let bytes = source.bytes_of(&(header.start..item_start));
                let parsed = self.parse_with(&bytes, &|text| {
                    self.parse_expression(&format!("{{{text}}}"), bytes.start - 1)
                });
                if let Some(list) = parsed
                    .root
                    .first_child()
                    .filter(|list| list.children().any(|node| ast::Item::can_cast(node.kind())))
                {
                    self.within(&parsed, |walker, _| {
                        list.children()
                            .filter(|node| ast::Item::can_cast(node.kind()))
                            .for_each(|node| walker.item(&node))
                    });
                    continue;
                }
            }
            // A lone word in braces is as likely to be a field or an option, and in a macro's body
            // brackets may only be there to carry tokens along.
            let signs: &[&str] = match self.scope.transcriber {
                Some(_) => &["let", "if", "match", "for", "while", "loop", "return"],
                None => &[";", "(", "{"],
            };
            let is_sign =
                |index: usize| signs.contains(&source.word(index)) && source.word(index - 1) != "$";
            let is_code = word == "{" && inside.clone().any(is_sign);
            match is_code.then(|| self.parse_block(tree)).flatten() {
                Some(parsed) => self.within(&parsed, |walker, list| walker.statements(list, None)),
                None if !inside.is_empty() => self.blocks_within(inside),
                None => {}
            }
        }
    }
}
