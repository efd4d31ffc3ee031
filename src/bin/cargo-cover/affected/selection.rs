//! The tests that are chosen, and why.

use super::graph::Graph;
use crate::per_test::WHOLE_BINARY;
use covdata::{Test, TestKind};
use cover_report::words::{count, printable};
use std::collections::{BTreeMap, BTreeSet};

pub struct Selection {
    /// Every test that a full run would run now.
    pub all: BTreeSet<Test>,
    pub chosen: BTreeSet<Test>,
    /// The name that each test had in the recorded run, if that differs.
    pub earlier_names: BTreeMap<Test, Test>,
    /// Each cause, with whom it selects.
    reasons: Vec<String>,
}

impl Selection {
    pub fn new(all: BTreeSet<Test>) -> Self {
        Self {
            all,
            chosen: BTreeSet::new(),
            earlier_names: BTreeMap::new(),
            reasons: Vec::new(),
        }
    }

    pub fn earlier<'a>(&'a self, test: &'a Test) -> &'a Test {
        self.earlier_names.get(test).unwrap_or(test)
    }

    /// Chooses the tests that `is_chosen`. The reason is given even if there are none.
    pub fn choose(
        &mut self,
        cause: &str,
        whom: Option<&str>,
        is_chosen: impl Fn(&Test, &Self) -> bool,
    ) {
        let tests: Vec<_> = self
            .all
            .iter()
            .filter(|test| is_chosen(test, self))
            .cloned()
            .collect();
        let number = count(tests.len() as u64, "tests");
        let reason = whom.map_or(format!("{cause}: {number}"), |whom| {
            format!("{cause}: {whom} ({number})")
        });
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
        self.chosen.extend(tests);
    }

    /// As [`Self::choose`], but silent unless it adds a test.
    pub fn choose_more(&mut self, cause: &str, is_chosen: impl Fn(&Test, &Self) -> bool) {
        let is_added =
            |test: &Test, this: &Self| !this.chosen.contains(test) && is_chosen(test, this);
        if self.all.iter().any(|test| is_added(test, self)) {
            self.choose(cause, None, is_added);
        }
    }

    pub fn choose_everything(&mut self, cause: &str) {
        self.choose(cause, Some("all tests"), |_, _| true);
    }

    pub fn choose_package(&mut self, cause: &str, package: &str, graph: &Graph) {
        let dependents = graph.dependents(package);
        let whom = format!(
            "all tests of {package}{}",
            if dependents.len() > 1 {
                " and its dependents"
            } else {
                ""
            }
        );
        self.choose(cause, Some(&whom), |test, _| {
            dependents.contains(&*test.package)
        });
    }

    /// What goes to stderr.
    pub fn explanation(&self) -> String {
        let reasons: String = self
            .reasons
            .iter()
            .map(|reason| format!("{}\n", printable(reason)))
            .collect();
        format!(
            "{reasons}{} of {} selected",
            self.chosen.len(),
            count(self.all.len() as u64, "tests")
        )
    }

    /// A test a line, with the fields of `--tests-for`.
    pub fn list(&self) -> String {
        let line = |test: &Test| {
            format!(
                "{}\n",
                printable(&[&test.package, &test.binary, test.kind.name(), &test.name].join("\t"))
            )
        };
        self.chosen.iter().map(line).collect()
    }

    /// The terms of nextest's filterset language whose union is the chosen tests, less doctests.
    pub fn filtersets(&self) -> Vec<String> {
        // Keeps each term far below the system's limit on an argument.
        const NAMES_IN_A_TERM: usize = 200;
        let tests: Vec<_> = self
            .all
            .iter()
            .filter(|test| test.kind != TestKind::Doc)
            .collect();
        let mut terms = Vec::new();
        for binary in tests.chunk_by(|a, b| a.binary == b.binary) {
            let id = format!("binary_id(={})", escape(&binary[0].binary));
            let chosen: Vec<_> = binary
                .iter()
                .filter(|test| self.chosen.contains(test))
                .collect();
            if chosen.len() == binary.len() || chosen.iter().any(|test| test.name == WHOLE_BINARY) {
                terms.push(id);
                continue;
            }
            for tests in chosen.chunks(NAMES_IN_A_TERM) {
                let names: Vec<_> = tests
                    .iter()
                    .map(|test| format!("test(={})", escape(&test.name)))
                    .collect();
                terms.push(format!("({id} & ({}))", names.join(" | ")));
            }
        }
        if terms.is_empty() {
            vec!["none()".to_owned()]
        } else {
            terms
        }
    }
}

/// A name as the argument of a filterset's predicate.
fn escape(name: &str) -> String {
    let escaped = |character: char| match character {
        '\\' | ')' | ',' => format!("\\{character}"),
        _ if character.is_control() => character.escape_unicode().to_string(),
        _ => character.to_string(),
    };
    name.chars().map(escaped).collect()
}
