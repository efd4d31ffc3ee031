//! Blocks and statements. Any statement may panic, exit or never resume, so the next gets a probe.

use super::plan::Piece;
use super::recorder::text;
use super::walker::{Walker, leading_attributes, own_attributes};
use covdata::{BranchKind, RegionKind};
use ra_ap_syntax::SyntaxKind::*;
use ra_ap_syntax::{AstNode, SyntaxNode, ast};

/// The unit that counts entries to some code, and the statements to put at its start.
pub(super) type Entry = (u32, Vec<Piece>);

impl Walker<'_> {
    /// Walks a block. Its first statement shares the unit of `entry`.
    pub fn block(&mut self, block: &ast::BlockExpr, entry: Option<Entry>) {
        let Some(list) = block.stmt_list().filter(|_| self.is_written_out(block)) else {
            return;
        };
        let running = entry.map(|(unit, code)| {
            let after_opening = own_attributes(list.syntax())
                .last()
                .map(|last| self.outer_bytes(&last).end);
            let after_opening = after_opening.unwrap_or(self.outer_bytes(list.syntax()).start + 1);
            let first = self.source.tokens.get(self.source.token_at(after_opening));
            self.insert(
                first.map_or(after_opening, |token| self.source.before(token.bytes.start)),
                code,
            );
            unit
        });
        self.statements(list.syntax(), running);
    }

    /// `running` is a unit whose count is how often control reaches the first statement.
    pub fn statements(&mut self, list: &SyntaxNode, mut running: Option<u32>) {
        let outer_locals = self.scope.locals;
        for node in list.children().filter(|node| node.kind() != ATTR) {
            if is_item(&node) {
                self.item(&node);
            } else if self.scope.open.is_none() {
                self.expression(&node);
            } else {
                let attributes = self.attributes(leading_attributes(&node));
                match attributes.skip {
                    Some(reason) => {
                        // Excluded code still runs, and may not come back.
                        running.take_if(|_| reason.kind == covdata::SkipKind::Excluded);
                        self.skipped(reason, &self.bytes(&node), |walker| {
                            _ = walker.statement(&node, None, "")
                        });
                    }
                    None => running = self.statement(&node, running, &attributes.conditions),
                }
            }
        }
        self.scope.locals = outer_locals;
    }

    /// Returns a unit that counts how often the statement ends, if there is one.
    fn statement(
        &mut self,
        node: &SyntaxNode,
        mut running: Option<u32>,
        conditions: &str,
    ) -> Option<u32> {
        let declaration = ast::LetStmt::cast(node.clone());
        if declaration
            .as_ref()
            .is_some_and(|it| it.initializer().is_none())
        {
            return running;
        }
        let (bytes, outer) = (self.bytes(node), self.outer_bytes(node));
        let (mut start, mut guard) = (Some(self.source.before(outer.start)), String::new());
        if let Some(transcriber) = &self.scope.transcriber {
            start = transcriber.statement_start(self.source, &outer);
            // A `cfg` here is decided where the macro is used, so the probe needs a copy.
            guard = conditions.to_owned();
            let block_start = node
                .parent()
                .map_or(0, |list| self.outer_bytes(&list).start);
            running.take_if(|_| {
                !guard.is_empty() || !transcriber.repeat_together(&[block_start, outer.start])
            });
        }
        let Some(start) = start else {
            self.scope.locals = None;
            self.operands(node);
            return None;
        };
        let unit = running.unwrap_or_else(|| {
            let unit = self.unit(&bytes);
            self.insert(start, [text(guard.clone()), Piece::Probe(unit)]);
            unit
        });
        self.region(&bytes, RegionKind::Statement, unit);
        self.keep_room_for_locals(start);
        self.scope.locals.take_if(|_| !guard.is_empty());
        let expression = if node.kind() == EXPR_STMT {
            node.first_child()?
        } else {
            node.clone()
        };
        if let Some(declaration) = declaration {
            return self.let_statement(&declaration, unit, guard.is_empty());
        }
        match ast::Expr::cast(expression.clone()) {
            Some(ast::Expr::BlockExpr(block)) if runs_at_once(&block) => {
                self.block(&block, Some((unit, Vec::new())))
            }
            Some(ast::Expr::IfExpr(it)) => return self.if_expression(&it),
            _ => self.expression_without_attributes(&expression),
        }
        None
    }

    fn let_statement(
        &mut self,
        declaration: &ast::LetStmt,
        unit: u32,
        is_certain: bool,
    ) -> Option<u32> {
        let value = declaration.initializer()?;
        let (bytes, in_macro) = (
            self.bytes(declaration.syntax()),
            self.scope.transcriber.is_some(),
        );
        let is_bare = !in_macro && own_attributes(value.syntax()).next().is_none();
        match &value {
            ast::Expr::BlockExpr(block) if is_bare && runs_at_once(block) => {
                self.block(block, Some((unit, Vec::new())))
            }
            _ => self.expression(value.syntax()),
        }
        let Some(otherwise) = declaration.let_else().and_then(|it| it.block_expr()) else {
            // A type could bring in a deref coercion, which is a call.
            let is_quiet = match value {
                ast::Expr::Literal(_) | ast::Expr::ClosureExpr(_) => true,
                ast::Expr::PathExpr(_) => declaration.ty().is_none(),
                _ => false,
            };
            let binds_all = matches!(declaration.pat()?, ast::Pat::IdentPat(_));
            return (is_quiet && binds_all && !in_macro).then_some(unit);
        };
        if !(is_certain
            && self.is_written_out(&otherwise)
            && self.repeat_together(&[bytes.start, bytes.end - 1]))
        {
            self.block(&otherwise, None);
            return None;
        }
        let (matched, _) = self.branch(
            &(bytes.start..self.outer_bytes(value.syntax()).end),
            BranchKind::Pattern,
        );
        self.block(
            &otherwise,
            Some((matched + 1, vec![Piece::Probe(matched + 1)])),
        );
        self.insert(bytes.end, [Piece::Probe(matched)]);
        (!in_macro).then_some(matched)
    }

    /// Walks the contents of a macro's braces, which may be items, statements or one expression.
    /// A probe at their top level would break the last and the first.
    pub fn loose_statements(&mut self, list: &SyntaxNode) {
        let code: Vec<_> = list
            .children()
            .filter(|node| node.kind() != ATTR && !is_item(node))
            .collect();
        let is_plain_statement = |node: &SyntaxNode| {
            let bytes = self.outer_bytes(node);
            let could_be_item = node
                .first_child()
                .is_some_and(|child| self.may_be_item(&child))
                || self
                    .scope
                    .transcriber
                    .as_ref()
                    .is_some_and(|body| body.has_fragment_at_edge(&bytes));
            node.kind() == LET_STMT || node.kind() == EXPR_STMT && code.len() > 1 && !could_be_item
        };
        if code.iter().any(is_plain_statement) {
            return self.statements(list, None);
        }
        for node in list.children() {
            if is_item(&node) {
                self.item(&node)
            } else {
                self.expression(&node)
            }
        }
    }
}

fn is_item(node: &SyntaxNode) -> bool {
    ast::Item::can_cast(node.kind()) && node.kind() != ASM_EXPR
}

/// Whether the block ends in a jump, so that control never reaches what follows it.
pub(super) fn jumps_away(block: &ast::BlockExpr) -> bool {
    let last = block.stmt_list().and_then(|it| it.syntax().last_child());
    // An attribute could be a `cfg` that removes it.
    let last = last.filter(|last| leading_attributes(last).is_empty());
    let last = last.and_then(|last| match last.kind() {
        EXPR_STMT => last.first_child(),
        _ => Some(last),
    });
    last.is_some_and(|last| matches!(last.kind(), RETURN_EXPR | BREAK_EXPR | CONTINUE_EXPR))
}

/// Whether control enters the block's statements as soon as it reaches the block.
pub(super) fn runs_at_once(block: &ast::BlockExpr) -> bool {
    block.async_token().is_none() && block.const_token().is_none() && block.gen_token().is_none()
}
