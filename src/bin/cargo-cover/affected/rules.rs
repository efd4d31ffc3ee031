//! From changed files to the tests that they can affect. When in doubt, a rule selects more.

use super::changes::Change;
use super::crates::{Crate, real};
use super::graph::Graph;
use super::outline::{self, Outline, TestFunction};
use super::reach::Reach;
use super::selection::Selection;
use crate::per_test::WHOLE_BINARY;
use crate::units::Unit;
use crate::workspace::Workspace;
use covdata::{Test, TestKind};
use std::collections::BTreeSet;
use std::path::Path;

/// Files that govern every package below them.
const GOVERNING: &[&str] = &[
    "Cargo.lock",
    "rust-toolchain",
    "rust-toolchain.toml",
    ".cargo/config",
    ".cargo/config.toml",
    ".config/nextest.toml",
];

/// Signs that a test compiles code of its own, whose copy of the workspace is not measured.
const COMPILING: &[&str] = &[
    "trybuild",
    "escargot",
    "compiletest_rs",
    "ui_test",
    "macrotest",
    "(\"cargo\")",
    "(\"CARGO\")",
    "(\"rustc\")",
    "(\"RUSTC\")",
];

pub struct Rules<'a> {
    pub workspace: &'a Workspace,
    pub graph: Graph,
    pub crates: Vec<Crate>,
    pub reach: Reach<'a>,
}

impl Rules<'_> {
    pub fn apply(&self, changes: &[Change], selection: &mut Selection) {
        let mut edited = BTreeSet::new();
        for change in changes {
            let users: Vec<_> = self
                .crates
                .iter()
                .filter(|it| it.inputs.contains(&change.path))
                .collect();
            // A crate that does not describe the file has included it as data, or is not measured.
            let is_code_of = |it: &&Crate| {
                it.tests.is_some() || !it.runs_in_build && it.sources.contains(&change.path)
            };
            match &change.outlines {
                Some((old, new)) if !users.is_empty() && users.iter().all(is_code_of) => {
                    edited.extend(self.code(change, old, new, &users, selection));
                    self.docs(change, old, new, selection);
                }
                _ => self.other_file(change, &users, selection),
            }
        }
        let dependents: BTreeSet<_> = edited
            .iter()
            .flat_map(|package| self.graph.dependents(package))
            .collect();
        for (it, target) in self
            .crates
            .iter()
            .filter(|it| dependents.contains(&*it.package))
            .filter_map(|it| Some((it, it.tests.as_ref()?)))
        {
            if target.test(WHOLE_BINARY).kind == TestKind::Integration
                && it
                    .texts()
                    .any(|text| COMPILING.iter().any(|sign| text.contains(sign)))
            {
                selection.choose_more(
                    &format!("{} may compile the changed code itself", target.binary),
                    |test, _| target.holds(test),
                );
            }
        }
    }

    /// Selects for the local packages that lie where git cannot tell whether they changed.
    pub fn unseen_packages(&self, units: &[Unit], selection: &mut Selection) {
        let local = units
            .iter()
            .map(|unit| &unit.artifact)
            .filter(|artifact| artifact.package_id.repr.contains("path+file:"));
        for artifact in local.filter(|artifact| {
            !real(artifact.manifest_path.as_ref()).starts_with(self.workspace.repository())
        }) {
            selection.choose_everything(&format!(
                "{} is outside the repository, and may have changed",
                artifact.manifest_path
            ));
        }
    }

    fn other_file(&self, change: &Change, users: &[&Crate], selection: &mut Selection) {
        let what = match users.iter().any(|it| it.runs_in_build) {
            true => "is part of a build script or proc macro",
            false => "is not measured code",
        };
        let cause = format!(
            "{} {}, and {what}",
            change.name,
            if change.path.exists() {
                "changed"
            } else {
                "was removed"
            }
        );
        let governs = GOVERNING.iter().any(|name| change.path.ends_with(name))
            || change.path == self.workspace.root.join("Cargo.toml");
        // A package that is no member may be anyone's dependency, or data of the one around it.
        let manifest = change
            .path
            .ancestors()
            .skip(1)
            .map(|directory| directory.join("Cargo.toml"))
            .find(|manifest| manifest.exists());
        let owner = self
            .workspace
            .members()
            .into_iter()
            .find(|member| Some(real(member.manifest_path.as_ref())) == manifest);
        let Some(owner) = owner.filter(|_| !governs) else {
            return selection.choose_everything(&cause);
        };
        let packages: BTreeSet<_> = users
            .iter()
            .map(|it| it.package.as_str())
            .chain([owner.name.as_str()])
            .collect();
        packages
            .iter()
            .for_each(|package| selection.choose_package(&cause, package, &self.graph));
    }

    /// Returns the packages of which a measured function changed.
    fn code<'c>(
        &self,
        change: &Change,
        old: &Outline,
        new: &Outline,
        users: &[&'c Crate],
        selection: &mut Selection,
    ) -> BTreeSet<&'c str> {
        let (name, mut edited) = (&change.name, BTreeSet::new());
        if let Some(line) = first_difference(&old.test_frame, &new.test_frame) {
            let test_crates: Vec<_> = users
                .iter()
                .copied()
                .filter(|it| it.tests.is_some())
                .collect();
            self.choose_users(
                &format!("{name}:{line} changed in test code"),
                &test_crates,
                selection,
            );
        }
        for test in new.tests.iter().filter(|test| !old.tests.contains(test)) {
            self.test_function(change, test, users, selection);
        }
        if let Some(line) = first_difference(&old.frame, &new.frame) {
            self.choose_users(
                &format!("{name}:{line} changed outside a measured function body"),
                users,
                selection,
            );
            return edited;
        }
        // Equal frames have their bodies in the same order.
        for (_, function) in old
            .functions
            .iter()
            .zip(&new.functions)
            .filter(|(old, new)| old.hash != new.hash)
        {
            self.function(change, function, users, selection);
            edited.extend(
                users
                    .iter()
                    .filter(|it| it.tests.is_none())
                    .map(|it| it.package.as_str()),
            );
        }
        for package in edited
            .iter()
            .flat_map(|package| self.graph.build_time_users(package))
        {
            selection.choose_package(
                &format!("{name} changed, and {package} may run it at build time"),
                package,
                &self.graph,
            );
        }
        edited
    }

    /// Chooses every test that is built with any of `users`.
    fn choose_users(&self, cause: &str, users: &[&Crate], selection: &mut Selection) {
        let packages: BTreeSet<_> = users
            .iter()
            .filter(|it| it.tests.is_none())
            .map(|it| it.package.as_str())
            .collect();
        packages
            .iter()
            .for_each(|package| selection.choose_package(cause, package, &self.graph));
        for target in users
            .iter()
            .filter_map(|it| it.tests.as_ref())
            .filter(|target| !packages.contains(&*target.package))
        {
            selection.choose(
                cause,
                Some(&format!("all tests in the binary {}", target.binary)),
                |test, _| target.holds(test),
            );
        }
    }

    fn function(
        &self,
        change: &Change,
        function: &outline::Function,
        users: &[&Crate],
        selection: &mut Selection,
    ) {
        let cause = format!("{}: `{}` changed", change.name, function.name);
        match self.reach.of(&change.path, &function.name) {
            Ok(reached) => selection.choose(&cause, None, |test, selection| {
                reached.contains(selection.earlier(test))
            }),
            Err(doubt) => {
                return self.choose_users(&format!("{cause}, and {doubt}"), users, selection);
            }
        }
        if function.is_opaque {
            // Such as `no_run` doctests, and tests that a future is `Send`.
            let dependents: BTreeSet<_> = users
                .iter()
                .flat_map(|it| self.graph.dependents(&it.package))
                .collect();
            let cause = format!("{cause}, and with it a type that tests may only compile against");
            selection.choose_more(&cause, |test, selection| {
                dependents.contains(&*test.package)
                    && !self.reach.reached_anything(selection.earlier(test))
            });
        }
    }

    fn test_function(
        &self,
        change: &Change,
        function: &TestFunction,
        users: &[&Crate],
        selection: &mut Selection,
    ) {
        let cause = format!(
            "{}: the test `{}` is new or changed",
            change.name, function.name
        );
        for (it, target) in users.iter().filter_map(|it| Some((it, it.tests.as_ref()?))) {
            let module = module_name(it, &change.path);
            let is_named = |test: &Test| {
                let before = test
                    .name
                    .strip_suffix(&function.name)
                    .filter(|before| before.is_empty() || before.ends_with("::"));
                before.is_some_and(|before| {
                    module.as_ref().is_none_or(|module| {
                        before.rsplit("::").nth(1).unwrap_or_default() == module
                    })
                })
            };
            let is_known = target.has_harness
                && (!function.is_generated
                    || selection
                        .all
                        .iter()
                        .any(|test| target.holds(test) && is_named(test)));
            selection.choose(&cause, None, |test, _| {
                target.holds(test) && (!is_known || is_named(test))
            });
        }
    }

    fn docs(&self, change: &Change, old: &Outline, new: &Outline, selection: &mut Selection) {
        let is_changed = |test: &Test, _: &Selection| {
            self.doctest_line(test, change)
                .is_some_and(|(_, line)| new.earlier_line(old, line).is_none())
        };
        selection.choose_more(
            &format!("{}: doctests are new or changed", change.name),
            is_changed,
        );
    }

    /// Finds the names that doctests had before their lines moved.
    pub fn follow_doctests(&self, changes: &[Change], selection: &mut Selection) {
        for (change, (old, new)) in changes
            .iter()
            .filter_map(|change| Some((change, change.outlines.as_ref()?)))
        {
            for test in &selection.all {
                if let Some((start, Some(line))) = self
                    .doctest_line(test, change)
                    .map(|(start, line)| (start, new.earlier_line(old, line)))
                {
                    selection.earlier_names.insert(
                        test.clone(),
                        Test {
                            name: format!("{start}(line {line})"),
                            ..test.clone()
                        },
                    );
                }
            }
        }
    }

    /// Splits `src/lib.rs - f (line 7)` at the line, if it is a doctest in the changed file.
    fn doctest_line<'t>(&self, test: &'t Test, change: &Change) -> Option<(&'t str, u32)> {
        let (start, line) = test
            .name
            .strip_suffix(')')
            .filter(|_| test.kind == TestKind::Doc)?
            .rsplit_once("(line ")?;
        let mut files = start
            .match_indices(" - ")
            .map(|(end, _)| self.workspace.root.join(&start[..end]));
        files
            .any(|file| real(&file) == change.path)
            .then_some((start, line.parse().ok()?))
    }
}

/// The line in the new text at which two frames part.
fn first_difference<H: PartialEq>(old: &[(u32, H)], new: &[(u32, H)]) -> Option<u32> {
    let same = old
        .iter()
        .zip(new)
        .take_while(|(old, new)| old.1 == new.1)
        .count();
    (same < old.len().max(new.len()))
        .then(|| new.get(same).or(new.last()).map_or(1, |piece| piece.0))
}

/// The name of the module that `file` is, empty for the root, unless the crate may name it otherwise.
fn module_name(user: &Crate, file: &Path) -> Option<String> {
    if user.texts().any(|text| {
        ["path =", "path=", "include!"]
            .iter()
            .any(|sign| text.contains(sign))
    }) {
        return None;
    }
    let named_by = if file.ends_with("mod.rs") {
        file.parent()?
    } else {
        file
    };
    Some(if file == user.root {
        String::new()
    } else {
        named_by.file_stem()?.to_str()?.to_owned()
    })
}
