//! Makes the outline of a file from its tokens.
//!
//! Whatever is not certainly a function body, test code or inert documentation is *frame*, and a
//! change to the frame reaches everything. So a form that is not recognised costs only precision.

use super::{Doc, Function, Outline, TestFunction};
use crate::affected::tokens::{Hash, Tokens};
use covdata::{FunctionKind, Position};
use cover_instrument::rewrite::{self, Edition, Options, Placement, Role};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Attributes and derives that are known not to read doc comments, as clap's and displaydoc's do.
const IGNORE_DOCS: &[&str] = &[
    "allow",
    "warn",
    "deny",
    "forbid",
    "expect",
    "cfg",
    "doc",
    "inline",
    "cold",
    "must_use",
    "deprecated",
    "track_caller",
    "repr",
    "non_exhaustive",
    "macro_use",
    "macro_export",
    "path",
    "rustfmt",
    "test",
    "should_panic",
    "ignore",
    "serde",
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Hash",
    "Serialize",
    "Deserialize",
];

/// What makes part of a function's body visible from outside it.
const ESCAPES: &[&str] = &[
    "macro_export",
    "no_mangle",
    "export_name",
    "link_section",
    "global_allocator",
];

const ITEM_STARTS: &[&str] = &[
    "mod",
    "fn",
    "async",
    "use",
    "impl",
    "struct",
    "enum",
    "const",
    "static",
    "trait",
    "type",
    "macro_rules",
    "extern",
    "unsafe",
];

impl Outline {
    pub fn of(text: &str) -> Self {
        // It only decides what is a keyword, and both sides of a comparison are read alike.
        let edition = Edition::Edition2021;
        let options = Options {
            edition,
            cfg: Default::default(),
            mcdc: false,
            environment: &|_| None,
        };
        let placement = Placement {
            role: Role::Items(None),
            skip: None,
            is_test_path: false,
        };
        let plan = rewrite::analyze(text, &placement, &options, &mut HashSet::new());
        let functions = plan.candidates.iter().filter_map(|candidate| {
            let detail = candidate
                .function
                .detail
                .as_ref()
                .filter(|detail| detail.kind == FunctionKind::Function)?;
            Some((detail.span.end, candidate.function.name.as_str()))
        });
        let text = text
            .strip_prefix('\u{feff}')
            .unwrap_or(text)
            .replace("\r\n", "\n");
        let tokens = Tokens::new(&text, edition);
        let mut reader = Reader {
            tokens: &tokens,
            functions: functions.collect(),
            outline: Self::default(),
            tests: Vec::new(),
            in_test_code: Vec::new(),
        };
        reader.items(0..tokens.0.len(), &Scope::default());
        reader.finish()
    }
}

#[derive(Clone, Default)]
struct Scope {
    /// The inline modules, each followed by `::`.
    path: String,
    is_test: bool,
    /// Whether a macro is given the doc comments.
    docs_matter: bool,
    /// Whether it is in the arguments of a macro, which may put tests anywhere.
    in_macro: bool,
    depth: usize,
}

struct Reader<'a> {
    tokens: &'a Tokens<'a>,
    /// The names of the functions, by where they end.
    functions: HashMap<Position, &'a str>,
    outline: Outline,
    /// The token that names each of the outline's tests.
    tests: Vec<usize>,
    in_test_code: Vec<Range<usize>>,
}

impl Reader<'_> {
    /// Takes an item to end at its first `;` or braces. What is left of it is then frame.
    fn items(&mut self, range: Range<usize>, scope: &Scope) {
        let (tokens, mut start) = (self.tokens, range.start);
        while start < range.end {
            // An inner attribute is of the enclosing item, and not of the next.
            let is_inner = tokens.words(start..start + 2).eq(["#", "!"]);
            let ends = |&index: &usize| {
                matches!(tokens.word(index), ";" | "{") || is_inner && tokens.word(index) == "["
            };
            let last = tokens
                .trees(start..range.end)
                .find(ends)
                .unwrap_or(range.end - 1);
            self.item(start, last, scope.clone());
            start = tokens.after(last);
        }
    }

    /// `last` is the item's last token tree.
    fn item(&mut self, start: usize, last: usize, mut scope: Scope) {
        let (tokens, end) = (self.tokens, self.tokens.after(last));
        let (attributes, head) = self.attributes(start..last);
        let is_public = tokens.word(head) == "pub";
        let keyword = tokens
            .trees(head..end)
            .find(|&index| !matches!(tokens.word(index), "pub" | "("))
            .unwrap_or(head);
        let name = tokens
            .trees(head..last)
            .find(|&index| tokens.word(index) == "fn")
            .map(|index| index + 1);
        scope.docs_matter |= attributes
            .iter()
            .any(|attribute| self.may_read_docs(attribute.clone()));
        if !scope.is_test
            && ITEM_STARTS.contains(&tokens.word(keyword))
            && attributes
                .iter()
                .any(|attribute| self.needs_test(attribute.clone()))
        {
            scope.is_test = true;
        }
        let test = attributes.iter().find(|&attribute| {
            tokens
                .words(attribute.clone())
                .take_while(|&word| word != "(" && word != "=")
                .last()
                == Some("test")
        });
        if let (Some(attribute), Some(name), false) = (test, name, scope.in_macro || is_public) {
            let path = format!("{}{}", scope.path, tokens.word(name));
            let is_generated = attribute.len() > 1 || scope.docs_matter;
            self.outline.tests.push(TestFunction {
                name: path,
                hash: tokens.hash(start..end),
                is_generated,
            });
            self.tests.push(name);
            return self.in_test_code.push(start..end);
        }
        let has_braces = tokens.word(last) == "{";
        let is_macro = tokens
            .trees(head..last)
            .any(|index| tokens.word(index) == "!")
            && name.is_none();
        scope.docs_matter |= is_macro;
        let is_opaque = !has_braces
            || tokens.word(keyword) == "macro_rules"
            || scope.depth > rewrite::MAX_DEPTH / 10;
        let function = name
            .filter(|_| !is_opaque && !scope.is_test)
            .and_then(|name| self.function(start, name, last));
        let holds_items = !is_opaque && name.is_none();
        let own = start..if function.is_some() || holds_items {
            last + 1
        } else {
            end
        };
        if scope.is_test {
            self.in_test_code.push(own.clone());
        }
        self.add_to_frame(own, head, &scope);
        self.outline.functions.extend(function);
        if holds_items {
            if tokens.word(keyword) == "mod" {
                scope.path += &format!("{}::", tokens.word(keyword + 1));
            }
            (scope.in_macro, scope.depth) = (scope.in_macro || is_macro, scope.depth + 1);
            self.items(tokens.inside(last), &scope);
            self.add_to_frame(end - 1..end, end - 1, &scope);
        }
    }

    fn add_to_frame(&mut self, range: Range<usize>, head: usize, scope: &Scope) {
        let tokens = self.tokens;
        let mut kept = range
            .filter(|&index| scope.docs_matter || !tokens.0[index].is_doc)
            .peekable();
        if kept.peek().is_some() {
            let frame = if scope.is_test {
                &mut self.outline.test_frame
            } else {
                &mut self.outline.frame
            };
            frame.push((tokens.0[head].line, tokens.hash(kept)));
        }
    }

    /// The insides of the outer attributes at the start of `range`, and the token after them.
    fn attributes(&self, range: Range<usize>) -> (Vec<Range<usize>>, usize) {
        let (tokens, mut attributes, mut at) = (self.tokens, Vec::new(), range.start);
        while at < range.end {
            if tokens.words(at..at + 2).eq(["#", "["]) && tokens.after(at + 1) <= range.end {
                attributes.push(tokens.inside(at + 1));
                at = tokens.after(at + 1);
            } else if tokens.0[at].is_doc {
                at += 1;
            } else {
                break;
            }
        }
        (attributes, at)
    }

    fn may_read_docs(&self, attribute: Range<usize>) -> bool {
        let tokens = self.tokens;
        let is_unknown = |word: &str| word != "," && !IGNORE_DOCS.contains(&word);
        match tokens.word(attribute.start) {
            "derive" => tokens
                .words(tokens.inside(attribute.start + 1))
                .any(is_unknown),
            "cfg_attr" => {
                let arguments = tokens.inside(attribute.start + 1);
                let mut commas = tokens
                    .trees(arguments.clone())
                    .filter(|&index| tokens.word(index) == "," && index + 1 < arguments.end);
                commas.any(|comma| self.may_read_docs(comma + 1..arguments.end))
            }
            name => is_unknown(name),
        }
    }

    /// Whether the attribute is `cfg(test)` or `cfg(all(test, ..))`.
    fn needs_test(&self, attribute: Range<usize>) -> bool {
        let tokens = self.tokens;
        let is_all = tokens
            .words(attribute.clone())
            .take(4)
            .eq(["cfg", "(", "all", "("]);
        tokens
            .words(attribute.clone())
            .eq(["cfg", "(", "test", ")"])
            || is_all
                && tokens
                    .trees(tokens.inside(attribute.start + 3))
                    .any(|index| tokens.word(index) == "test" && tokens.word(index + 1) != "=")
    }

    /// The function with the body at `open`, if the body matters only to those who call it.
    fn function(&self, start: usize, name: usize, open: usize) -> Option<Function> {
        let (tokens, body) = (self.tokens, self.tokens.inside(open));
        let close = tokens.0.get(body.end)?;
        let path = self.functions.get(&Position {
            line: close.line,
            column: close.column + 1,
        })?;
        let may_be_const = (start..name).any(|index| {
            !tokens.0[index].is_doc && matches!(tokens.word(index), "const" | "const_fn")
        });
        let begins_item = |index: usize| {
            tokens.0[index - 1].is_doc
                || matches!(tokens.word(index - 1), ";" | "{" | "}" | "]" | "unsafe")
        };
        let escapes = body.clone().any(|index| {
            ESCAPES.contains(&tokens.word(index))
                || tokens.word(index) == "impl" && begins_item(index)
        });
        let result = tokens
            .trees(name..open)
            .find(|&index| tokens.words(index..index + 2).eq(["-", ">"]))
            .unwrap_or(open);
        let is_opaque = tokens.words(start..name).any(|word| word == "async")
            || tokens.words(result..open).any(|word| word == "impl");
        (!may_be_const && !escapes).then(|| Function {
            name: (*path).to_owned(),
            hash: tokens.hash(body),
            is_opaque,
        })
    }

    fn finish(mut self) -> Outline {
        let tokens = self.tokens;
        // Other code may call a test, or call something that a new test's name hides.
        let is_call = |&index: &usize| {
            tokens.word(index + 1) == "("
                && !matches!(tokens.word(index.wrapping_sub(1)), "fn" | ".")
        };
        let is_qualified = |index: usize| {
            tokens.word(index.wrapping_sub(1)) == ":"
                && !matches!(tokens.word(index.wrapping_sub(3)), "self" | "super")
        };
        let calls = self
            .in_test_code
            .iter()
            .cloned()
            .flatten()
            .filter(is_call)
            .filter(|&index| !is_qualified(index));
        let called: HashSet<_> = calls.map(|index| tokens.word(index)).collect();
        for (test, &name) in self
            .outline
            .tests
            .iter()
            .zip(&self.tests)
            .filter(|&(_, &name)| called.contains(tokens.word(name)))
        {
            self.outline
                .test_frame
                .push((tokens.0[name].line, test.hash));
        }
        let indexes: Vec<_> = (0..tokens.0.len()).collect();
        for run in indexes
            .chunk_by(|&a, &b| tokens.0[a].is_doc == tokens.0[b].is_doc)
            .filter(|run| tokens.0[run[0]].is_doc)
        {
            let (first, last) = (&tokens.0[run[0]], &tokens.0[run[run.len() - 1]]);
            let lines = first.line..last.line + last.text.lines().count() as u32;
            // With its length, since blank lines in it move its doctests.
            let hash = tokens.hash(run.iter().copied()) ^ lines.len() as Hash;
            self.outline.docs.push(Doc { lines, hash });
        }
        self.outline.has_doc_attributes = indexes
            .iter()
            .any(|&index| tokens.words(index..index + 2).eq(["doc", "="]));
        self.outline
    }
}
