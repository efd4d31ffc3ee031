//! The side of `--per-test` that runs in `cargo cover` itself, before and after the tests.

use super::{Plan, TEST_VARIABLE, Task};
use crate::affected::{self, Part, Record, Setup, Tree};
use crate::build::Build;
use crate::cargo_args::CargoArgs;
use crate::data::DataDirs;
use crate::measure::Runner;
use crate::units::Unit;
use anyhow::Result;
use covdata::{Suite, Test};
use std::process::Command;

pub struct Session<'a> {
    /// nextest needs none.
    plan: Option<Plan>,
    part: Option<&'a Part>,
    record: Record,
}

impl<'a> Session<'a> {
    /// Makes `command` credit each test, and with `part`, run only those. It may take some of `cargo`.
    pub fn begin(
        runner: Runner,
        build: &Build,
        units: &[Unit],
        part: Option<&'a Part>,
        cargo: &mut CargoArgs,
        command: &mut Command,
    ) -> Result<Self> {
        let plan = if runner == Runner::Nextest {
            // The runtime takes the name from nextest's variables; ours may be those of a test.
            command
                .env(TEST_VARIABLE, "nextest")
                .env_remove("NEXTEST_TEST_NAME")
                .env_remove("NEXTEST_BINARY_ID");
            part.into_iter()
                .for_each(|part| narrow_nextest(part, cargo, command));
            None
        } else {
            let task = part.map_or(Task::RunAll, |part| {
                Task::Run(part.selection.chosen.iter().map(Test::to_arg).collect())
            });
            Some(Plan::install(task, build, units, cargo, command)?)
        };
        // Only `affected` needs git, and it will say so.
        let record = Record {
            tree: Tree::working(&build.workspace).ok(),
            setup: Setup::of(build, units, cargo)?,
            passed: Vec::new(),
        };
        Ok(Self { plan, part, record })
    }

    /// Completes and folds the data, and keeps it for `affected` if it is fit for that.
    pub fn end(mut self, dirs: &DataDirs, suite: &Suite) -> Result<()> {
        let noted = self
            .plan
            .map(|plan| plan.noted())
            .transpose()?
            .unwrap_or_default();
        self.record.passed = noted
            .iter()
            .chain(self.part.iter().flat_map(|part| part.skipped()))
            .map(Test::to_arg)
            .collect();
        self.record.write(&dirs.current, &suite.id)?;
        if let Some(part) = self.part {
            part.carry_into(&dirs.current)?;
        }
        covdata::compact(&dirs.current, covdata::FailureMode::Any)?;
        // An edit that is then undone would count as a change for ever after.
        let is_provisional = self.part.is_some()
            && suite
                .commit
                .as_ref()
                .is_none_or(|commit| commit.ends_with("-dirty"));
        if suite.passed && !is_provisional {
            affected::keep(dirs)
        } else {
            Ok(())
        }
    }
}

/// nextest unites filtersets, so the user's must go inside each of ours.
fn narrow_nextest(part: &Part, cargo: &mut CargoArgs, command: &mut Command) {
    let theirs: Vec<_> = cargo
        .values("--filterset")
        .map(|filterset| format!("({})", filterset.display()))
        .collect();
    let theirs = if theirs.is_empty() {
        "all()".to_owned()
    } else {
        theirs.join(" | ")
    };
    *cargo = CargoArgs::new(
        cargo
            .without(&["--filterset", "--no-tests"])
            .chain(&cargo.trailing)
            .cloned()
            .collect(),
        true,
    );
    command
        .args(
            part.selection
                .filtersets()
                .iter()
                .map(|ours| format!("--filterset={ours} & ({theirs})")),
        )
        .arg("--no-tests=pass");
}
