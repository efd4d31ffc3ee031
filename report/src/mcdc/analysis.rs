//! Masking MC/DC over the evaluation graph of one decision.
//!
//! A vector *shows* a condition if flipping that condition alone could flip the outcome, for some
//! values of the conditions that the vector did not evaluate. A condition is covered when the
//! vectors that ran show it both true and false.

use crate::model::{Condition, Next, Ratio};

/// The most conditions that a measured decision has.
pub const MAX_CONDITIONS: usize = 16;
/// The most vectors that a measured decision has.
pub const MAX_VECTORS: usize = 256;

/// One way through a decision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vector {
    /// Each condition's value, or `None` where short-circuiting skipped it.
    pub values: Vec<Option<bool>>,
    /// The value of the decision.
    pub outcome: bool,
    /// How often the decision went this way.
    pub count: u64,
    /// For each condition, whether it decides the outcome on its own here.
    pub shows: Vec<bool>,
}

/// The two vectors that show a condition's effect, as indices. They are vectors that ran where
/// there are any, and otherwise the ones to add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The vector in which it is true.
    pub when_true: usize,
    /// The vector in which it is false.
    pub when_false: usize,
}

impl Pair {
    /// Whether the vector with this number is one of the two.
    pub fn holds(&self, number: usize) -> bool {
        self.when_true == number || self.when_false == number
    }
}

/// What the vectors that ran say about a decision.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Analysis {
    /// Every possible vector, in the order of the decision's counters.
    pub vectors: Vec<Vector>,
    /// One for each condition.
    pub pairs: Vec<Pair>,
}

impl Analysis {
    /// Analyses a decision, given how often each vector ran by its number.
    ///
    /// Returns `None` if the graph is past the limits or is not that of a Boolean expression.
    pub fn new(graph: &[Condition], count: impl Fn(usize) -> u64) -> Option<Self> {
        if !is_well_formed(graph) {
            return None;
        }
        let mut vectors = Vec::new();
        walk(
            graph,
            Next::Condition(0),
            &mut vec![None; graph.len()],
            &mut vectors,
        )?;
        for (number, vector) in vectors.iter_mut().enumerate() {
            vector.count = count(number);
        }
        let pairs = choose_pairs(&vectors, graph.len())?;
        Some(Self { vectors, pairs })
    }

    /// The vectors that a test must still add to cover `condition`: none, one or two.
    pub fn missing(&self, condition: usize) -> impl Iterator<Item = usize> {
        let pair = self.pairs[condition];
        [pair.when_true, pair.when_false]
            .into_iter()
            .filter(|&number| self.vectors[number].count == 0)
    }

    /// Whether `condition` was shown to affect the outcome on its own.
    pub fn is_shown(&self, condition: usize) -> bool {
        self.missing(condition).next().is_none()
    }

    /// How many of the conditions were shown.
    pub fn ratio(&self) -> Ratio {
        (0..self.pairs.len())
            .map(|condition| self.is_shown(condition))
            .collect()
    }

    /// The vectors that ran and then those to add, each with its number.
    pub fn worth_listing(&self) -> impl Iterator<Item = (usize, &Vector)> {
        let all = self.vectors.iter().enumerate();
        let wanted = all.clone().filter(|&(number, vector)| {
            vector.count == 0 && self.pairs.iter().any(|pair| pair.holds(number))
        });
        all.filter(|(_, vector)| vector.count > 0).chain(wanted)
    }

    /// Whether the decision was ever evaluated to its end.
    pub fn was_reached(&self) -> bool {
        self.vectors.iter().any(|vector| vector.count > 0)
    }
}

fn is_well_formed(graph: &[Condition]) -> bool {
    let leads_forwards = |from: usize, edge: Next| match edge {
        Next::Condition(to) => (from + 1..graph.len()).contains(&(to as usize)),
        Next::Outcome(_) => true,
    };
    (1..=MAX_CONDITIONS).contains(&graph.len())
        && graph.iter().enumerate().all(|(index, node)| {
            leads_forwards(index, node.when_true) && leads_forwards(index, node.when_false)
        })
}

fn edge(node: &Condition, value: bool) -> Next {
    if value {
        node.when_true
    } else {
        node.when_false
    }
}

/// Lists the paths from `at` depth first, true before false, as the counters are numbered.
fn walk(
    graph: &[Condition],
    at: Next,
    values: &mut [Option<bool>],
    vectors: &mut Vec<Vector>,
) -> Option<()> {
    match at {
        Next::Outcome(_) if vectors.len() == MAX_VECTORS => return None,
        Next::Outcome(outcome) => vectors.push(Vector {
            shows: deciding_conditions(graph, values, outcome),
            values: values.to_vec(),
            outcome,
            count: 0,
        }),
        Next::Condition(index) => {
            let index = index as usize;
            for value in [true, false] {
                values[index] = Some(value);
                walk(graph, edge(&graph[index], value), values, vectors)?;
            }
            values[index] = None;
        }
    }
    Some(())
}

/// For each condition, whether its other edge can lead to the other outcome while every later
/// condition that was evaluated keeps its value.
fn deciding_conditions(graph: &[Condition], values: &[Option<bool>], outcome: bool) -> Vec<bool> {
    let mut can_flip = vec![false; graph.len()];
    let mut decides = vec![false; graph.len()];
    for (index, node) in graph.iter().enumerate().rev() {
        let flips = |value| match edge(node, value) {
            Next::Outcome(other) => other != outcome,
            Next::Condition(next) => can_flip[next as usize],
        };
        (decides[index], can_flip[index]) = match values[index] {
            Some(value) => (flips(!value), flips(value)),
            None => (false, flips(true) || flips(false)),
        };
    }
    decides
}

/// Gives each condition a vector for each value. Those that ran come first; after them, whichever
/// settles the most that is still open, which keeps the list of tests to write short.
fn choose_pairs(vectors: &[Vector], conditions: usize) -> Option<Vec<Pair>> {
    let mut chosen = vec![[None; 2]; conditions];
    while chosen.iter().flatten().any(Option::is_none) {
        let settled_by = |vector: &Vector| -> Vec<(usize, usize)> {
            (0..conditions)
                .filter(|&condition| vector.shows[condition])
                .map(|condition| {
                    (
                        condition,
                        usize::from(vector.values[condition] == Some(true)),
                    )
                })
                .filter(|&(condition, side)| chosen[condition][side].is_none())
                .collect()
        };
        let (number, settled) = (vectors.iter().map(settled_by).enumerate().rev())
            .filter(|(_, settled)| !settled.is_empty())
            .max_by_key(|(number, settled)| (vectors[*number].count > 0, settled.len()))?;
        for (condition, side) in settled {
            chosen[condition][side] = Some(number);
        }
    }
    let pair = |[when_false, when_true]: [Option<usize>; 2]| {
        Some(Pair {
            when_true: when_true?,
            when_false: when_false?,
        })
    };
    chosen.into_iter().map(pair).collect()
}

#[cfg(test)]
mod tests;
