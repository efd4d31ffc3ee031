//! Expressions: finds the blocks, arms, closures and `?` within them.

use super::plan::{Form, Piece};
use super::recorder::text;
use super::statements::{Entry, runs_at_once};
use super::walker::{Walker, own_attributes};
use covdata::{BranchKind, FunctionKind, RegionKind};
use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{AstNode, SyntaxNode, ast};

impl Walker<'_> {
    /// Walks any node that is not an item.
    pub fn expression(&mut self, node: &SyntaxNode) {
        let kind = node.kind();
        let holds_no_code = matches!(
            kind,
            LITERAL | PATH_EXPR | PATH | NAME | NAME_REF | ATTR | PARAM_LIST | GENERIC_ARG_LIST
        );
        if holds_no_code || ast::Type::can_cast(kind) || ast::Pat::can_cast(kind) {
            return;
        }
        if ast::Item::can_cast(kind) {
            return self.item(node);
        }
        let has_attributes = self
            .source
            .text
            .as_bytes()
            .get(self.outer_bytes(node).start)
            == Some(&b'#');
        match has_attributes
            .then(|| self.attributes(own_attributes(node)).skip)
            .flatten()
        {
            Some(reason) => self.skipped(reason, &self.bytes(node), |walker| {
                walker.expression_without_attributes(node)
            }),
            None => self.expression_without_attributes(node),
        }
    }

    pub fn operands(&mut self, node: &SyntaxNode) {
        node.children().for_each(|child| self.expression(&child));
    }

    pub fn expression_without_attributes(&mut self, node: &SyntaxNode) {
        let is_open = self.scope.open.is_some();
        if let Some(arm) = ast::MatchArm::cast(node.clone()).filter(|_| is_open) {
            return self.arm(&arm);
        }
        match ast::Expr::cast(node.clone()) {
            Some(ast::Expr::BlockExpr(block)) if block.const_token().is_some() => {
                self.at_compile_time(|walker| walker.block(&block, None));
            }
            Some(ast::Expr::BlockExpr(block)) if !runs_at_once(&block) => {
                self.at_run_time("{async}", node, |walker| walker.block(&block, None));
            }
            Some(ast::Expr::BlockExpr(block)) => self.block(&block, None),
            Some(ast::Expr::ClosureExpr(closure)) => {
                self.at_run_time("{closure}", node, |walker| {
                    let anchor = closure
                        .param_list()
                        .map_or(0, |it| walker.outer_bytes(it.syntax()).start);
                    closure
                        .body()
                        .iter()
                        .for_each(|body| walker.body(body, RegionKind::Closure, anchor, None));
                })
            }
            Some(ast::Expr::ArrayExpr(array)) if array.semicolon_token().is_some() => {
                let mut operands = array.exprs();
                operands
                    .next()
                    .iter()
                    .for_each(|value| self.expression(value.syntax()));
                self.at_compile_time(|walker| {
                    operands.for_each(|length| walker.expression(length.syntax()))
                });
            }
            Some(ast::Expr::MacroExpr(it)) => it
                .macro_call()
                .iter()
                .for_each(|call| self.macro_call(call, false)),
            Some(ast::Expr::TryExpr(it)) if is_open => self.question_mark(&it),
            Some(ast::Expr::IfExpr(it)) if is_open => _ = self.if_expression(&it),
            Some(ast::Expr::WhileExpr(it)) if is_open => self.while_expression(&it),
            _ => self.operands(node),
        }
    }

    fn at_compile_time(&mut self, walk: impl FnOnce(&mut Self)) {
        self.scoped(|walker| {
            (walker.scope.open, walker.scope.locals) = (None, None);
            walk(walker);
        });
    }

    /// Walks code that runs even if what encloses it is a constant.
    fn at_run_time(&mut self, name: &str, node: &SyntaxNode, walk: impl FnOnce(&mut Self)) {
        let bytes = self.bytes(node);
        if self.scope.open.is_some() {
            // Using a local of the enclosing function would be a capture.
            let outer_locals = self.scope.locals.take();
            self.entered_from_anywhere(walk);
            self.scope.locals = outer_locals;
        } else if !self.has_errors(&bytes) {
            self.candidate(name, FunctionKind::Fragment, &bytes, walk);
        }
    }

    /// Walks an expression that runs outside any function, such as a lazy static's initialiser.
    pub fn lone_expression(&mut self, name: &str, node: &SyntaxNode) {
        let Some(expression) = ast::Expr::cast(node.clone()) else {
            return;
        };
        let is_constant =
            matches!(&expression, ast::Expr::BlockExpr(block) if !runs_at_once(block));
        if is_constant || !expression.is_block_like() {
            return self.expression(node);
        }
        self.scope.form = self.scope.form.max(Form::Anywhere);
        self.at_run_time(name, node, |walker| {
            walker.body(
                &expression,
                RegionKind::Statement,
                walker.bytes(node).start,
                None,
            );
        });
    }

    /// Walks the body of an arm or closure, which is a temporary scope already and so can take
    /// braces. `anchor` is a place in the syntax that leads up to it.
    pub fn body(
        &mut self,
        body: &ast::Expr,
        kind: RegionKind,
        anchor: usize,
        entry: Option<Entry>,
    ) {
        let bytes = self.outer_bytes(body.syntax());
        if !self.repeat_together(&[anchor, bytes.start, bytes.end - 1])
            || !body.is_block_like() && self.may_extend(&bytes)
        {
            return self.expression(body.syntax());
        }
        let (unit, code) = entry.unwrap_or_else(|| {
            let unit = self.unit(&bytes);
            (unit, vec![Piece::Probe(unit)])
        });
        self.region(&self.bytes(body.syntax()), kind, unit);
        if let ast::Expr::BlockExpr(block) = body
            && runs_at_once(block)
            && self.is_written_out(block)
        {
            return self.block(block, Some((unit, code)));
        }
        let (start, outer_locals) = (self.before(bytes.start), self.scope.locals);
        let (open, close) = if would_end_a_statement(body) {
            ("(", ")}")
        } else {
            ("", "}")
        };
        self.insert(start, [text("{")].into_iter().chain(code));
        self.keep_room_for_locals(start);
        self.insert(start, [text(open)]);
        self.expression(body.syntax());
        self.insert(bytes.end, [text(close)]);
        self.scope.locals = outer_locals;
    }

    /// `E?` becomes `tried(E, n)?`. The operator moves `E` into a generic function already.
    fn question_mark(&mut self, expression: &ast::TryExpr) {
        let (Some(operand), Some(mark)) = (expression.expr(), expression.question_mark_token())
        else {
            return;
        };
        let (start, mark) = (self.bytes(operand.syntax()).start, self.token_bytes(&mark));
        let is_unknown = self
            .scope
            .transcriber
            .as_ref()
            .is_some_and(|body| body.is_unknown_token(start));
        if is_unknown
            || self.may_extend(&(start..mark.start))
            || !self.repeat_together(&[start, mark.start - 1, mark.start])
        {
            return self.expression(operand.syntax());
        }
        // Text before the operand would move its column, and on the line above, the line of a
        // conversion's `Location`. A method avoids both, but needs a type that is known by now.
        let is_call = matches!(
            operand,
            ast::Expr::CallExpr(_)
                | ast::Expr::MethodCallExpr(_)
                | ast::Expr::AwaitExpr(_)
                | ast::Expr::TryExpr(_)
        );
        let begins_line = self.source.line(self.before(start)) < self.source.line(start);
        let as_method = is_call && begins_line && self.declare(" use crate::__cover::Tried as _;");
        if !as_method {
            self.insert(start, [Piece::Module, text("::tried(")]);
        }
        self.expression(operand.syntax());
        let (went_on, _) = self.branch(&mark, BranchKind::Try);
        self.insert(
            mark.start,
            [
                text(if as_method { ".__cover_tried(" } else { ", " }),
                Piece::Slot(went_on),
                text(")"),
            ],
        );
    }
}

/// Whether the expression would be cut short, or expanded as statements, at the start of one.
fn would_end_a_statement(expression: &ast::Expr) -> bool {
    let start = expression.syntax().text_range().start();
    let leftmost =
        std::iter::successors(Some(expression.syntax().clone()), SyntaxNode::first_child);
    let mut leftmost = leftmost
        .take_while(|node| node.text_range().start() == start)
        .filter_map(ast::Expr::cast);
    leftmost.any(|operand| match &operand {
        ast::Expr::MacroExpr(call) => call
            .syntax()
            .last_token()
            .is_some_and(|last| last.kind() == R_CURLY),
        _ => operand.is_block_like() && operand != *expression,
    })
}
