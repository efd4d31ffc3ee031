//! The arguments of macros that we do not know, which may only look like code.

use super::macro_rules::Wanted;
use super::plan::Form;
use super::source::{Bytes, Tokens};
use super::walker::Walker;
use covdata::FunctionKind;
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, ast};

/// An expression without any of these has no place for a probe but in blocks.
const CONTROL_FLOW: &[&str] = &["|", "?", "if", "match", "for", "while", "loop", "async"];

/// How far an expression's end is looked for, in token trees and in commas. They bound the time.
const MAX_TREES: usize = 200;
const MAX_COMMAS: usize = 6;

impl Walker<'_> {
    /// Plans probes for whatever looks like code. The caller checks them against the expansion.
    pub fn unknown_macro(&mut self, name: &str, bytes: &Bytes, open: usize, is_item: bool) {
        let declares = self.source.inside(open).any(|index| {
            let next = self.source.tokens.get(index + 1).map(|token| token.kind);
            ["fn", "mod", "macro_rules"].contains(&self.source.word(index))
                && next != Some(SyntaxKind::L_PAREN)
        });
        // Lone words in braces are names or options, even where they would do as expressions.
        let (source, inside) = (self.source, self.source.inside(open));
        let is_block = |index| source.word(index) == "{" && source.inside(index).len() > 1;
        let has_code = source.mentions(inside.clone(), CONTROL_FLOW)
            || source.mentions(inside.clone(), &[";", "include"])
            || inside.clone().any(is_block);
        if !declares && !has_code {
            return;
        }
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

    /// Walks the functions, expressions and blocks among tokens that are in some macro's own syntax.
    pub fn blocks_within(&mut self, tokens: Tokens) {
        let source = self.source;
        let (mut item_start, mut walked) = (tokens.start, tokens.start);
        for tree in source.trees(tokens.clone()) {
            let (word, header) = (source.word(tree), item_start..tree);
            if ["{", ";"].contains(&word) {
                item_start = source.tokens[tree].last + 1;
            }
            if tree < walked || word == "{" && self.item_within(header) {
                continue;
            }
            if let Some(end) = self.expression_within(tree, &tokens) {
                walked = end;
                continue;
            }
            // A lone word in braces is as likely to be a field or an option, and in a macro's body
            // brackets may only be there to carry tokens along.
            let signs: &[&str] = match self.scope.transcriber {
                Some(_) => &["let", "if", "match", "for", "while", "loop", "return"],
                None => &[";", "(", "{"],
            };
            let is_sign =
                |index: usize| signs.contains(&source.word(index)) && source.word(index - 1) != "$";
            let inside = source.inside(tree);
            let is_code = word == "{" && inside.clone().any(is_sign);
            match is_code.then(|| self.parse_block(tree)).flatten() {
                Some(parsed) => self.within(&parsed, |walker, list| walker.statements(list, None)),
                None if !inside.is_empty() => self.blocks_within(inside),
                None => {}
            }
        }
    }

    /// Walks the function or `impl` whose braces follow `header`, and says whether there is one.
    fn item_within(&mut self, header: Tokens) -> bool {
        let source = self.source;
        let find = |word| (source.trees(header.clone())).find(|&index| source.word(index) == word);
        if find("fn").or(find("impl")).is_none() {
            return false;
        }
        let bytes = source.bytes_of(&(header.start..source.tokens[header.end].last + 1));
        let parsed = self.parse_with(&bytes, Wanted::AnyPart, &|text| {
            self.parse_expression(&format!("{{{text}}}"), bytes.start - 1)
        });
        let mut is_whole = false;
        self.within(&parsed, |walker, block| {
            let nodes = block.children().flat_map(|list| list.children());
            let mut items = nodes.filter(|node| ast::Item::can_cast(node.kind()));
            // The parser recovers from a qualifier that it does not know by dropping all before it.
            let is_all = |item: &SyntaxNode| {
                let own = walker.outer_bytes(item);
                own.end == bytes.end && (own.start == bytes.start || item.kind() != SyntaxKind::FN)
            };
            if let Some(item) = items.find(is_all) {
                walker.item(&item);
                is_whole = true;
            }
        });
        is_whole || find("fn").is_some_and(|at| self.function_in_own_syntax(header, at + 1, &bytes))
    }

    /// Walks a function of which only the body is Rust.
    fn function_in_own_syntax(&mut self, header: Tokens, name: usize, bytes: &Bytes) -> bool {
        let Some(body) = self.parse_block(header.end) else {
            return false;
        };
        let attributes = self.attributes_among(header.start..name);
        self.within(&body, |walker, list| {
            walker.skip_as(attributes.skip);
            let name = walker.source.word(name);
            walker.candidate(name, FunctionKind::Function, bytes, |walker| {
                let block = list.parent().and_then(ast::BlockExpr::cast);
                block
                    .iter()
                    .for_each(|block| walker.function_body(block, bytes));
            });
        });
        true
    }

    /// Walks an expression that has a place for a probe, if one starts at `start` and is set off
    /// by punctuation from the rest of `tokens`. Returns its end.
    fn expression_within(&mut self, start: usize, tokens: &Tokens) -> Option<usize> {
        let source = self.source;
        let follows_separator = start == tokens.start
            || [",", ";", "="].contains(&source.word(start - 1))
            || source.word(start - 1) == ":" && source.word(start - 2) != ":"
            || source.reads(start - 2, &["=", ">"]);
        if !follows_separator || source.word(start) == "{" {
            return None;
        }
        let is_separator = |&index: &usize| [",", ";"].contains(&source.word(index));
        let separators = source
            .trees(start..tokens.end)
            .take(MAX_TREES)
            .filter(is_separator);
        let last = source
            .trees(start..tokens.end)
            .nth(MAX_TREES)
            .is_none()
            .then_some(tokens.end);
        // Only the parameters of a closure and generic arguments hold commas of their own.
        let has_commas = |end| {
            source
                .trees(start..end)
                .any(|at| ["|", "<"].contains(&source.word(at)))
        };
        for end in separators.chain(last).take(MAX_COMMAS) {
            if source.mentions(start..end, CONTROL_FLOW)
                && self.argument(&(start..end), Self::expression)
            {
                return Some(end);
            }
            if !has_commas(end) {
                break;
            }
        }
        None
    }
}
