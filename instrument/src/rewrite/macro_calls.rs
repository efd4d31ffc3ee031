//! The arguments of macros. Those of a known macro are code; those of others may only look like it.

use super::fixups;
use super::plan::{Form, Reason, Role};
use super::source::{Bytes, Tokens};
use super::walker::{Parsed, Walker};
use covdata::{FunctionKind, RegionKind, SkipKind};
use ra_ap_syntax::{AstNode, SyntaxKind, ast};
use std::rc::Rc;

/// What a known macro does with its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Evaluates,
    /// Evaluates them, and prints the text of the first if it is the only one.
    Asserts,
    /// Evaluates them and prints their text.
    Prints,
    /// Evaluates the first.
    Matches,
    /// Holds `static` items whose initialisers run on first use.
    LazyStatics,
    /// Holds bodies of which `cfg` keeps one.
    Chooses,
    /// Holds arms after `=>`.
    Selects,
    Includes,
    /// Nothing in it runs as the user's code.
    Inert,
}

fn known(name: &str) -> Option<Known> {
    Some(match name {
        "vec" | "format" | "format_args" | "print" | "println" | "eprint" | "eprintln"
        | "write" | "writeln" | "panic" | "unreachable" | "unimplemented" | "todo"
        | "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" | "try" | "r#try"
        | "pin" | "ready" | "addr_of" | "addr_of_mut" => Known::Evaluates,
        "assert" | "debug_assert" => Known::Asserts,
        "dbg" => Known::Prints,
        "matches" => Known::Matches,
        "thread_local" | "lazy_static" => Known::LazyStatics,
        "cfg_if" | "cfg_select" => Known::Chooses,
        "select" | "select_biased" => Known::Selects,
        "include" => Known::Includes,
        "stringify"
        | "concat"
        | "cfg"
        | "env"
        | "option_env"
        | "include_str"
        | "include_bytes"
        | "compile_error"
        | "asm"
        | "global_asm"
        | "naked_asm"
        | "quote"
        | "quote_spanned"
        | "parse_quote"
        | "parse_quote_spanned" => Known::Inert,
        _ => return None,
    })
}

/// Crates whose macros of a known name are the known ones.
const KNOWN_CRATES: &[&str] = &[
    "std",
    "core",
    "alloc",
    "cfg_if",
    "lazy_static",
    "tokio",
    "futures",
    "futures_core",
    "futures_util",
    "crossbeam",
    "crossbeam_channel",
    "quote",
    "syn",
    "pretty_assertions",
];

impl Walker<'_> {
    pub fn macro_call(&mut self, call: &ast::MacroCall, is_item: bool) {
        let (Some(path), Some(tree)) = (call.path(), call.token_tree()) else {
            return;
        };
        let path = self.source.tokens_in(&self.outer_bytes(path.syntax()));
        let open = self.source.token_at(self.outer_bytes(tree.syntax()).start);
        let (name, arguments) = (
            self.source.word(path.end.saturating_sub(1)),
            self.source.inside(open),
        );
        let bytes = self
            .source
            .bytes_of(&(path.start..(arguments.end + 1).min(self.source.tokens.len())));
        if self.scope.transcriber.is_none() {
            self.note_macro_uses(None, path.start..arguments.end);
        }
        let first_segment = path
            .clone()
            .map(|index| self.source.word(index))
            .find(|&word| word != ":");
        let is_standard = match path.len() {
            1 => !self.own_macros.contains(name),
            _ => first_segment.is_some_and(|segment| KNOWN_CRATES.contains(&segment)),
        };
        let known = known(name).filter(|_| is_standard);
        if known == Some(Known::Includes) {
            return self.include(arguments, is_item);
        }
        // Without one of these there is nowhere for a probe, and nothing declared.
        if !self.source.mentions(
            arguments.clone(),
            &["{", "|", "?", "mod", "include", ">", ";"],
        ) {
            return;
        }
        let parts = self.source.split(arguments.clone(), ",");
        match known {
            Some(Known::Asserts) if parts.len() > 1 => self.arguments(open),
            Some(Known::Asserts | Known::Prints) => {
                let reason = Reason::new(
                    SkipKind::NotMeasured,
                    format!("`{name}!` prints the text of its argument"),
                );
                self.skipped(reason, &bytes, |walker| walker.arguments(open));
            }
            Some(Known::Evaluates) => self.arguments(open),
            Some(Known::Matches) => parts
                .first()
                .iter()
                .for_each(|first| self.argument(first, Self::expression)),
            Some(Known::LazyStatics) => self.lazy_statics(arguments),
            Some(Known::Chooses) => self.cfg_choices(arguments),
            Some(Known::Selects) => self.select_arms(arguments),
            Some(Known::Includes | Known::Inert) => {}
            None => self
                .scoped(|walker| walker.unknown_macro(&format!("{name}!"), &bytes, open, is_item)),
        }
    }

    /// Notes the names in `tokens`, any of which a macro may call.
    pub fn note_macro_uses(&mut self, user: Option<Rc<str>>, tokens: Tokens) {
        let is_compiled =
            |reason: &Reason| matches!(reason.kind, SkipKind::Excluded | SkipKind::NotMeasured);
        if self.scope.skip.as_ref().is_none_or(is_compiled) {
            let names = tokens.filter(|&index| self.source.tokens[index].kind == SyntaxKind::IDENT);
            self.plan
                .macro_uses
                .extend(names.map(|index| (user.clone(), self.source.word(index).into())));
        }
    }

    /// Notes that `name!` may not be the macro that we know by that name.
    pub fn note_shadowing(&mut self, name: &str) {
        self.own_macros.extend(known(name).map(|_| name.to_owned()));
    }

    /// Notes each `use` that could shadow a known macro, or give a macro another name.
    pub fn note_imports(&mut self) {
        let source = self.source;
        for start in (0..source.tokens.len())
            .filter(|&index| source.word(index) == "use" && source.word(index + 1) != "<")
        {
            let words = (start + 1..source.tokens.len())
                .take_while(|&index| source.word(index) != ";")
                .take(1000);
            let root = words
                .clone()
                .map(|index| source.word(index))
                .find(|&word| word != ":");
            // What the crate itself defines is known from the definition.
            let is_foreign = root.is_some_and(|root| {
                !KNOWN_CRATES.contains(&root) && !["crate", "super", "self"].contains(&root)
            });
            for index in words {
                let (word, next) = (source.word(index), source.word(index + 1));
                if next == "as" {
                    self.note_macro_uses(None, index..index + 1);
                } else if next != ":" && (is_foreign || source.word(index - 1) == "as") {
                    self.note_shadowing(word);
                }
            }
        }
    }

    fn include(&mut self, arguments: Tokens, is_item: bool) {
        let Some(mention) = fixups::mention(self.source, self.options, arguments, false) else {
            return;
        };
        let role = if is_item {
            Role::Items(None)
        } else {
            Role::Expression {
                at_run_time: self.scope.open.is_some(),
            }
        };
        self.add_child(vec![(mention.path.clone(), role)]);
        self.plan.mentions.push(mention);
    }

    fn tree_bytes(&self, open: usize) -> Bytes {
        self.source
            .bytes_of(&(open..(self.source.inside(open).end + 1).min(self.source.tokens.len())))
    }

    /// Walks a list of expressions, and says whether it was one.
    fn try_arguments(&mut self, open: usize) -> bool {
        let parsed = self.parse_tree(&self.tree_bytes(open), ['[', ']']);
        parsed
            .errors
            .is_empty()
            .then(|| self.within(&parsed, Self::operands))
            .is_some()
    }

    fn arguments(&mut self, open: usize) {
        if !self.try_arguments(open) {
            self.source
                .split(self.source.inside(open), ",")
                .iter()
                .for_each(|part| self.argument(part, Self::expression));
        }
    }

    /// Walks `tokens` with `walk` if they are one expression.
    fn argument(
        &mut self,
        tokens: &Tokens,
        walk: impl FnOnce(&mut Self, &ra_ap_syntax::SyntaxNode),
    ) {
        let bytes = self.source.bytes_of(tokens);
        let parsed = self.parse_with(&bytes, &|text| self.parse_expression(text, bytes.start));
        if parsed.errors.is_empty() && !tokens.is_empty() {
            self.within(&parsed, walk);
        }
    }

    fn parse_block(&self, open: usize) -> Option<Parsed> {
        let parsed = self.parse_tree(&self.tree_bytes(open), ['{', '}']);
        Some(Parsed {
            root: parsed
                .root
                .first_child()
                .filter(|_| parsed.errors.is_empty())?,
            ..parsed
        })
    }

    fn lazy_statics(&mut self, arguments: Tokens) {
        for item in self.source.split(arguments, ";") {
            let find = |word| {
                self.source
                    .trees(item.clone())
                    .find(|&index| self.source.word(index) == word)
            };
            let (Some(colon), Some(equals)) = (find(":"), find("=")) else {
                continue;
            };
            let mut attributes = super::attributes::Attributes::default();
            for bracket in self
                .source
                .trees(item.start..colon)
                .filter(|&index| self.source.word(index) == "[")
            {
                attributes.add(self.source, &self.options.cfg, self.source.inside(bracket));
            }
            let name = self.source.word(colon - 1);
            self.argument(&(equals + 1..item.end), |walker, value| {
                walker.skip_as(attributes.skip);
                (walker.scope.open, walker.scope.locals) = (None, None);
                walker.lone_expression(name, value);
            });
        }
    }

    /// `cfg_if!` and `cfg_select!`: each body follows its predicate, and the first that holds is kept.
    fn cfg_choices(&mut self, arguments: Tokens) {
        let (source, mut start, mut chosen) = (self.source, arguments.start, None::<Reason>);
        for body in source
            .trees(arguments)
            .filter(|&index| source.word(index) == "{")
        {
            let header = std::mem::replace(&mut start, source.inside(body).end + 1)..body;
            let predicate = match header
                .clone()
                .find(|&index| source.reads(index, &["cfg", "("]))
            {
                Some(cfg) => source.inside(cfg + 1),
                None => source
                    .split(
                        header.start..header.end.saturating_sub(2).max(header.start),
                        ",",
                    )
                    .pop()
                    .unwrap_or_default(),
            };
            let words = source.one_line(&source.bytes_of(&predicate));
            let is_default = ["", "_"].contains(&words.as_str());
            let removed = self
                .options
                .cfg
                .removes(source, predicate.clone())
                .filter(|_| !is_default);
            let skip = chosen
                .clone()
                .or(removed.map(|kind| Reason::new(kind, format!("cfg({words})"))));
            if chosen.is_none() && self.options.cfg.holds(source, predicate.clone()) == Some(true) {
                let is_target = source.word(predicate.start).starts_with("target_")
                    || source.mentions(predicate, &["unix", "windows", "target_os", "target_arch"]);
                let kind = if is_target {
                    SkipKind::OtherTarget
                } else {
                    SkipKind::NotCompiled
                };
                chosen = Some(Reason::new(kind, format!("cfg(not({words}))")));
            }
            let parsed = self.parse_tree(&self.tree_bytes(body), ['{', '}']);
            let Some(list) = parsed.root.first_child() else {
                continue;
            };
            self.within(&parsed, |walker, _| {
                if !parsed.errors.is_empty() {
                    walker.scope.open = None;
                }
                match skip {
                    Some(reason) => walker.skipped(reason, &walker.tree_bytes(body), |walker| {
                        walker.loose_statements(&list)
                    }),
                    None => walker.loose_statements(&list),
                }
            });
        }
    }

    fn select_arms(&mut self, arguments: Tokens) {
        let trees: Vec<_> = self.source.trees(arguments.clone()).collect();
        let mut done = arguments.start;
        for &arrow in trees
            .iter()
            .filter(|&&index| self.source.reads(index, &["=", ">"]))
        {
            self.blocks_within(done..arrow);
            let (start, after) = (arrow + 2, self.source.inside(arrow + 2).end + 1);
            let is_block =
                self.source.word(start) == "{" && ![".", "?"].contains(&self.source.word(after));
            let comma = trees
                .iter()
                .find(|&&index| index > start && self.source.word(index) == ",");
            done = if is_block {
                after
            } else {
                comma.copied().unwrap_or(arguments.end)
            }
            .min(arguments.end);
            self.argument(
                &(start.min(done)..done),
                |walker, node| match ast::Expr::cast(node.clone()) {
                    Some(body) if walker.scope.open.is_some() => {
                        walker.body(
                            &body,
                            RegionKind::Arm,
                            walker.source.tokens[arrow].bytes.start,
                            None,
                        );
                    }
                    _ => walker.expression(node),
                },
            );
        }
    }

    /// Plans probes for whatever looks like code. The caller checks them against the expansion.
    fn unknown_macro(&mut self, name: &str, bytes: &Bytes, open: usize, is_item: bool) {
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
    fn blocks_within(&mut self, tokens: Tokens) {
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
            // A lone word in braces is as likely to be a field or an option.
            let is_code = word == "{" && source.mentions(inside.clone(), &[";", "(", "{"]);
            match is_code.then(|| self.parse_block(tree)).flatten() {
                Some(parsed) => self.within(&parsed, |walker, list| walker.statements(list, None)),
                None if !inside.is_empty() => self.blocks_within(inside),
                None => {}
            }
        }
    }
}
