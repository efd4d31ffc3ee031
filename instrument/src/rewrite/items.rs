//! Items: finds functions and modules, and applies what their attributes say.

use super::attributes::Attributes;
use super::plan::{Child, Form, PathMention, Piece, Reason, Role, Site};
use super::source::Bytes;
use super::walker::{Walker, own_attributes};
use covdata::{FunctionKind, RegionKind, Skip, SkipKind};
use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::ast::{self, HasName};
use ra_ap_syntax::{AstNode, SyntaxNode};
use std::rc::Rc;

impl Walker<'_> {
    /// Walks an item, or a whole file.
    pub fn item(&mut self, node: &SyntaxNode) {
        if matches!(
            node.kind(),
            USE | EXTERN_CRATE | TYPE_ALIAS | EXTERN_BLOCK | ATTR
        ) {
            return;
        }
        let bodies = node
            .children()
            .filter(|child| matches!(child.kind(), ITEM_LIST | ASSOC_ITEM_LIST));
        let function_body =
            ast::Fn::cast(node.clone()).and_then(|function| function.body()?.stmt_list());
        let bodies = bodies.chain(function_body.map(|body| body.syntax().clone()));
        let mut attributes = self
            .attributes(own_attributes(node).chain(bodies.flat_map(|body| own_attributes(&body))));
        if node.kind() == SOURCE_FILE {
            attributes.unknown_macro = None;
        }
        self.scoped(|walker| {
            let bytes = walker.outer_bytes(node);
            walker.apply(&attributes, &bytes);
            (walker.scope.open, walker.scope.locals) = (None, None);
            let tokens = walker.source.tokens_in(&bytes);
            if !walker.in_test_code() || walker.source.mentions(tokens, &["mod", "include"]) {
                walker.item_content(node, &attributes);
            }
        });
    }

    fn apply(&mut self, attributes: &Attributes, bytes: &Bytes) {
        if attributes.included {
            self.scope
                .skip
                .take_if(|skip| skip.kind == SkipKind::Excluded);
        }
        let was_test = self.in_test_code();
        self.skip_as(attributes.skip.clone());
        if let (
            false,
            Some(Reason {
                kind: kind @ SkipKind::Test,
                words,
            }),
        ) = (was_test, &self.scope.skip)
        {
            let (span, reason) = (self.source.span(bytes), words.to_string());
            self.plan.skips.push(Skip {
                span,
                kind: *kind,
                reason,
                function: None,
                lines: Vec::new(),
            });
        }
        if let Some(name) = &attributes.unknown_macro {
            self.enter_site(name.clone(), bytes, false);
            // It may make the function `const`.
            self.scope.form = self.scope.form.max(Form::Anywhere);
        }
    }

    /// Notes that the code in `bytes` is handed to a macro that we do not know.
    pub fn enter_site(&mut self, name: String, bytes: &Bytes, wraps_items: bool) {
        let body = self.scope.transcriber.as_ref();
        if body.is_some_and(|body| body.private_name.is_none()) {
            // Only one macro's text is read; what it does to another's call is not known.
            let outer = self.scope.receiver.replace(name.into());
            let words = outer.map(|outer| format!("an exported macro passes it to `{outer}`"));
            return self.skip_as(words.map(|words| Reason::new(SkipKind::NotMeasured, words)));
        }
        let (span, tokens) = (self.source.span(bytes), self.source.tokens_in(bytes));
        let arguments = self
            .source
            .trees(tokens.clone())
            .last()
            .filter(|_| wraps_items);
        let mut frame = Vec::new();
        for part in [
            Some(tokens),
            arguments.map(|index| self.source.inside(index)),
        ]
        .into_iter()
        .flatten()
        {
            for tree in self
                .source
                .trees(part)
                .filter(|&tree| self.source.word(tree) != "{")
            {
                frame.extend(tree..=self.source.tokens[tree].last);
            }
        }
        let outer = self.scope.site.as_ref();
        let frame = self.digest(&format!("{:?}", outer.map(|site| site.frame)), frame);
        let wraps_items =
            wraps_items || outer.is_some_and(|site| site.wraps_items && name.starts_with('#'));
        self.scope.site = Some(Rc::new(Site {
            name,
            frame,
            lines: span.start.line..=span.end.line,
            wraps_items,
            is_in_macro: self.scope.transcriber.is_some(),
        }));
    }

    fn item_content(&mut self, node: &SyntaxNode, attributes: &Attributes) {
        let Some(item) = ast::Item::cast(node.clone()) else {
            return node.children().for_each(|child| self.item(&child));
        };
        let text_of = |node: &SyntaxNode| self.source.one_line(&self.outer_bytes(node));
        let name = node
            .children()
            .find(|child| child.kind() == NAME)
            .as_ref()
            .map(text_of)
            .unwrap_or_default();
        match item {
            ast::Item::Fn(function) => self.function_item(&function, &name),
            ast::Item::Module(module) => self.module(&module, attributes),
            ast::Item::MacroCall(call) => self.macro_call(&call, true),
            ast::Item::MacroRules(rules) => {
                self.macro_rules(&rules, &name, attributes.macro_export)
            }
            ast::Item::Impl(block) => {
                let own_type = block
                    .self_ty()
                    .map(|it| text_of(it.syntax()))
                    .unwrap_or_default();
                self.scope.owner = match block.trait_() {
                    Some(implemented) => {
                        format!("<{own_type} as {}>::", text_of(implemented.syntax())).into()
                    }
                    None => format!("{own_type}::").into(),
                };
                block
                    .assoc_item_list()
                    .iter()
                    .for_each(|list| self.item_content(list.syntax(), attributes));
            }
            ast::Item::Trait(block) => {
                self.scope.owner = format!("{name}::").into();
                block
                    .assoc_item_list()
                    .iter()
                    .for_each(|list| self.item_content(list.syntax(), attributes));
            }
            ast::Item::Const(_) | ast::Item::Static(_) => {
                self.scope.owner = format!("{}{name}::", self.scope.owner).into();
                // Most are tables, which hold no code.
                let tokens = self.source.tokens_in(&self.outer_bytes(node));
                if self
                    .source
                    .mentions(tokens, &["|", "fn", "!", "async", "mod"])
                {
                    node.children().for_each(|child| self.expression(&child));
                }
            }
            _ => {}
        }
    }

    fn function_item(&mut self, function: &ast::Fn, name: &str) {
        let Some(body) = function.body().filter(|body| self.is_written_out(body)) else {
            return;
        };
        let (bytes, body_bytes) = (self.bytes(function.syntax()), self.bytes(body.syntax()));
        if self.has_errors(&body_bytes) {
            self.skip_as(Some(Reason::new(
                SkipKind::NotMeasured,
                "its syntax is not known to the parser",
            )));
        }
        let is_const = function.const_token().is_some();
        match &self.scope.transcriber {
            Some(transcriber) => {
                self.scope.form = transcriber.form_of_function(
                    self.source,
                    function
                        .fn_token()
                        .map(|token| self.token_bytes(&token).start),
                )
            }
            None if self
                .scope
                .site
                .as_ref()
                .is_none_or(|site| !site.name.starts_with('#')) =>
            {
                self.scope.form = Form::Fast
            }
            None => {}
        }
        if is_const {
            self.scope.form = self.scope.form.max(Form::Anywhere);
        }
        // A module in a block must have a `#[path]`, which ignores the file's subdirectory.
        self.scope.directories.1 = self.scope.directories.0.clone();
        self.candidate(name, FunctionKind::Function, &bytes, |walker| {
            walker
                .scope
                .open
                .iter()
                .for_each(|&(index, _)| walker.plan.candidates[index].is_const = is_const);
            walker.function_body(&body, &bytes);
        });
    }

    /// Walks the body of the function in `bytes`, which is the open candidate.
    pub fn function_body(&mut self, body: &ast::BlockExpr, bytes: &Bytes) {
        let entry = self.unit(bytes);
        self.block(body, Some((entry, vec![Piece::Probe(entry)])));
        if self
            .detail()
            .is_some_and(|detail| detail.regions.is_empty())
        {
            self.region(&self.bytes(body.syntax()), RegionKind::Statement, entry);
        }
    }

    fn module(&mut self, module: &ast::Module, attributes: &Attributes) {
        let Some(name) = module.name() else { return };
        let name = self.source.one_line(&self.outer_bytes(name.syntax()));
        let name = name.trim_start_matches("r#");
        let (for_paths, for_names) = self.scope.directories.clone();
        let explicit = attributes
            .path
            .as_ref()
            .map(|(path, _)| for_paths.join(path));
        if let Some((path, token)) = &attributes.path {
            let bytes = self.source.tokens[*token].bytes.clone();
            self.plan.mentions.push(PathMention {
                path: path.into(),
                is_data: false,
                bytes,
            });
        }
        if let Some(items) = module.item_list() {
            let directory: Rc<std::path::Path> =
                explicit.unwrap_or_else(|| for_names.join(name)).into();
            self.scope.directories = (directory.clone(), directory);
            self.scope.path = format!("{}{name}::", self.scope.path).into();
            return self.item_content(items.syntax(), attributes);
        }
        self.add_child(match explicit {
            Some(path) => vec![(path, Role::Items(None))],
            None => vec![
                (
                    for_names.join(format!("{name}.rs")),
                    Role::Items(Some(name.to_owned())),
                ),
                (for_names.join(name).join("mod.rs"), Role::Items(None)),
            ],
        });
    }

    pub fn add_child(&mut self, paths: Vec<(std::path::PathBuf, Role)>) {
        // The compiler resolves these where the macro is used; its dependency list will name them.
        if self.scope.transcriber.is_none() {
            self.plan.children.push(Child {
                paths,
                skip: self.scope.skip.clone(),
                site: self.scope.site.clone(),
            });
        }
    }
}
