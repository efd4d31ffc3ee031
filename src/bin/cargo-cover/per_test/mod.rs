//! `--per-test`: gives each test a process of its own, whose runs are credited to it.
//!
//! The runtime copies `RUSTCOVERTEST` into each run, and child processes inherit it. nextest has a
//! process for each test already. For `cargo test`, this program becomes the target runner, which
//! splits a test binary's run, and rustdoc, to learn which doctest a nameless binary holds.

mod doctests;
mod harness_args;
mod libtest;
mod plan;
mod progress;
mod session;
mod targets;

pub use plan::{Plan, Task};
pub use session::Session;
pub use targets::Target;

use crate::process::run_instead;
use anyhow::{Context, Result};
use covdata::Test;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

const TEST_VARIABLE: &str = "RUSTCOVERTEST";

/// The name of a test that stands for all in its binary, where they cannot be told apart.
pub const WHOLE_BINARY: &str = "(all)";

/// Refuses arguments for the test binaries that make no sense with a process for each test.
pub fn check_harness_args(cargo: &crate::cargo_args::CargoArgs) -> Result<(), String> {
    let unsupported =
        harness_args::HarnessArgs::new(cargo.trailing.get(1..).unwrap_or_default()).unsupported();
    unsupported.map_or(Ok(()), |flag| Err(format!("`-- {flag}` cannot be used with a process for each test; `cargo cover nextest` can write JUnit")))
}

/// Does the work of the runner or of rustdoc, if the program was started as one.
pub fn run_if_called_as(arguments: &[OsString]) -> Option<Result<ExitCode>> {
    let (program, arguments) = arguments.split_first()?;
    match Path::new(program).file_stem()?.to_str()? {
        plan::RUNNER => Some(run_as_runner(program.as_ref(), arguments)),
        plan::RUSTDOC => Some(doctests::run_as_rustdoc(program.as_ref(), arguments)),
        _ => None,
    }
}

/// Acts as the target runner. `arguments` are a program and its own.
fn run_as_runner(called_as: &Path, arguments: &[OsString]) -> Result<ExitCode> {
    let plan = Plan::load(called_as)?;
    if let Some(result) = doctests::run_if_doctest(&plan, called_as, arguments) {
        return result;
    }
    let (program, arguments) = arguments
        .split_first()
        .context("the runner needs a program to run")?;
    let program = Path::new(program);
    let Some(target) = plan.target_of(program) else {
        return run_instead(plan.command(program).args(arguments));
    };
    if target.has_harness {
        return libtest::run(&plan, target, program, arguments);
    }
    let test = target.test(WHOLE_BINARY);
    if !plan.task.includes(&test) {
        return Ok(ExitCode::SUCCESS);
    }
    plan.note([&test])?;
    match plan.task {
        Task::List => Ok(ExitCode::SUCCESS),
        _ => run_instead(credit(plan.command(program).args(arguments), &test)),
    }
}

fn credit<'a>(command: &'a mut Command, test: &Test) -> &'a mut Command {
    command.env(TEST_VARIABLE, test.to_arg())
}
