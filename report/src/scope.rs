//! Which files and kinds of code a report leaves out.

use crate::{Config, Error, Globs};
use covdata::Package;
use regex::Regex;
use std::path::Path;

/// The exclusions that apply when a report is made.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    ignored: Vec<Regex>,
    excluded: Globs,
    omitted_packages: Vec<String>,
    pub(crate) exclude_unreachable: bool,
    pub(crate) exclude_try: bool,
}

impl Scope {
    /// What `config` leaves out. Any patterns in `ignored` replace its `ignore-filename-regex`.
    pub fn new(config: &Config, ignored: &[Regex]) -> Result<Self, Error> {
        let ignored = match (ignored, &config.ignore_filename_regex) {
            ([], Some(pattern)) => vec![Regex::new(pattern)?],
            _ => ignored.to_vec(),
        };
        Ok(Self {
            ignored,
            excluded: config.exclude.clone(),
            omitted_packages: Vec::new(),
            exclude_unreachable: config.exclude_unreachable,
            exclude_try: config.exclude_try,
        })
    }

    /// Leaves out these Cargo packages too.
    pub fn without_packages(self, names: &[String]) -> Self {
        Self {
            omitted_packages: names.to_vec(),
            ..self
        }
    }

    pub(crate) fn omits_package(&self, package: &Package) -> bool {
        self.omitted_packages.contains(&package.module)
    }

    /// Whether a file is left out, given its paths from the repository root, from the workspace
    /// root and from that of the file system. cargo-llvm-cov's patterns match the last of them.
    pub(crate) fn omits(&self, path: &str, in_workspace: &str, absolute: &Path) -> bool {
        let absolute = absolute.to_string_lossy();
        let matches = |pattern: &Regex| pattern.is_match(path) || pattern.is_match(&absolute);
        self.excluded.matches(in_workspace) || self.ignored.iter().any(matches)
    }
}
