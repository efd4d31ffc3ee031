//! Decisions in the JSON export.

use super::Verdict;
use crate::export::json::span;
use serde::Serialize;

/// A decision, with what its vectors show.
#[derive(Serialize)]
pub struct DecisionRecord {
    span: [u32; 4],
    measured: bool,
    conditions: Vec<ConditionRecord>,
    /// Those that ran, and those that the conditions ask for.
    vectors: Vec<VectorRecord>,
}

#[derive(Serialize)]
struct ConditionRecord {
    span: [u32; 4],
    shown: Option<bool>,
    /// The vectors that a test must add to show it.
    missing: Vec<Vec<Option<bool>>>,
}

#[derive(Serialize)]
struct VectorRecord {
    values: Vec<Option<bool>>,
    outcome: bool,
    count: u64,
}

impl From<Verdict> for DecisionRecord {
    fn from(verdict: Verdict) -> Self {
        let analysis = verdict.analysis.as_ref();
        let conditions = verdict
            .conditions
            .iter()
            .enumerate()
            .map(|(index, subject)| {
                let missing = analysis.into_iter().flat_map(|analysis| {
                    analysis
                        .missing(index)
                        .map(|number| analysis.vectors[number].values.clone())
                });
                ConditionRecord {
                    span: span(subject.span),
                    shown: analysis.map(|analysis| analysis.is_shown(index)),
                    missing: missing.collect(),
                }
            });
        let vectors = analysis
            .into_iter()
            .flat_map(|analysis| analysis.worth_listing());
        let vectors = vectors.map(|(_, vector)| VectorRecord {
            values: vector.values.clone(),
            outcome: vector.outcome,
            count: vector.count,
        });
        Self {
            span: span(verdict.span),
            measured: analysis.is_some(),
            conditions: conditions.collect(),
            vectors: vectors.collect(),
        }
    }
}
