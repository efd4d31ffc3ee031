//! Finds out what unknown macros do with the code that they are given.
//!
//! A macro may run a body, quote it, drop it, reject it or count its tokens. The crate is expanded once with a
//! numbered mark for each probe, and where each mark ends up is the answer. Answers are kept until
//! the macros or the `cfg`s change.

use super::diagnostics::Message;
use super::marks;
use super::settings::short_digest;
use super::sources::{CandidateId, Sources};
use crate::rewrite::{Candidate, Edition, Reason};
use covdata::{FunctionKind, SkipKind};
use serde::{Deserialize, Serialize};
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

/// What became of a body. A later one overrides an earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Verdict {
    Dropped,
    Runs,
    RunsInConstFn,
    /// It runs, but its probes change something else that the macro writes.
    Steers,
    Quoted,
    Rejected,
}

impl Verdict {
    fn runs(self) -> bool {
        matches!(self, Self::Runs | Self::RunsInConstFn)
    }
}

/// The mark of each of some candidates.
pub(super) type Marks = HashMap<CandidateId, u64>;

/// The candidates that are inside unknown macros.
pub(super) struct Questions(Vec<Question>);

struct Question {
    id: CandidateId,
    /// Names the code as it is now.
    exact_key: String,
    /// Names a function whatever its body, so that editing one that runs asks nothing again.
    lasting_key: String,
    /// Whether it is about a use of the macro whose body it is in, rather than the definition.
    is_in_macro: bool,
    verdict: Option<Verdict>,
}

impl Questions {
    /// `circumstances` is everything outside the sources that an expansion depends on.
    pub fn new(sources: &Sources, circumstances: &str, known: &BTreeMap<String, Verdict>) -> Self {
        let mut asked = sources
            .probed()
            .filter_map(|(id, candidate)| Some((id, candidate, candidate.site.as_ref()?)))
            .peekable();
        if asked.peek().is_none() {
            return Self(Vec::new());
        }
        let macros: Vec<_> = sources.macro_definitions().map(|it| it.digest).collect();
        let calls = LazyCell::new(|| sources.digest_of_macro_calls());
        let (shared, names) = (
            short_digest(format!("{circumstances}{macros:?}")),
            sources.stable_names(),
        );
        let questions = asked.map(|(id, candidate, site)| {
            let (hash, kind) = candidate
                .function
                .detail
                .as_ref()
                .map(|detail| (detail.hash, detail.kind))
                .unwrap_or_default();
            let calls = if site.is_in_macro { &**calls } else { "" };
            let place = format!("{shared}{calls}{}{:?}", names[&id], site.frame);
            let exact_key = short_digest(format!("{place}{hash:?}"));
            let lasting_key = if kind == FunctionKind::Function {
                short_digest(&place)
            } else {
                exact_key.clone()
            };
            let verdict = known.get(&exact_key).or(known.get(&lasting_key)).copied();
            Question {
                id,
                exact_key,
                lasting_key,
                is_in_macro: site.is_in_macro,
                verdict,
            }
        });
        Self(questions.collect())
    }

    /// The mark of each candidate that has no verdict yet.
    pub fn marks(&self) -> Marks {
        let open = self
            .0
            .iter()
            .enumerate()
            .filter(|(_, question)| question.verdict.is_none());
        open.map(|(index, question)| (question.id, marks::number(index)))
            .collect()
    }

    /// Settles every open question from the expanded crate.
    pub fn answer(&mut self, expanded: &str, edition: Edition) {
        let mut found = vec![Verdict::Dropped; self.0.len()];
        for mark in marks::find(expanded, edition) {
            let question = self.0.get(mark.index);
            if question.is_some_and(|it| !(it.is_in_macro && mark.is_in_definition)) {
                found[mark.index] = mark.verdict.max(found[mark.index]);
            }
        }
        self.0
            .iter_mut()
            .zip(found)
            .for_each(|(question, found)| _ = question.verdict.get_or_insert(found));
    }

    /// Those of `asked` that run under a macro that could see their probes, grouped by macro.
    pub fn visible_to_macros(&self, asked: &Marks, sources: &Sources) -> Vec<Marks> {
        let mut groups = BTreeMap::<_, Marks>::new();
        for question in self
            .0
            .iter()
            .filter(|it| it.verdict.is_some_and(Verdict::runs))
        {
            let site = sources.candidate(question.id).site.as_ref();
            if let Some((site, &mark)) = site.zip(asked.get(&question.id)) {
                groups
                    .entry(site.name.clone())
                    .or_default()
                    .insert(question.id, mark);
            }
        }
        groups.retain(|name, _| !sources.takes_code_whole(name));
        groups.into_values().collect()
    }

    /// Records that these probes steer their macro.
    pub fn overrule(&mut self, steering: &Marks) {
        for question in self.0.iter_mut().filter(|it| steering.contains_key(&it.id)) {
            question.verdict = Some(Verdict::Steers);
        }
    }

    /// Settles the questions whose macros the errors point at, and says whether there were any.
    ///
    /// Functions get another try if a macro was given other code too, which is more often a
    /// misreading of its syntax.
    pub fn reject(&mut self, errors: &[Message], sources: &Sources, base: &Path) -> bool {
        let mut rejected = Vec::new();
        for (path, line) in errors.iter().flat_map(Message::places) {
            let file = sources.find(&base.join(path));
            let is_suspect = |&index: &usize| {
                let Question { id, verdict, .. } = self.0[index];
                let site = sources
                    .candidate(id)
                    .site
                    .as_ref()
                    .filter(|_| Some(id.0) == file);
                verdict.is_none() && site.is_some_and(|site| site.lines.contains(&line))
            };
            let (fragments, functions): (Vec<_>, Vec<_>) = (0..self.0.len())
                .filter(is_suspect)
                .partition(|&index| sources.candidate(self.0[index].id).function.literal);
            rejected.extend(if fragments.is_empty() {
                functions
            } else {
                fragments
            });
        }
        for &index in &rejected {
            self.0[index].verdict = Some(Verdict::Rejected);
        }
        !rejected.is_empty()
    }

    /// Leaves out what does not run, and returns what to remember. Without an expansion there is
    /// no verdict, and nothing is assumed.
    pub fn apply(self, sources: &mut Sources) -> BTreeMap<String, Verdict> {
        let mut known = BTreeMap::new();
        for Question {
            id,
            exact_key,
            lasting_key,
            verdict,
            ..
        } in self.0
        {
            let file = &mut sources.files[id.0];
            if file.is_extra && verdict == Some(Verdict::Quoted) {
                // It is data that happens to be Rust.
                file.name = None;
            }
            let candidate = &mut file.plan.candidates[id.1];
            if verdict == Some(Verdict::RunsInConstFn) {
                candidate.make_const();
            }
            reason(candidate, verdict)
                .into_iter()
                .for_each(|reason| candidate.leave_out(reason));
            known.extend(verdict.map(|verdict| {
                (
                    if verdict.runs() {
                        lasting_key
                    } else {
                        exact_key
                    },
                    verdict,
                )
            }));
        }
        known
    }
}

fn reason(candidate: &Candidate, verdict: Option<Verdict>) -> Option<Reason> {
    let site = candidate.site.as_ref()?;
    let (kind, what) = match verdict {
        Some(Verdict::Runs | Verdict::RunsInConstFn) => return None,
        Some(Verdict::Dropped) if site.wraps_items => (SkipKind::NotCompiled, "leaves it out"),
        Some(Verdict::Dropped) => (SkipKind::NotMeasured, "does not pass it on as code"),
        Some(Verdict::Steers) => (SkipKind::NotMeasured, "expands differently with probes"),
        Some(Verdict::Quoted) => (SkipKind::NotMeasured, "quotes its text"),
        Some(Verdict::Rejected) => (SkipKind::NotMeasured, "does not accept probes"),
        None => (SkipKind::NotMeasured, "could not be expanded"),
    };
    Some(Reason::new(kind, format!("`{}` {what}", site.name)))
}
