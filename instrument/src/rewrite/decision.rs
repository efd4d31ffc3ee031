//! Splits a condition into leaves, and plans what to count at each outcome of each.
//!
//! For MC/DC every path through the leaves has a unit. A local adds up the path's number as it is
//! taken, so recursion, threads and `.await` cannot mix two evaluations.

use super::plan::{NUMBER_SUFFIX, Piece};
use super::recorder::text;
use super::walker::Walker;
use covdata::{BranchKind, Condition, Next};
use ra_ap_syntax::AstNode;
use ra_ap_syntax::ast::{self, BinaryOp, LogicOp, UnaryOp};

/// The most conditions in a decision whose vectors are recorded.
const MAX_CONDITIONS: usize = 16;
/// The most paths through a decision whose vectors are recorded.
const MAX_VECTORS: u32 = 256;

pub(super) struct Leaf {
    pub expression: ast::Expr,
    pub is_let: bool,
    /// What follows when it is false, and when it is true.
    next: [Next; 2],
    true_unit: u32,
}

impl Leaf {
    pub fn unit(&self, value: bool) -> u32 {
        self.true_unit + u32::from(!value)
    }
}

pub(super) struct Decision {
    expression: ast::Expr,
    /// In source order.
    pub leaves: Vec<Leaf>,
    /// Whether a macro's argument could hold operators of its own, so that no leaf may be wrapped.
    pub is_opaque: bool,
    /// The unit of the first path, and the local that holds the number of this one so far.
    vectors: Option<(u32, String)>,
    /// The number of paths from each leaf to the end.
    paths: Vec<u32>,
    /// How many edges lead to false, and to true.
    exits: [usize; 2],
}

impl Decision {
    pub fn of(walker: &Walker, condition: &ast::Expr) -> Self {
        let mut leaves = Vec::new();
        split(
            condition,
            [Next::Outcome(false), Next::Outcome(true)],
            &mut leaves,
        );
        let is_opaque = walker
            .scope
            .transcriber
            .as_ref()
            .is_some_and(|transcriber| {
                let start = condition
                    .syntax()
                    .parent()
                    .map_or(0, |owner| walker.bytes(&owner).start);
                leaves.iter().any(|leaf| {
                    transcriber.is_opaque(
                        walker.source,
                        start,
                        &walker.outer_bytes(leaf.expression.syntax()),
                    )
                })
            });
        if is_opaque {
            return Self {
                is_opaque,
                ..Self::whole(condition)
            };
        }
        // They were found last first.
        leaves.reverse();
        let last = leaves.len() as u32 - 1;
        for next in leaves.iter_mut().flat_map(|leaf| &mut leaf.next) {
            if let Next::Condition(index) = next {
                *index = last - *index;
            }
        }
        Self::new(condition, leaves)
    }

    /// The condition as a single leaf.
    pub fn whole(condition: &ast::Expr) -> Self {
        Self::new(
            condition,
            vec![leaf(condition, [Next::Outcome(false), Next::Outcome(true)])],
        )
    }

    fn new(expression: &ast::Expr, leaves: Vec<Leaf>) -> Self {
        let edges = || leaves.iter().flat_map(|leaf| leaf.next);
        let exits =
            [false, true].map(|value| edges().filter(|&next| next == Next::Outcome(value)).count());
        let paths = vec![0; leaves.len()];
        let mut this = Self {
            expression: expression.clone(),
            leaves,
            is_opaque: false,
            vectors: None,
            paths,
            exits,
        };
        for index in (0..this.leaves.len()).rev() {
            let [when_false, when_true] = this.leaves[index].next.map(|next| this.paths_from(next));
            this.paths[index] = when_false.saturating_add(when_true);
        }
        this
    }

    fn paths_from(&self, next: Next) -> u32 {
        match next {
            Next::Condition(index) => self.paths[index as usize],
            Next::Outcome(_) => 1,
        }
    }

    pub fn has_let(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.is_let)
    }

    /// Gives each leaf its branch, and with MC/DC each path its unit.
    pub fn record(&mut self, walker: &mut Walker) {
        let mut conditions = Vec::new();
        for leaf in &mut self.leaves {
            let kind = if leaf.is_let {
                BranchKind::Pattern
            } else {
                BranchKind::Condition
            };
            let branch;
            (leaf.true_unit, branch) = walker.branch(&walker.bytes(leaf.expression.syntax()), kind);
            let [when_false, when_true] = leaf.next;
            conditions.extend(branch.map(|branch| Condition {
                branch,
                when_true,
                when_false,
            }));
        }
        // A decision with an excluded or constant condition could never be completed.
        if !walker.options.mcdc || conditions.len() < self.leaves.len().max(2) {
            return;
        }
        let bytes = walker.bytes(self.expression.syntax());
        let is_within_limits = conditions.len() <= MAX_CONDITIONS && self.paths[0] <= MAX_VECTORS;
        self.vectors = is_within_limits
            .then(|| walker.local(0))
            .flatten()
            .map(|local| {
                let units: Vec<_> = (0..self.paths[0]).map(|_| walker.unit(&bytes)).collect();
                (units[0], local)
            });
        let (span, first_vector) = (
            walker.source.span(&bytes),
            self.vectors.as_ref().map(|(first, _)| *first),
        );
        if let Some(detail) = walker.detail() {
            detail.decisions.push(covdata::Decision {
                span,
                conditions,
                first_vector,
            });
        }
    }

    /// The value of the whole, if this outcome of a leaf is the only way to get that value.
    pub fn sole_exit(&self, leaf: usize, value: bool) -> Option<bool> {
        match self.leaves[leaf].next[usize::from(value)] {
            Next::Outcome(result) if self.exits[usize::from(result)] == 1 => Some(result),
            _ => None,
        }
    }

    /// The statements to run when a leaf turns out to have `value`.
    pub fn outcome(&self, index: usize, value: bool) -> Vec<Piece> {
        let leaf = &self.leaves[index];
        let mut code = vec![Piece::Probe(leaf.unit(value))];
        let Some((first, path)) = &self.vectors else {
            return code;
        };
        // Paths are numbered true edge first, so the false edge passes over all of those.
        let step = if value {
            0
        } else {
            self.paths_from(leaf.next[1])
        };
        match (leaf.next[usize::from(value)], index) {
            (Next::Outcome(_), 0) => code.push(Piece::Probe(first + step)),
            (Next::Outcome(_), _) => {
                code.extend([
                    Piece::Module,
                    text("::hit("),
                    Piece::Slot(first + step),
                    text(format!(" + {path});")),
                ]);
            }
            (Next::Condition(_), 0) => code.push(text(format!(" {path} = {step}{NUMBER_SUFFIX};"))),
            (Next::Condition(_), _) => {
                code.push(text(format!(" {path} += {step}{NUMBER_SUFFIX};")))
            }
        }
        code
    }
}

fn leaf(expression: &ast::Expr, next: [Next; 2]) -> Leaf {
    Leaf {
        expression: expression.clone(),
        is_let: matches!(expression, ast::Expr::LetExpr(_)),
        next,
        true_unit: 0,
    }
}

/// Adds the leaves of `expression` from right to left, and returns the first that is evaluated.
fn split(expression: &ast::Expr, next: [Next; 2], leaves: &mut Vec<Leaf>) -> Next {
    match structure(expression) {
        Some(Structure::Same(inner)) => split(&inner, next, leaves),
        Some(Structure::Not(inner)) => split(&inner, [next[1], next[0]], leaves),
        Some(Structure::Both(left, right)) => {
            let right = split(&right, next, leaves);
            split(&left, [next[0], right], leaves)
        }
        Some(Structure::Either(left, right)) => {
            let right = split(&right, next, leaves);
            split(&left, [right, next[1]], leaves)
        }
        None => {
            leaves.push(leaf(expression, next));
            Next::Condition(leaves.len() as u32 - 1)
        }
    }
}

enum Structure {
    Same(ast::Expr),
    Not(ast::Expr),
    Both(ast::Expr, ast::Expr),
    Either(ast::Expr, ast::Expr),
}

/// How an expression splits, if it holds a `&&` or `||`. The operand of any other `!` need not be
/// a `bool`, so that `!` is part of its leaf.
fn structure(expression: &ast::Expr) -> Option<Structure> {
    let splits = |inner: &ast::Expr| structure(inner).is_some();
    match expression {
        ast::Expr::ParenExpr(it) => it.expr().filter(splits).map(Structure::Same),
        ast::Expr::PrefixExpr(it) if it.op_kind() == Some(UnaryOp::Not) => {
            it.expr().filter(splits).map(Structure::Not)
        }
        ast::Expr::BinExpr(it) => match it.op_kind()? {
            BinaryOp::LogicOp(LogicOp::And) => Some(Structure::Both(it.lhs()?, it.rhs()?)),
            BinaryOp::LogicOp(LogicOp::Or) => Some(Structure::Either(it.lhs()?, it.rhs()?)),
            _ => None,
        },
        _ => None,
    }
}
