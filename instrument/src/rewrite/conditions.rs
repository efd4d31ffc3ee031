//! `if`, `while` and match guards: places the code of each outcome that a [`Decision`] plans.
//!
//! An outcome that alone leads to a body is counted at the start of that body. Others are spliced
//! into their leaf, with lazy operators and literals only, so that definite initialisation, moves
//! and constant folding see the original control flow. A `let` cannot be wrapped: its failure is
//! counted in the `else`, by a local that says which `let` was being tried.

use super::decision::{Decision, Leaf};
use super::plan::{NUMBER_SUFFIX, Piece};
use super::recorder::text;
use super::statements::{Entry, jumps_away};
use super::walker::{Walker, own_attributes};
use covdata::RegionKind;
use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{self, HasLoopBody};

/// The code that a condition leaves for its caller to place.
#[derive(Default)]
struct Exits {
    /// For the start of the body.
    when_true: Exit,
    /// For wherever control goes instead.
    when_false: Exit,
}

#[derive(Default)]
struct Exit {
    /// The unit that counts this exit, if one outcome alone leads here.
    unit: Option<u32>,
    code: Vec<Piece>,
}

/// What the syntax around a condition offers.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// Code can be put where the condition is false.
    WithElse,
    /// The same, but control gets there also when the condition was not evaluated.
    Guard,
    WithoutElse,
}

impl Walker<'_> {
    /// Returns a unit that counts how often the expression ends, if there is one.
    pub fn if_expression(&mut self, expression: &ast::IfExpr) -> Option<u32> {
        let (Some(condition), Some(then)) = (expression.condition(), expression.then_branch())
        else {
            self.operands(expression.syntax());
            return None;
        };
        let (bytes, then_bytes) = (
            self.bytes(expression.syntax()),
            self.outer_bytes(then.syntax()),
        );
        let otherwise = expression.else_branch();
        let is_whole = self.scope.transcriber.as_ref().is_none_or(|transcriber| {
            let keyword = expression.else_token().map(|token| self.token_bytes(&token).start);
            // A macro's argument may hold the `else`.
            let next = self.source.word(self.source.token_at(bytes.end));
            transcriber.repeat_together(&[bytes.start, then_bytes.start, keyword.unwrap_or(bytes.start), bytes.end - 1])
                && next != "$"
                && self.is_written_out(&then)
                && !matches!(&otherwise, Some(ast::ElseBranch::Block(block)) if !self.is_written_out(block))
        });
        if !is_whole {
            self.operands(expression.syntax());
            return None;
        }
        let exits = self.condition(&condition, Context::WithElse);
        // The temporaries of a `let` can be dropped after the `else`, and a drop can panic.
        let ends = exits.when_false.unit.filter(|_| {
            otherwise.is_none()
                && self.scope.transcriber.is_none()
                && jumps_away(&then)
                && !Decision::of(self, &condition).has_let()
        });
        let entry = self.entry(exits.when_true, then.syntax());
        self.block(&then, Some(entry));
        match otherwise {
            Some(ast::ElseBranch::Block(block)) => {
                let entry = self.entry(exits.when_false, block.syntax());
                self.block(&block, Some(entry));
            }
            Some(ast::ElseBranch::IfExpr(next)) => {
                let entry = self.entry(exits.when_false, next.syntax());
                self.body(
                    &next.into(),
                    RegionKind::Statement,
                    bytes.start,
                    Some(entry),
                );
            }
            None if exits.when_false.code.is_empty() => {}
            None => self.insert(
                bytes.end,
                [
                    vec![text(" else {")],
                    exits.when_false.code,
                    vec![text("}")],
                ]
                .concat(),
            ),
        }
        ends
    }

    pub fn while_expression(&mut self, expression: &ast::WhileExpr) {
        let (Some(condition), Some(body), Some(keyword)) = (
            expression.condition(),
            expression.loop_body(),
            expression.while_token(),
        ) else {
            return self.operands(expression.syntax());
        };
        let (keyword, end) = (
            self.token_bytes(&keyword),
            self.outer_bytes(body.syntax()).end,
        );
        if !self.is_written_out(&body) || !self.repeat_together(&[keyword.start, end - 1]) {
            return self.operands(expression.syntax());
        }
        let decision = Decision::of(self, &condition);
        if !decision.has_let() && !decision.is_opaque {
            let exits = self.condition(&condition, Context::WithoutElse);
            let entry = self.entry(exits.when_true, body.syntax());
            return self.block(&body, Some(entry));
        }
        // The compiler's own desugaring gives the condition an `else`.
        let (start, outer_locals) = (self.before(keyword.start), self.scope.locals);
        self.insert(start, [text(" loop {")]);
        self.keep_room_for_locals(start);
        self.replace(keyword, text("if   "));
        let exits = self.condition(&condition, Context::WithElse);
        // They can only be lint levels, which are not allowed in an `if` and are capped anyway.
        for attribute in body
            .stmt_list()
            .iter()
            .flat_map(|list| own_attributes(list.syntax()))
        {
            let bytes = self.outer_bytes(&attribute);
            let newlines: String = self.source.text[bytes.clone()].matches('\n').collect();
            self.replace(bytes, text(newlines));
        }
        let entry = self.entry(exits.when_true, body.syntax());
        self.block(&body, Some(entry));
        self.insert(
            end,
            [
                vec![text(" else {")],
                exits.when_false.code,
                vec![text(" break }}")],
            ]
            .concat(),
        );
        self.scope.locals = outer_locals;
    }

    pub fn arm(&mut self, arm: &ast::MatchArm) {
        let (Some(body), Some(arrow)) = (arm.expr(), arm.fat_arrow_token()) else {
            return;
        };
        let (arrow, body_bytes) = (
            self.token_bytes(&arrow).start,
            self.outer_bytes(body.syntax()),
        );
        let Some(condition) = arm.guard().and_then(|guard| guard.condition()) else {
            return self.body(&body, RegionKind::Arm, arrow, None);
        };
        let decision = Decision::of(self, &condition);
        let places = [
            self.outer_bytes(condition.syntax()).start,
            arrow,
            body_bytes.start,
            body_bytes.end - 1,
        ];
        let lacks_means =
            decision.has_let() && (self.scope.locals.is_none() || self.scope.transcriber.is_some());
        let is_open_ended = !body.is_block_like() && self.may_extend(&body_bytes);
        if decision.is_opaque || lacks_means || is_open_ended || !self.repeat_together(&places) {
            self.expression(condition.syntax());
            return self.body(&body, RegionKind::Arm, arrow, None);
        }
        let context = if decision.has_let() {
            Context::Guard
        } else {
            Context::WithoutElse
        };
        let exits = self.condition(&condition, context);
        let entry = self.entry(exits.when_true, body.syntax());
        self.body(&body, RegionKind::Arm, arrow, Some(entry));
        if context == Context::Guard {
            // An arm that never matches stands in for the `else`.
            let open = if arm.comma_token().is_some() {
                " _ if {"
            } else {
                ", _ if {"
            };
            let arm_end = self.outer_bytes(arm.syntax()).end;
            self.insert(
                arm_end,
                [
                    vec![text(open)],
                    exits.when_false.code,
                    vec![text(" false } => loop {},")],
                ]
                .concat(),
            );
        }
    }

    fn entry(&mut self, mut exit: Exit, target: &ra_ap_syntax::SyntaxNode) -> Entry {
        let unit = exit.unit.unwrap_or_else(|| {
            let unit = self.unit(&self.outer_bytes(target));
            exit.code.push(Piece::Probe(unit));
            unit
        });
        (unit, exit.code)
    }

    fn condition(&mut self, condition: &ast::Expr, context: Context) -> Exits {
        let decision = Decision::of(self, condition);
        let needs_memory =
            decision.has_let() && (decision.leaves.len() > 1 || context == Context::Guard);
        // A `let` that comes first is being tried from the start: an operand before it would be a
        // new path to the `else`. A guard has no choice, as it may not be evaluated at all.
        let initial = u32::from(decision.leaves[0].is_let && context != Context::Guard);
        let trying = needs_memory.then(|| self.local(initial)).flatten();
        let mut decision = if needs_memory && trying.is_none() {
            Decision::whole(condition)
        } else {
            decision
        };
        decision.record(self);
        let (mut exits, mut failures) = (Exits::default(), Vec::new());
        for (index, leaf) in decision.leaves.iter().enumerate() {
            let bytes = self.outer_bytes(leaf.expression.syntax());
            let [mut when_true, mut when_false] =
                [true, false].map(|value| Some(decision.outcome(index, value)));
            for (value, code) in [(true, &mut when_true), (false, &mut when_false)] {
                match decision.sole_exit(index, value) {
                    Some(true) => exits.when_true = leaf.exit(value, code.take()),
                    Some(false) if context == Context::WithElse => {
                        exits.when_false = leaf.exit(value, code.take())
                    }
                    _ => {}
                }
            }
            let Some(trying) = trying.as_ref().filter(|_| leaf.is_let) else {
                self.splice(leaf, when_true, when_false);
                continue;
            };
            if index > 0 || initial == 0 {
                self.insert(
                    self.before(bytes.start),
                    [text(format!(
                        " {{ {trying} = {}{NUMBER_SUFFIX}; true }} && ",
                        index + 1
                    ))],
                );
            }
            self.expression(leaf.expression.syntax());
            if let Some(code) = when_true {
                self.insert(
                    bytes.end,
                    [
                        vec![text(format!(" && {{ {trying} = 0{NUMBER_SUFFIX};"))],
                        code,
                        vec![text(" true }")],
                    ]
                    .concat(),
                );
            }
            failures.extend(
                [
                    vec![text(format!(" {}{NUMBER_SUFFIX} => {{", index + 1))],
                    when_false.unwrap_or_default(),
                    vec![text("}")],
                ]
                .concat(),
            );
        }
        if let Some(trying) = trying {
            let reset = text(format!(" {trying} = {initial}{NUMBER_SUFFIX};"));
            exits.when_true.code.push(reset.clone());
            let dispatch = [
                vec![text(format!(" match {trying} {{"))],
                failures,
                vec![text(" _ => {} }"), reset],
            ];
            exits.when_false.code.extend(dispatch.concat());
        }
        exits
    }

    /// `C` becomes `((C) && ({ T true } || true) || { F true } && false)`, less what is not needed.
    fn splice(
        &mut self,
        leaf: &Leaf,
        when_true: Option<Vec<Piece>>,
        when_false: Option<Vec<Piece>>,
    ) {
        let bytes = self.outer_bytes(leaf.expression.syntax());
        if when_true.is_none() && when_false.is_none() {
            return self.expression(leaf.expression.syntax());
        }
        // Not on an earlier line: an index that panics reports the place of its parentheses.
        self.insert(bytes.start, [text(" ((")]);
        self.expression(leaf.expression.syntax());
        self.insert(bytes.end, [text(")")]);
        for (open, code, close) in [
            (" && ({", when_true, " true } || true)"),
            (" || {", when_false, " true } && false"),
        ] {
            if let Some(code) = code {
                self.insert(
                    bytes.end,
                    [vec![text(open)], code, vec![text(close)]].concat(),
                );
            }
        }
        self.insert(bytes.end, [text(")")]);
    }
}

impl Leaf {
    fn exit(&self, value: bool, code: Option<Vec<Piece>>) -> Exit {
        Exit {
            unit: Some(self.unit(value)),
            code: code.unwrap_or_default(),
        }
    }
}
