//! The config's patterns of code that is meant to be rare.

use crate::Globs;
use crate::model::{File, Report};
use globset::{Glob, GlobSet};

/// Each pattern is a glob for paths, or a function's name in which `*` matches any text. The name
/// may leave out leading modules and types, or follow the file's path and `::`.
#[derive(Debug, Default)]
pub struct Rare(Vec<Pattern>);

#[derive(Debug)]
struct Pattern {
    text: String,
    /// `None` if the text is no glob, as a name with a lone `[` is not.
    paths: Option<Globs>,
    names: GlobSet,
}

impl Pattern {
    fn new(text: &str) -> Result<Self, globset::Error> {
        let literals = text.split('*').map(globset::escape);
        let mut name = literals.collect::<Vec<_>>().join("*");
        while name.contains("**") {
            name = name.replace("**", "*");
        }
        let after_colons = format!("*::{name}");
        Ok(Self {
            text: text.into(),
            paths: vec![text.to_owned()].try_into().ok(),
            names: GlobSet::new([Glob::new(&name)?, Glob::new(&after_colons)?])?,
        })
    }

    fn matches(&self, file: &File, function: &str) -> bool {
        let path = &file.recorded_path;
        // A pattern for names must not match by the path alone, as `*_error*` would.
        let subject = if self.text.contains(['/', '.']) {
            &format!("{path}::{function}")
        } else {
            function
        };
        self.names.is_match(subject) || self.paths.as_ref().is_some_and(|paths| paths.matches(path))
    }
}

impl Rare {
    /// Compiles the config's `rare`.
    pub fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        patterns
            .iter()
            .map(|text| Pattern::new(text))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    /// The first pattern that matches a function.
    pub(super) fn pattern_for(&self, file: &File, function: &str) -> Option<&str> {
        let found = self
            .0
            .iter()
            .find(|pattern| pattern.matches(file, function));
        found.map(|pattern| &*pattern.text)
    }

    /// The patterns that match no function of `reports`, and so are probably mistyped.
    pub fn unmatched(&self, reports: &[&Report]) -> Vec<&str> {
        let is_used = |pattern: &Pattern| {
            reports.iter().flat_map(|report| &report.files).any(|file| {
                let skipped = file.skips.iter().filter_map(|skip| skip.function.as_ref());
                let mut names = file
                    .functions
                    .iter()
                    .map(|function| &function.name)
                    .chain(skipped);
                names.any(|name| pattern.matches(file, name))
            })
        };
        self.0
            .iter()
            .filter(|pattern| !is_used(pattern))
            .map(|pattern| &*pattern.text)
            .collect()
    }
}
