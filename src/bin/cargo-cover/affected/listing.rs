//! Asks Cargo or nextest which tests a full run would run.

use crate::build::Build;
use crate::cargo_args::CargoArgs;
use crate::measure::Runner;
use crate::per_test::{Plan, Task};
use crate::units::Unit;
use crate::workspace::CargoFailed;
use anyhow::{Context, Result, ensure};
use covdata::Test;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, Stdio};

/// What nextest refuses, or warns of, when it is only to list.
const NEXTEST_RUN_ONLY: &[&str] = &[
    "--no-fail-fast",
    "--nff",
    "--fail-fast",
    "--ff",
    "--max-fail",
    "--no-capture",
    "--nocapture",
    "--jobs",
    "--test-threads",
    "--retries",
    "--no-tests",
    "--status-level",
    "--final-status-level",
    "--failure-output",
    "--success-output",
];

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Listing {
    rust_suites: BTreeMap<String, Suite>,
}

#[derive(Deserialize)]
struct Suite {
    #[serde(default)]
    testcases: BTreeMap<String, serde_json::Value>,
}

pub fn list(
    runner: Runner,
    build: &Build,
    units: &[Unit],
    cargo: &CargoArgs,
) -> Result<BTreeSet<Test>> {
    if runner != Runner::Nextest {
        let mut command = build.cargo(&["test"]);
        let plan = Plan::install(Task::List, build, units, cargo, &mut command)?;
        output(
            command
                .args(cargo.without(&["--target-dir"]))
                .args(&cargo.trailing),
            build,
        )?;
        return plan.noted();
    }
    // A partition is of the selected tests, and not of all.
    let ours = [
        "--target-dir",
        "--message-format",
        "--cargo-message-format",
        "--partition",
    ];
    let left_out = [&ours, NEXTEST_RUN_ONLY].concat();
    let mut command = build.cargo(&["nextest", "list"]);
    command
        .args(cargo.without(&left_out))
        .args(["--message-format", "json"])
        .args(&cargo.trailing);
    let listing: Listing = serde_json::from_slice(&output(&mut command, build)?)
        .context("cannot understand `cargo nextest list`")?;
    let mut tests = BTreeSet::new();
    for unit in units {
        let Some(target) = unit.test_target(&build.workspace)? else {
            continue;
        };
        let cases = listing
            .rust_suites
            .get(&target.binary)
            .into_iter()
            .flat_map(|suite| &suite.testcases);
        tests.extend(
            cases
                .filter(|(_, case)| case["filter-match"]["status"] != "mismatch")
                .map(|(name, _)| target.test(name)),
        );
    }
    Ok(tests)
}

fn output(command: &mut Command, build: &Build) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir_in(&build.workspace.cover_dir)?;
    let output = command
        .env("RUSTCOVERDIR", scratch.path())
        .stdin(Stdio::null())
        .output()
        .context("cannot run Cargo")?;
    if !output.status.success() {
        anstream::eprint!("{}", String::from_utf8_lossy(&output.stderr));
    }
    ensure!(
        output.status.success(),
        CargoFailed {
            status: output.status,
            task: "cannot list the tests"
        }
    );
    Ok(output.stdout)
}
