//! The arguments of macros. Those of a known macro are code; those of others may only look like it.

use super::fixups;
use super::macro_rules::Wanted;
use super::plan::{Reason, Role};
use super::source::{Bytes, Tokens};
use super::walker::{Parsed, Walker};
use covdata::SkipKind;
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, ast};
use std::rc::Rc;

/// What a known macro does with its arguments.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Evaluates,
    /// Evaluates them, and prints the text of the first if it is the only one.
    Asserts,
    /// Evaluates them and prints their text.
    Prints,
    /// Evaluates the first, and the guard of the pattern that follows.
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
        let known = self.known_macro(path);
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
            Some(Known::Matches) => {
                let pattern = parts.first().map_or(arguments.end, |value| value.end);
                let keyword = (self.source.trees(pattern..arguments.end))
                    .find(|&at| self.source.word(at) == "if");
                let guard = keyword
                    .zip(parts.last())
                    .map(|(keyword, last)| keyword + 1..last.end);
                for code in parts.first().into_iter().chain(&guard) {
                    self.argument(code, Self::expression);
                }
            }
            Some(Known::LazyStatics) => self.lazy_statics(arguments),
            Some(Known::Chooses) => self.cfg_choices(arguments),
            Some(Known::Selects) => self.select_arms(arguments),
            Some(Known::Includes | Known::Inert) => {}
            None => self
                .scoped(|walker| walker.unknown_macro(&format!("{name}!"), &bytes, open, is_item)),
        }
    }

    fn known_macro(&self, path: Tokens) -> Option<Known> {
        let name = self.source.word(path.end.checked_sub(1)?);
        let mut words = path.clone().map(|index| self.source.word(index));
        let is_standard = match path.len() {
            // Crates copy this one to save a dependency.
            _ if name == "cfg_if" => true,
            1 => !self.own_macros.contains(name),
            _ => KNOWN_CRATES.contains(&words.find(|&word| word != ":")?),
        };
        known(name).filter(|_| is_standard)
    }

    /// Whether `node` may expand to items, as a block may be the end of one in a macro's body.
    pub fn may_be_item(&self, node: &SyntaxNode) -> bool {
        let Some(call) = ast::MacroExpr::cast(node.clone()) else {
            return node.kind() == SyntaxKind::BLOCK_EXPR;
        };
        let path = call.macro_call().and_then(|call| call.path());
        let path = path.map(|path| self.source.tokens_in(&self.outer_bytes(path.syntax())));
        let known = path.and_then(|path| self.known_macro(path));
        !matches!(
            known,
            Some(Known::Evaluates | Known::Asserts | Known::Prints)
        )
    }

    /// Notes the names in `tokens`, any of which a macro may call.
    pub fn note_macro_uses(&mut self, user: Option<Rc<str>>, tokens: Tokens) {
        if self.is_compiled() {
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

    pub fn tree_bytes(&self, open: usize) -> Bytes {
        self.source
            .bytes_of(&(open..(self.source.inside(open).end + 1).min(self.source.tokens.len())))
    }

    /// Walks a list of expressions, and says whether it was one.
    pub fn try_arguments(&mut self, open: usize) -> bool {
        let parsed = self.parse_tree(&self.tree_bytes(open), ['[', ']'], Wanted::Whole);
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
                .for_each(|part| _ = self.argument(part, Self::expression));
        }
    }

    /// Walks `tokens` with `walk` if they are one expression, and says whether they are.
    pub fn argument(&mut self, tokens: &Tokens, walk: impl FnOnce(&mut Self, &SyntaxNode)) -> bool {
        let bytes = self.source.bytes_of(tokens);
        let parsed = self.parse_with(&bytes, Wanted::Whole, &|text| {
            self.parse_expression(text, bytes.start)
        });
        let is_expression = parsed.errors.is_empty() && !tokens.is_empty();
        is_expression.then(|| self.within(&parsed, walk)).is_some()
    }

    pub fn parse_block(&self, open: usize) -> Option<Parsed> {
        let parsed = self.parse_tree(&self.tree_bytes(open), ['{', '}'], Wanted::Whole);
        Some(Parsed {
            root: parsed
                .root
                .first_child()
                .filter(|_| parsed.errors.is_empty())?,
            ..parsed
        })
    }
}
