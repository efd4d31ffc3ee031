//! The state of a walk over one file's syntax. The walk itself is in the sibling modules.

use super::attributes::Attributes;
use super::markers::Markers;
use super::plan::{FilePlan, Form, Reason, Role, Site};
use super::source::{Bytes, Source, Tokens};
use super::transcriber::Transcriber;
use super::{Options, Placement, depth};
use covdata::SkipKind;
use ra_ap_syntax::{
    AstNode, Parse, SourceFile, SyntaxKind, SyntaxNode, SyntaxToken, TextRange, ast,
};
use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

pub(super) struct Walker<'a> {
    pub source: &'a Source,
    pub options: &'a Options<'a>,
    pub markers: Markers,
    pub is_test_path: bool,
    pub plan: &'a mut FilePlan,
    pub own_macros: &'a mut HashSet<String>,
    pub scope: Scope,
    /// How many local variables have been named.
    pub locals_named: usize,
}

/// What holds for the code being walked, and ends with it.
#[derive(Clone)]
pub(super) struct Scope {
    /// Where the text of the current syntax tree starts in the file.
    pub shift: usize,
    /// Where that tree has errors, in order.
    pub errors: Rc<[usize]>,
    /// The candidate that receives probes, and its first token. `None` where code does not run.
    pub open: Option<(usize, usize)>,
    /// The edit where `let` statements for the current statement can be added.
    pub locals: Option<usize>,
    pub form: Form,
    pub skip: Option<Reason>,
    pub site: Option<Rc<Site>>,
    pub transcriber: Option<Rc<Transcriber>>,
    /// See [`super::Candidate::receiver`].
    pub receiver: Option<Rc<str>>,
    /// The names of the enclosing modules and functions, each followed by `::`.
    pub path: Rc<str>,
    /// The enclosing `impl` or trait, followed by `::`.
    pub owner: Rc<str>,
    /// Where `#[path]` is relative to, and where `mod x;` looks, from the file's directory.
    pub directories: (Rc<Path>, Rc<Path>),
}

/// Text that was parsed on its own, such as the arguments of a macro.
pub(super) struct Parsed {
    pub root: SyntaxNode,
    pub shift: usize,
    pub errors: Rc<[usize]>,
}

impl Parsed {
    fn new<T: AstNode>(parse: Parse<T>, shift: usize) -> Self {
        let root = parse.syntax_node();
        // A macro may take tokens that are no valid literals.
        let is_in_macro = |offset| {
            let token = root.token_at_offset(offset).right_biased();
            token
                .and_then(|token| token.parent())
                .is_some_and(|parent| parent.kind() == SyntaxKind::TOKEN_TREE)
        };
        let starts = parse
            .errors()
            .into_iter()
            .map(|error| error.range().start().min(root.text_range().end()));
        let starts = starts.filter(|&start| !is_in_macro(start));
        let mut errors: Vec<_> = starts
            .map(|start| shift.wrapping_add(start.into()))
            .collect();
        errors.sort_unstable();
        depth::release(parse);
        Self {
            root,
            shift,
            errors: errors.into(),
        }
    }
}

impl<'a> Walker<'a> {
    pub fn new(
        source: &'a Source,
        options: &'a Options,
        placement: &Placement,
        plan: &'a mut FilePlan,
        own_macros: &'a mut HashSet<String>,
    ) -> Self {
        let subdirectory = match &placement.role {
            Role::Items(Some(name)) => name,
            _ => "",
        };
        let scope = Scope {
            shift: 0,
            errors: Rc::default(),
            open: None,
            locals: None,
            form: Form::Fast,
            skip: placement.skip.clone(),
            site: None,
            transcriber: None,
            receiver: None,
            path: Rc::default(),
            owner: Rc::default(),
            directories: (Path::new("").into(), Path::new(subdirectory).into()),
        };
        let (markers, is_test_path) = (Markers::find(source), placement.is_test_path);
        Self {
            source,
            options,
            markers,
            is_test_path,
            plan,
            own_macros,
            scope,
            locals_named: 0,
        }
    }

    pub fn file(&mut self, role: &Role) {
        self.note_imports();
        if let Role::Expression { at_run_time } = role {
            let all = self.source.bytes_of(&(0..self.source.tokens.len()));
            let parsed = self.parse_expression(&self.source.text[all.clone()], all.start);
            return self.within(&parsed, |walker, root| match at_run_time {
                true => walker.lone_expression("{included}", root),
                false => walker.expression(root),
            });
        }
        let parsed = Parsed::new(
            SourceFile::parse(&self.source.text, self.options.edition),
            0,
        );
        self.within(&parsed, Self::item);
    }

    /// Parses `text`, which stands for the bytes of the file from `shift` on.
    pub fn parse_expression(&self, text: &str, shift: usize) -> Parsed {
        // In parentheses, as the parser insists that its root is an expression.
        let parsed = Parsed::new(
            ast::Expr::parse(&format!("({text}\n)"), self.options.edition),
            shift.wrapping_sub(1),
        );
        Parsed {
            root: parsed.root.first_child().unwrap_or(parsed.root),
            ..parsed
        }
    }

    /// Walks a separately parsed tree.
    pub fn within(&mut self, parsed: &Parsed, walk: impl FnOnce(&mut Self, &SyntaxNode)) {
        self.scoped(|walker| {
            (walker.scope.shift, walker.scope.errors) = (parsed.shift, parsed.errors.clone());
            walk(walker, &parsed.root);
        });
    }

    /// Runs `walk`, and undoes its changes to the scope.
    pub fn scoped(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        walk(self);
        self.scope = outer;
    }

    pub fn skip_as(&mut self, reason: Option<Reason>) {
        self.scope.skip = Reason::stronger(self.scope.skip.take(), reason);
    }

    pub fn in_test_code(&self) -> bool {
        self.is_test_path
            || self
                .scope
                .skip
                .as_ref()
                .is_some_and(|skip| skip.kind == SkipKind::Test)
    }

    /// Whether the code is part of the program, measured or not.
    pub fn is_compiled(&self) -> bool {
        let kind = self.scope.skip.as_ref().map(|reason| reason.kind);
        matches!(
            kind,
            None | Some(SkipKind::Excluded | SkipKind::NotMeasured)
        )
    }

    pub fn has_errors(&self, bytes: &Bytes) -> bool {
        let first = self
            .scope
            .errors
            .partition_point(|&error| error < bytes.start);
        self.scope
            .errors
            .get(first)
            .is_some_and(|&error| error < bytes.end)
    }

    fn place(&self, range: TextRange) -> Bytes {
        let offset = |offset: ra_ap_syntax::TextSize| {
            self.scope
                .shift
                .wrapping_add(offset.into())
                .min(self.source.text.len())
        };
        offset(range.start())..offset(range.end())
    }

    pub fn token_bytes(&self, token: &SyntaxToken) -> Bytes {
        self.place(token.text_range())
    }

    /// A node with its attributes and the comments that the parser attached to it.
    pub fn outer_bytes(&self, node: &SyntaxNode) -> Bytes {
        self.place(node.text_range())
    }

    /// A node from its first token that is not part of an attribute.
    pub fn bytes(&self, node: &SyntaxNode) -> Bytes {
        let outer = self.outer_bytes(node);
        let first_byte = self.source.text.as_bytes().get(outer.start);
        if !first_byte.is_some_and(|first| b"#/".contains(first)) {
            return outer;
        }
        let start = match leading_attributes(node).last() {
            Some(attribute) => attribute.last_token().and_then(|last| last.next_token()),
            None => node.first_token(),
        };
        let first = std::iter::successors(start, SyntaxToken::next_token)
            .find(|token| !token.kind().is_trivia());
        first.map_or(outer.end, |token| {
            self.token_bytes(&token).start.min(outer.end)
        })..outer.end
    }

    /// The attributes among tokens that were not parsed.
    pub fn attributes_among(&self, tokens: Tokens) -> Attributes {
        let (source, mut attributes) = (self.source, Attributes::default());
        for sign in source
            .trees(tokens)
            .filter(|&at| source.reads(at, &["#", "["]))
        {
            attributes.add(source, &self.options.cfg, source.inside(sign + 1));
        }
        attributes
    }

    pub fn attributes(&self, nodes: impl IntoIterator<Item = SyntaxNode>) -> Attributes {
        let mut attributes = Attributes::default();
        for node in nodes {
            let mut tokens = self.source.tokens_in(&self.outer_bytes(&node));
            if let Some(bracket) = tokens.find(|&index| self.source.word(index) == "[") {
                attributes.add(self.source, &self.options.cfg, self.source.inside(bracket));
            }
        }
        attributes
    }
}

pub(super) fn own_attributes(node: &SyntaxNode) -> impl Iterator<Item = SyntaxNode> + use<> {
    node.children()
        .filter(|child| child.kind() == SyntaxKind::ATTR)
}

/// The outer attributes of a node, which the parser hangs on its leftmost operand.
pub(super) fn leading_attributes(node: &SyntaxNode) -> Vec<SyntaxNode> {
    let at_start = |child: &SyntaxNode| child.text_range().start() == node.text_range().start();
    let leftmost = std::iter::successors(Some(node.clone()), |node| {
        node.first_child().filter(at_start)
    });
    let is_outer = |attribute: &SyntaxNode| {
        ast::Attr::cast(attribute.clone()).is_some_and(|it| it.excl_token().is_none())
    };
    let first_attributes = |node: SyntaxNode| {
        node.children()
            .take_while(|child| child.kind() == SyntaxKind::ATTR)
    };
    leftmost
        .flat_map(first_attributes)
        .filter(is_outer)
        .collect()
}
