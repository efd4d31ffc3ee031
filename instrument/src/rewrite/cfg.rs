//! Evaluates `cfg` predicates.

use super::source::{Source, Tokens};
use covdata::SkipKind;
use std::collections::BTreeSet;

/// The `cfg` options that are set, each as `name` or `name="value"`.
#[derive(Clone, Debug, Default, Hash)]
pub struct Cfg(BTreeSet<String>);

impl<S: AsRef<str>> FromIterator<S> for Cfg {
    fn from_iter<I: IntoIterator<Item = S>>(options: I) -> Self {
        let tidy = |option: S| match option.as_ref().split_once('=') {
            Some((name, value)) => format!("{}={}", name.trim(), value.trim()),
            None => option.as_ref().trim().to_owned(),
        };
        Self(options.into_iter().map(tidy).collect())
    }
}

impl Cfg {
    /// The Cargo features that are on, sorted.
    pub fn features(&self) -> Vec<String> {
        let values = self
            .0
            .iter()
            .filter_map(|option| option.strip_prefix("feature="));
        values
            .map(|value| value.trim_matches('"').to_owned())
            .collect()
    }

    /// Whether `predicate` holds; `None` if that depends on a macro's argument.
    pub(super) fn holds(&self, source: &Source, predicate: Tokens) -> Option<bool> {
        evaluate(source, predicate, &|option| Some(self.0.contains(option)))
    }

    /// Why code under `predicate` is not measured, if it is not.
    pub(super) fn removes(&self, source: &Source, predicate: Tokens) -> Option<SkipKind> {
        let evaluate =
            |known: &dyn Fn(&str) -> Option<bool>| evaluate(source, predicate.clone(), known);
        let is_set = |option: &str| self.0.contains(option);
        let with_test = |test| {
            evaluate(&|option| {
                Some(if option == "test" {
                    test
                } else {
                    is_set(option)
                })
            })
        };
        if with_test(false) == Some(false) && with_test(true) == Some(true) {
            return Some(SkipKind::Test);
        }
        if with_test(is_set("test")) != Some(false) {
            return None;
        }
        let only =
            |chosen: fn(&str) -> bool| evaluate(&|option| chosen(option).then(|| is_set(option)));
        let names_target =
            |option: &str| option.starts_with("target_") || ["unix", "windows"].contains(&option);
        Some(if only(names_target) == Some(false) {
            SkipKind::OtherTarget
        } else if evaluate(&|option| ["test", "doctest"].contains(&option).then_some(false))
            == Some(false)
        {
            SkipKind::Test
        } else {
            SkipKind::NotCompiled
        })
    }
}

/// Three-valued logic: `None` is unknown.
fn evaluate(
    source: &Source,
    predicate: Tokens,
    known: &dyn Fn(&str) -> Option<bool>,
) -> Option<bool> {
    let name = source.word(predicate.start);
    let fold = |decisive: bool| {
        let operands = source.split(source.inside(predicate.start + 1), ",");
        let values: Vec<_> = operands
            .into_iter()
            .map(|operand| evaluate(source, operand, known))
            .collect();
        match values.contains(&Some(decisive)) {
            true => Some(decisive),
            false => values.iter().all(Option::is_some).then_some(!decisive),
        }
    };
    match (name, predicate.len(), source.word(predicate.start + 1)) {
        ("true", 1, _) => Some(true),
        ("false", 1, _) => Some(false),
        (_, 1, _) => known(name.trim_start_matches("r#")),
        (_, 3, "=") => known(&format!("{name}={:?}", source.string(predicate.start + 2)?)),
        ("all", _, "(") => fold(false),
        ("any", _, "(") => fold(true),
        ("not", _, "(") => fold(true).map(|value| !value),
        _ => None,
    }
}
