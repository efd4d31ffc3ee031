//! Deciding which packages and runs the options keep.

use crate::facts::Facts;
use crate::program::Program;
use crate::{Note, ReadOptions, Test};
use std::collections::BTreeSet;
use std::sync::Arc;

/// Whether all of `path` matches Go's `pattern`, in which `...` is any text and `x/...` also
/// matches `x`.
pub(crate) fn matches(pattern: &str, path: &str) -> bool {
    if pattern
        .strip_suffix("/...")
        .is_some_and(|parent| wildcard(parent, path))
    {
        return true;
    }
    wildcard(pattern, path)
}

fn wildcard(pattern: &str, path: &str) -> bool {
    let mut pieces: Vec<_> = pattern.split("...").collect();
    let last = pieces.pop().unwrap_or_default();
    let Some((first, middle)) = pieces.split_first() else {
        return pattern == path;
    };
    let rest = path.strip_prefix(first);
    let rest = middle
        .iter()
        .fold(rest, |rest, piece| Some(rest?.split_once(piece)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}

/// Conditions on a package's path: each a comma-separated list of patterns of which one must
/// match, or after [`NEGATION`], none.
pub(crate) type Filters = BTreeSet<String>;

pub(crate) const NEGATION: char = '\0';

pub(crate) fn passes(filter: &str, path: &str) -> bool {
    let negated = filter.strip_prefix(NEGATION);
    negated
        .unwrap_or(filter)
        .split(',')
        .any(|pattern| matches(pattern, path))
        != negated.is_some()
}

/// Whether runs meet the conditions and lie in the period.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    No,
    /// Some of their hosts or programs were asked for, and some were not.
    Partly,
    Yes,
}

impl Verdict {
    fn of(answers: impl Iterator<Item = bool>) -> Self {
        let verdicts = answers.map(|yes| if yes { Self::Yes } else { Self::No });
        verdicts
            .reduce(|all, next| if all == next { all } else { Self::Partly })
            .unwrap_or(Self::No)
    }
}

impl ReadOptions {
    /// The patterns as one list, if there are any.
    pub(crate) fn filter(&self) -> Option<String> {
        (!self.packages.is_empty()).then(|| self.packages.join(","))
    }

    /// Whether some runs or packages may be left out.
    pub(crate) fn selects(&self) -> bool {
        let lists = [
            self.packages.len(),
            self.conditions.len(),
            self.test_kinds.len(),
            self.test_packages.len(),
        ];
        lists != [0; 4] || self.without_tests || self.since.or(self.until).is_some()
    }

    pub(crate) fn unmatched_patterns<'a>(
        &self,
        programs: impl Iterator<Item = &'a Arc<Program>>,
    ) -> Vec<Note> {
        let mut unmatched = self.packages.clone();
        for placed in programs.flat_map(|program| &program.packages) {
            unmatched.retain(|pattern| !matches(pattern, &placed.blob.path));
        }
        unmatched.into_iter().map(Note::UnmatchedPattern).collect()
    }

    pub(crate) fn keeps_test(&self, test: Option<&Test>) -> bool {
        let Self {
            test_kinds: kinds,
            test_packages: packages,
            ..
        } = self;
        !(self.without_tests && test.is_some())
            && (kinds.is_empty() || test.is_some_and(|test| kinds.contains(&test.kind)))
            && (packages.is_empty() || test.is_some_and(|test| packages.contains(&test.package)))
    }

    pub(crate) fn keeps_runs(&self, facts: &Facts, program: &Program) -> Verdict {
        let too_early = self
            .since
            .zip(facts.end)
            .is_some_and(|(since, end)| end < since);
        if too_early || self.until.is_some_and(|until| facts.start > until) {
            return Verdict::No;
        }
        let verdicts = self
            .conditions
            .iter()
            .map(|(key, _)| self.meets(key, facts, program));
        verdicts.min().unwrap_or(Verdict::Yes)
    }

    fn meets(&self, key: &str, facts: &Facts, program: &Program) -> Verdict {
        let mut wanted = self
            .conditions
            .iter()
            .filter(|pair| pair.0 == key)
            .map(|pair| &pair.1);
        let group = &facts.group;
        let met = match (group.labels.get(key), key) {
            (Some(label), _) => wanted.any(|value| value == label),
            (None, "commit") => group
                .commit
                .as_ref()
                .is_some_and(|commit| wanted.any(|start| commit.starts_with(start))),
            (None, "program") => match &group.program {
                Some(program) => wanted.any(|name| name == program),
                None => {
                    let is_named = |path: &str, name: &str| {
                        path == name || path.rsplit('/').next() == Some(name)
                    };
                    return Verdict::of(
                        facts
                            .mains(program)
                            .map(|path| wanted.clone().any(|name| is_named(path, name))),
                    );
                }
            },
            (None, "host") => {
                return Verdict::of(
                    facts
                        .hosts
                        .iter()
                        .map(|host| wanted.clone().any(|name| name == host)),
                );
            }
            (None, _) => false,
        };
        if met { Verdict::Yes } else { Verdict::No }
    }

    /// Whether selected runs may also have counted outside the period.
    pub(crate) fn reaches_outside(&self, facts: &Facts) -> bool {
        self.since.is_some_and(|since| facts.start < since)
            || self
                .until
                .is_some_and(|until| facts.end.is_none_or(|end| end > until))
    }
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_are_go_s() {
        for (pattern, path, expected) in [
            ("a/b", "a/b", true),
            ("a/b", "a/b/c", false),
            ("a/...", "a", true),
            ("a/...", "a/b/c", true),
            ("a/...", "ab", false),
            ("a...", "ab", true),
            (".../b", "a/b", true),
            (".../b/...", "a/b", true),
            ("a...b...a", "aba", true),
            ("ab...ba", "aba", false),
            ("a.b", "axb", false),
            ("...", "", true),
        ] {
            assert_eq!(matches(pattern, path), expected, "{pattern} on {path}");
        }
    }
}
